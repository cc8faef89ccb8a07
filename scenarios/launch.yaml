description: The 8 m launch through a bend of 50 m radius, in a gusting wind.
waterway:
  centreline_m: [
    [0, 0], [0, 45], [-0.17, 49.1], [-0.67, 53.18], [-1.51, 57.2], [-2.67, 61.13], [-4.16, 64.96], [-5.95, 68.65],
    [-8.04, 72.19], [-10.41, 75.54], [-13.05, 78.68], [-15.94, 81.6], [-19.06, 84.27], [-22.38, 86.68],
    [-25.89, 88.81], [-29.57, 90.64], [-33.38, 92.16], [-37.31, 93.36], [-41.32, 94.24], [-159.49, 115.08],
  ]
  width_m: 18
vessel: launch
speed_mps: 2.0
start: {offset_m: 2.0}
wind: {speed_mps: 4, from_deg: 270, gust_mps: 1.5}
limits: {cross_track_rms_m: 0.8, min_distance_m: 110, min_bound_held: 0.99, unadvised_s: 1.1}
