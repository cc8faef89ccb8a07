description: A straight canal with no pitch, no telemetry and the own bow in view.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 12
rig: bare
start: {offset_m: 2.0, heading_error_deg: 15}
duration_s: 45
limits: {cross_track_rms_m: 0.5, range_median_percent: 10, min_distance_m: 60, min_bound_held: 0.99, unadvised_s: 1.1}
