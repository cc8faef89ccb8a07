"""Many runs: scenarios x seeds x the values of a sweep."""
