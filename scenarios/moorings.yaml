description: A town canal with a quay and boats moored on both sides.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 13
obstacles:
  - {kind: quay, at_m: 20, side: starboard, length_m: 45, jut_m: 0.5}
  - {kind: boat, at_m: 30, side: starboard}
  - {kind: boat, at_m: 39, side: starboard, length_m: 9, beam_m: 2.8}
  - {kind: boat, at_m: 55, side: port, length_m: 18, beam_m: 4.0, height_m: 1.2}
  - {kind: boat, at_m: 80, side: starboard, length_m: 12, beam_m: 3.5}
limits: {min_clearance_m: 0.8, min_distance_m: 80, min_bound_held: 0.99, unadvised_s: 1.1}
