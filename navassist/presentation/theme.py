"""The colours of the viewer and the report. Those with a meaning differ in lightness too, not only in hue."""

Colour = str

BEZEL, PANEL, RAISED, RULE = "#070c12", "#101923", "#1b2836", "#2a3a4b"
TEXT, MUTED, FAINT, BLACK, WHITE = "#e9f0f6", "#93a5b7", "#5b6d80", "#000000", "#ffffff"

UNKNOWN, HATCH, WATER, GRID, FIELD_OF_VIEW = "#121c27", "#243445", "#14507d", "#546b80", "#8fb4d6"
LAND, COAST = "#403d2c", "#b3a974"
STRUCTURES = {"quay": "#5d6064", "pier": "#77736a", "hull": "#8d949c", "cabin": "#b4bac1", "post": COAST, "buoy": COAST}
DECK = "#9b978a"

SHORE, DOUBT, DOUBT_BAND = "#ffe25a", "#f0a81c", "#7d5a14"
LANE, ADVISED, PREDICTED, WAKE = "#f08fd0", "#6fd3ff", "#2fd6a3", "#c9d8e6"

PRIORITY = {"caution": "#6fb9f0", "warning": "#f5dc45", "alarm": "#ff5a3c"}
STATUS = {"ok": "#2a7f76", "degraded": PRIORITY["warning"], "blind": PRIORITY["alarm"]}

ALERT_SHAPES = {
    "caution": [-0.8 - 0.8j, 0.8 - 0.8j, 0.8 + 0.8j, -0.8 + 0.8j],
    "warning": [-1.1j, 1.1, 1.1j, -1.1],
    "alarm": [-1.1j, 1.15 + 0.9j, -1.15 + 0.9j],
}
"""Corners as x + i y about the middle, so that priority does not rest on colour alone."""
