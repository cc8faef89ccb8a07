# Blue Robotics' BlueBoat, a 1.2 m catamaran.
outline_m: [[0.6, -0.36], [0.6, 0.36], [0.35, 0.465], [-0.6, 0.465], [-0.6, -0.465], [0.35, -0.465]]
camera_m: [0.6, 0.0]
deceleration_mps2: 0.5
reaction_s: 1.0
cruise_speed_mps: 1.5
turn_lag_s: 1.0
pivot_m: 0.1
# The three axes are fitted to real runs by navassist_sim.boat.identification, and the thrust limits are those logged.
# The sway inertia, the thrusters' lag and arm, and the windage, are estimates.
dynamics:
  surge: {inertia: 17.3, linear: 10.7, quadratic: 8.0}
  sway: {inertia: 40, linear: 36.2, quadratic: 57.1, per_surge: 101.2}
  yaw: {inertia: 9.3, linear: 9.3, quadratic: 0.6, per_surge: 30.3}
  thrust: {ahead_n: 110.5, astern_n: 55.1, lag_s: 0.2, arm_m: 0.285}
  windage_m2: [0.15, 0.25]
