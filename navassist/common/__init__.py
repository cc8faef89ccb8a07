"""What all three packages stand on: errors, files, pictures and array types."""
