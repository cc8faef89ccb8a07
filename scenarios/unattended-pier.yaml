description: Nobody at the helm, toward the pier of a bridge.
waterway:
  centreline_m: [[0, 0], [0, 200]]
  width_m: 20
obstacles:
  - {kind: bridge, at_m: 20, piers_m: [0], pier_width_m: 1.2}
duration_s: 20
vary:
  start.offset_m: [-0.8, 0.8]
  speed_mps: [1.0, 2.0]
settings: {mode: monitor}
measure_from_s: 60
limits: {contacts: null, unwarned: 0, min_bound_held: 0.99}
