description: Banks and an end wall within 10 m, from a start off the lane, for the accuracy of the ranges.
waterway:
  centreline_m: [[0, 0], [0, 32]]
  width_m: 12
  end: dead_end
vary:
  waterway.width_m: [8, 14]
  start.offset_m: [-2, 2]
  start.heading_error_deg: [-10, 10]
duration_s: 18
limits: {range_median_percent: 3, range_p95_percent: 10, min_bound_held: 0.99, bound_gap: 1, unadvised_s: 1.1}
