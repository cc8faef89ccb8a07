description: The light BlueBoat in a gusting cross wind and larger waves.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 10
vessel: blueboat
wind: {speed_mps: 7, from_deg: 80, gust_mps: 2.5}
waves: {roll_deg: 3.5, pitch_deg: 2.0, period_s: 2.0}
limits: {cross_track_rms_m: 0.5, min_distance_m: 80, min_bound_held: 0.99, unadvised_s: 1.1}
