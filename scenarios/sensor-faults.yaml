description: GNSS and the IMU each spike, freeze and drop out.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 12
faults:
  - {sensor: gnss, kind: spiked, at_s: 4, for_s: 4}
  - {sensor: imu, kind: spiked, at_s: 10, for_s: 4}
  - {sensor: gnss, kind: frozen, at_s: 16, for_s: 4}
  - {sensor: imu, kind: frozen, at_s: 22, for_s: 4}
  - {sensor: gnss, kind: dropped, at_s: 28, for_s: 4}
  - {sensor: imu, kind: dropped, at_s: 34, for_s: 4}
duration_s: 42
limits: {min_bound_held: 0.99, min_distance_m: 50, cross_track_rms_m: 0.5, unadvised_s: 1.1}
