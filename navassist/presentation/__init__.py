"""What the viewer and the report share: a run opened for reading, and how it is drawn."""
