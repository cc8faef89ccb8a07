description: Along a canal and under a bridge, and then side-on to a quay to port.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 12
obstacles:
  - {kind: bridge, at_m: 20}
  - {kind: quay, at_m: 28, side: port, length_m: 70}
start: {offset_m: 1.5}
settings: {berth_from_s: 18, berth: port}
make_fast_after_s: 2
duration_s: 70
measure_from_s: 70
limits: {contacts: null, min_berthed: 0.98, alarms: 0, min_bound_held: 0.99, unadvised_s: 1.1}
