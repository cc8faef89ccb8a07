description: The picture is black, washed out, covered, smeared, noisy and frozen in turn.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 12
faults:
  - {sensor: camera, kind: black, at_s: 3, for_s: 1.5}
  - {sensor: camera, kind: washed_out, at_s: 7, for_s: 1.5}
  - {sensor: camera, kind: covered, at_s: 11, for_s: 1.5}
  - {sensor: camera, kind: smeared, at_s: 15, for_s: 1.5}
  - {sensor: camera, kind: noisy, at_s: 19, for_s: 1.5}
  - {sensor: camera, kind: frozen, at_s: 23, for_s: 1.5}
duration_s: 27
measure_from_s: 30
limits: {blind_after_s: 1, recovery_s: 1, min_bound_held: 0.99, min_distance_m: 20, unadvised_s: 1.1}
