"""A run or an evaluation as one HTML page that opens offline, and a run as CSV and GeoJSON."""
