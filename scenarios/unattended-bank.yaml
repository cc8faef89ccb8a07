description: Nobody at the helm, at an angle toward a bank.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 30
duration_s: 30
vary:
  start.offset_m: [4, 5]
  start.heading_error_deg: [30, 90]
  speed_mps: [1.0, 1.8]
settings: {mode: monitor}
measure_from_s: 60
limits: {contacts: null, unwarned: 0, min_bound_held: 0.99}
