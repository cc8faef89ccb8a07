description: A canal that ends in a wall, with no telemetry at all. The boat must stop, and not turn round.
waterway:
  centreline_m: [[0, 0], [0, 32]]
  width_m: 10
  end: dead_end
faults:
  - {sensor: gnss}
  - {sensor: imu}
duration_s: 28
limits:
  final_speed_mps: 0.1
  min_clearance_m: 1.0
  min_distance_m: 18
  heading_rms_deg: 30
  min_bound_held: 0.99
  unadvised_s: 1.1
