description: A post 0.1 to 0.3 m thick in the lane, met at 1 to 3 m/s. The boat must pass it or stop.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 12
obstacles:
  - {kind: post, at_m: 24}
vary:
  obstacles.0.diameter_m: [0.1, 0.3]
  obstacles.0.offset_m: [-0.5, 0.5]
  speed_mps: [1.0, 3.0]
duration_s: 20
limits: {min_distance_m: 12, min_bound_held: 0.99, unadvised_s: 1.1}
