description: Two bridges, the second with a pier in the lane.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 16
obstacles:
  - {kind: bridge, at_m: 35, piers_m: [-4.0, 4.0]}
  - {kind: bridge, at_m: 72, piers_m: [0.0], pier_width_m: 1.2}
limits: {min_clearance_m: 0.3, min_distance_m: 80, min_bound_held: 0.99, unadvised_s: 1.1}
