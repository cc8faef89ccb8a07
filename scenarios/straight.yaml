description: A straight canal in still water, from a start off the lane.
waterway:
  centreline_m: [[0, 0], [0, 300]]
  width_m: 12
start: {offset_m: 2.0, heading_error_deg: 15}
limits:
  bearing_rms_deg: 1.0
  course_rms_deg: 1.5
  cross_track_rms_m: 0.3
  heading_rms_deg: 1.0
  min_distance_m: 85
  min_bound_held: 0.99
  unadvised_s: 1.1
