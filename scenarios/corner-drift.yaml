description: Stopped at a square corner, the boat is set along the wall by the current, blind, until it touches.
waterway:
  centreline_m: [[0, 0], [0, 26], [80, 26]]
  width_m: 8
current_mps: [0.5, 0.4]
duration_s: 40
measure_from_s: 40
limits: {contacts: null, unwarned: 0, min_bound_held: 0.99, unadvised_s: 1.1}
