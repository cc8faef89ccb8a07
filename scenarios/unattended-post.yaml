description: Nobody at the helm, toward a post.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 20
obstacles:
  - {kind: post, at_m: 17}
duration_s: 20
vary:
  start.offset_m: [-0.5, 0.5]
  obstacles.0.diameter_m: [0.2, 0.5]
  speed_mps: [1.0, 2.0]
settings: {mode: monitor}
measure_from_s: 60
limits: {contacts: null, unwarned: 0, min_bound_held: 0.99}
