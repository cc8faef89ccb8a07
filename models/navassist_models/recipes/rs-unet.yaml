# The shipped RS-UNet, before rs-unet-finish.
network: rs_unet
sets:
  - {folder: water/usvinland/train, share: 50}
  - {folder: water/intcatch/train, share: 12}
  - {folder: water/tampere/train, share: 8, ignore_border_px: 10}
  - {folder: water/mastr/train, share: 10}
  - {folder: rendered, share: 20}
validation: [H05_4, H05_7, N02_5, N03_3, W06_3, X19_05]
phases:
  - {steps: 400, batch: 24, learning_rate: 0.001, encoder_rate: 0}
  - {steps: 4000, batch: 24, learning_rate: 0.0005}
weight_decay: 0.02
averaging: 0.1
augment: {zoom: [0.75, 2], yaw_deg: 8, pitch_deg: 8, roll_deg: 10, hue_deg: 25, value: 0.35, close_ups: 0.15, weather: 0.2, walls: 0.2}
