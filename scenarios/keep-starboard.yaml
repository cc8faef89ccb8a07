description: Keeping to the starboard side of a river, through a gentle bend.
waterway:
  centreline_m: [
    [0, 0], [0, 50], [-0.1, 54.07], [-0.41, 58.13], [-0.93, 62.17], [-1.65, 66.18], [-2.58, 70.14], [-3.7, 74.06],
    [-5.03, 77.91], [-6.54, 81.69], [-8.25, 85.38], [-10.14, 88.99], [-12.22, 92.49], [-14.47, 95.89],
    [-71.83, 177.8],
  ]
  width_m: 20
settings: {lane: starboard}
limits: {cross_track_rms_m: 0.8, min_distance_m: 85, min_bound_held: 0.99, unadvised_s: 1.1}
