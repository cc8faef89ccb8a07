description: A canal that ends in a wall. The boat must stop short of it.
waterway:
  centreline_m: [[0, 0], [0, 70]]
  width_m: 10
  end: dead_end
limits: {final_speed_mps: 0.1, min_clearance_m: 1.0, min_distance_m: 50, min_bound_held: 0.99, unadvised_s: 1.1}
