description: Along a quay, and then astern past the start, into water that was never seen.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 16
obstacles:
  - {kind: quay, at_m: 0, side: starboard, length_m: 120}
start: {along_m: 20, offset_m: 6}
speed_mps: 1.0
orders:
  - {at_s: 6, speed_mps: -0.7}
settings: {mode: monitor}
duration_s: 22
limits: {close_p95_m: 0.25, min_bound_held: 0.99, bound_gap: 1}
