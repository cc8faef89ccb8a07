description: Straight on past a side channel and a crossing.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 12
  junctions:
    - {at_m: 40, side: starboard, angle_deg: 60}
    - {at_m: 75, side: port}
    - {at_m: 75, side: starboard}
start: {offset_m: 1.0}
limits: {cross_track_rms_m: 0.5, min_distance_m: 85, min_bound_held: 0.99, unadvised_s: 1.1}
