# Maritime Robotics' Otter, a 2 m catamaran with 25 kg of payload.
outline_m: [[1.0, -0.4], [1.0, 0.4], [0.7, 0.54], [-1.0, 0.54], [-1.0, -0.54], [0.7, -0.54]]
camera_m: [1.0, 0.0]
deceleration_mps2: 0.5
reaction_s: 1.0
cruise_speed_mps: 1.5
turn_lag_s: 1.0
pivot_m: 0.7
# From Fossen's PythonVehicleSimulator, but for the cross-flow drag and the windage, which are estimates.
dynamics:
  surge: {inertia: 85.5, linear: 77.6}
  sway: {inertia: 162.5, linear: 162.5, quadratic: 250}  # A time constant of 1 s; cross-flow at 0.195 m of draught.
  yaw: {inertia: 42.7, linear: 42.7, quadratic: 489}  # 1 s, scaled by 1 + 10 |r|; 62 more of cross-flow.
  sway_yaw_inertia_kgm: 12.25
  thrust: {ahead_n: 239, astern_n: 133, lag_s: 0.1, arm_m: 0.395}
  windage_m2: [0.35, 0.7]
