description: A lawnmower survey of a small lake in monitor mode, turning about 10 m short of each shore.
waterway:
  centreline_m: [[0, 0], [0, 62]]
  width_m: 58
  end: dead_end
start: {along_m: 14, offset_m: -15, heading_error_deg: 90}
orders:
  - {at_s: 21, steer_deg: -180}
  - {at_s: 50, steer_deg: 180}
  - {at_s: 79, steer_deg: -180}
  - {at_s: 108, steer_deg: 180}
settings: {mode: monitor}
duration_s: 125
measure_from_s: 200
limits: {alarms: 0, min_bound_held: 0.99}
