description: A bend with a current, while GNSS, the IMU and the camera each drop out.
waterway:
  centreline_m: [
    [0, 0], [0, 55], [0.14, 59.02], [0.54, 63.03], [1.21, 67], [2.15, 70.92], [3.35, 74.76], [4.8, 78.52],
    [6.5, 82.17], [8.45, 85.69], [10.62, 89.08], [13.02, 92.32], [15.63, 95.39], [18.44, 98.27], [21.43, 100.96],
    [98.04, 165.24],
  ]
  width_m: 12
current_mps: [-0.2, 0.0]
faults:
  - {sensor: gnss, at_s: 15, for_s: 15}
  - {sensor: camera, at_s: 35, for_s: 0.8}
  - {sensor: imu, at_s: 45, for_s: 5}
limits: {cross_track_rms_m: 0.8, min_distance_m: 75, min_bound_held: 0.99, unadvised_s: 1.1}
