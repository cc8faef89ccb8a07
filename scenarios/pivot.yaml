description: Stopping near a quay and turning right round, so that it leaves the picture and comes back.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 16
obstacles:
  - {kind: quay, at_m: 0, side: starboard, length_m: 120}
start: {offset_m: 5.5}
speed_mps: 1.0
orders:
  - {at_s: 6, speed_mps: 0}
  - {at_s: 8, steer_deg: -360}
settings: {mode: monitor}
duration_s: 24
limits: {close_p95_m: 0.25, min_bound_held: 0.99, bound_gap: 1}
