description: Starting at rest alongside a quay, and running along it.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 16
obstacles:
  - {kind: quay, at_m: 0, side: starboard, length_m: 120}
start: {speed_mps: 0}
vary:
  start.offset_m: [5.7, 7.1]
orders:
  - {at_s: 3, speed_mps: 0.8}
settings: {mode: monitor}
duration_s: 15
limits: {close_p95_m: 0.25, min_bound_held: 0.99, bound_gap: 1}
