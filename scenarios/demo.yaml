description: Through a bend in a town canal, under a bridge, and side-on to a quay.
waterway:
  centreline_m: [
    [0, 0], [0, 14], [0.16, 18], [0.64, 21.97], [1.44, 25.89], [2.54, 29.73], [3.95, 33.47], [5.66, 37.09], [90, 200],
  ]
  width_m: 12
banks: {style: boulevard}
obstacles:
  - {kind: boat, at_m: 24, side: port, length_m: 6, beam_m: 2}
  - {kind: bridge, at_m: 42, deck_width_m: 5}
  - {kind: quay, at_m: 47, side: starboard, length_m: 70}
start: {offset_m: 1.5, heading_error_deg: 8}
settings: {berth_from_s: 29, berth: starboard}
make_fast_after_s: 2
duration_s: 70
# The boat leaves the lane on purpose, so `evaluate` judges only the berthing.
measure_from_s: 70
limits: {contacts: null, min_berthed: 0.98, alarms: 0, min_bound_held: 0.99, unadvised_s: 1.1}
