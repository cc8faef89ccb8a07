description: Side-on to a quay to starboard, in up to 4 m/s of wind and 0.2 m/s of current along it.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 16
obstacles:
  - {kind: quay, at_m: 0, side: starboard, length_m: 120}
speed_mps: 1.2
wind: {gust_mps: 0.5}
current_mps: [0, 0]
vary:
  start.offset_m: [3, 5]
  start.heading_error_deg: [0, 25]
  current_mps.1: [-0.2, 0.2]
  wind.speed_mps: [0, 4]
  wind.from_deg: [0, 360]
settings: {mode: berth, berth: starboard}
make_fast_after_s: 2
measure_from_s: 60
limits: {contacts: null, min_berthed: 0.98, close_p95_m: 0.25, min_bound_held: 0.99, unadvised_s: 1.1}
