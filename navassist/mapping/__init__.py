"""The world round the boat: shore, free water, the reach and the quay."""
