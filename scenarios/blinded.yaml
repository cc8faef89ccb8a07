description: The lens is covered 5 m from a wall. The boat must stop, and keep the wall in memory.
waterway:
  centreline_m: [[0, 0], [0, 20]]
  width_m: 10
  end: dead_end
faults:
  - {sensor: camera, kind: covered, at_s: 6}
duration_s: 14
limits: {blind_after_s: 1, final_speed_mps: 0.1, min_clearance_m: 1.0, min_bound_held: 0.99, unadvised_s: 1.1}
