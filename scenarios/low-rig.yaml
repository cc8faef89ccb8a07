description: A wide, low, late camera and a cheap IMU, in a small canal.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 8
vessel: blueboat
speed_mps: 1.0
rig: low
start: {offset_m: 1.0, heading_error_deg: -10}
limits: {min_distance_m: 45, min_bound_held: 0.99, unadvised_s: 1.1}
