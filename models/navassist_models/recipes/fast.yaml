# The shipped fast network. To tune it, first keep some recordings out with `validation`.
network: fast
sets:
  - {folder: water/usvinland/train, share: 39}
  - {folder: water/intcatch/train, share: 12, no_channel: true}
  - {folder: water/tampere/train, share: 8, ignore_border_px: 10}
  - {folder: water/mastr/train, share: 9, no_channel: true}
  - {folder: road, share: 1, dry: true}
  - {folder: rendered, share: 31}
teacher: vit_small_patch14_dinov2.lvd142m
phases:
  - {steps: 10000, batch: 160, learning_rate: 0.003, encoder_rate: 0.35}
weight_decay: 0.05
averaging: 0.08
edge_weight: 0.4
augment:
  zoom: [0.8, 1.6]
  yaw_deg: 18
  pitch_deg: 11
  roll_deg: 14
  hue_deg: 30
  value: 0.35
  close_ups: 0.22
  weather: 0.25
  walls: 0.25
  bows: 0.06
