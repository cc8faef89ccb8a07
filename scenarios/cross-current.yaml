description: A straight reach with 0.3 m/s of current across it, so the boat must crab.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 14
start: {offset_m: -1.5}
current_mps: [0.3, 0.0]
limits:
  bearing_rms_deg: 1.0
  course_rms_deg: 1.5
  cross_track_rms_m: 0.3
  min_distance_m: 85
  min_bound_held: 0.99
  unadvised_s: 1.1
