description: Following one bank of a wide river, 6 m off it.
waterway:
  centreline_m: [
    [0, 0], [0, 40], [0.06, 44.09], [0.22, 48.18], [0.5, 52.26], [0.89, 56.33], [1.39, 60.39], [2, 64.43],
    [2.72, 68.46], [3.56, 72.47], [4.5, 76.45], [5.54, 80.4], [6.7, 84.32], [7.96, 88.22], [9.33, 92.07],
    [10.8, 95.89], [12.38, 99.66], [14.05, 103.39], [77.45, 239.34],
  ]
  width_m: 60
start: {offset_m: -22}
settings: {lane: "port:6"}
current_mps: [0.0, -0.3]
limits: {cross_track_rms_m: 0.8, min_distance_m: 60, min_bound_held: 0.99, unadvised_s: 1.1}
