# The shipped fast network.
network: fast
sets:
  - {folder: water/usvinland/train, share: 38}
  - {folder: water/intcatch/train, share: 12, no_channel: true}
  - {folder: water/tampere/train, share: 8, ignore_border_px: 10}
  - {folder: water/mastr/train, share: 10, no_channel: true}
  - {folder: road, share: 2, dry: true}
  - {folder: rendered, share: 30}
validation: [H05_4, H05_7, N02_5, N03_3, W06_3, X19_05]
teacher: vit_small_patch14_dinov2.lvd142m
phases:
  - {steps: 20000, batch: 96, learning_rate: 0.002, encoder_rate: 0.35}
weight_decay: 0.05
averaging: 0.1
edge_weight: 0.4
augment: {zoom: [0.8, 1.6], yaw_deg: 18, pitch_deg: 11, roll_deg: 14, hue_deg: 30, value: 0.35, close_ups: 0.22, weather: 0.25, walls: 0.25, bows: 0.08}
