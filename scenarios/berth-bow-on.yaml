description: Bow-on to the wall of a basin, which leaves the picture, in wind and a current along it.
waterway:
  centreline_m: [[0, 0], [0, 14]]
  width_m: 40
  end: dead_end
speed_mps: 1.0
wind: {gust_mps: 0.5}
current_mps: [0, 0]
vary:
  start.heading_error_deg: [-20, 20]
  current_mps.0: [-0.2, 0.2]
  wind.speed_mps: [0, 4]
  wind.from_deg: [0, 360]
settings: {mode: berth, berth: bow}
make_fast_after_s: 2
measure_from_s: 60
limits: {contacts: null, min_berthed: 0.98, close_p95_m: 0.25, min_bound_held: 0.99, unadvised_s: 1.1}
