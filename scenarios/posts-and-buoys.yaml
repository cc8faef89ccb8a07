description: Posts and buoys, some of them in the lane.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 15
obstacles:
  - {kind: post, at_m: 20, offset_m: -4.5}
  - {kind: buoy, at_m: 35, offset_m: 0.3}
  - {kind: post, at_m: 50, offset_m: 5.0}
  - {kind: post, at_m: 65, offset_m: -0.4, diameter_m: 0.4}
  - {kind: buoy, at_m: 85, offset_m: 3.0}
limits: {min_clearance_m: 0.3, min_distance_m: 75, min_bound_held: 0.99, unadvised_s: 1.1}
