description: A river that narrows from 18 m to 6 m and opens again.
waterway:
  centreline_m: [[0, 0], [0, 35], [0, 60], [0, 80], [0, 105], [0, 300]]
  width_m: [18, 18, 6, 6, 18, 18]
start: {offset_m: -3.0}
limits: {cross_track_rms_m: 0.5, min_distance_m: 85, min_bound_held: 0.99, unadvised_s: 1.1}
