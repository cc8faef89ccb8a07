# An 8 m displacement launch of 2.2 t, with one propeller and a rudder. It is no real boat: the figures are estimates
# from its size, for a top speed of 4 m/s and a turning circle of about two and a half lengths.
outline_m: [[4.0, 0.0], [3.0, 0.8], [1.5, 1.25], [-4.0, 1.1], [-4.0, -1.1], [1.5, -1.25], [3.0, -0.8]]
camera_m: [4.0, 0.0]
deceleration_mps2: 0.25
reaction_s: 2.0
cruise_speed_mps: 2.0
turn_lag_s: 2.0
pivot_m: 2.0
dynamics:
  surge: {inertia: 2400, linear: 80, quadratic: 135}
  sway: {inertia: 3800, linear: 400, quadratic: 2400, per_surge: 2000}  # 0.75 m of draught, with a long keel.
  yaw: {inertia: 12000, linear: 3000, quadratic: 31000, per_surge: 8000}
  thrust: {ahead_n: 2500, astern_n: 1200, lag_s: 1.0}
  rudder: {lift_kg_per_m: 460, wash: 0.8, arm_m: 3.6, max_deg: 35, rate_dps: 30, lag_s: 0.3}  # 0.3 square metres.
  windage_m2: [3.0, 8.0]
