# The shipped lightweight AlexNet.
network: alexnet
sets:
  - {folder: water/usvinland/train, share: 50}
  - {folder: water/intcatch/train, share: 4, no_channel: true}
  - {folder: water/mastr/train, share: 3, no_channel: true}
  - {folder: rendered, share: 43}
validation: [H05_4, H05_7, N02_5, N03_3, W06_3, X19_05]
phases:
  - {steps: 7000, batch: 64, learning_rate: 0.001}
weight_decay: 0.05
averaging: 0.1
augment: {zoom: [0.85, 1.5], yaw_deg: 22, pitch_deg: 9, roll_deg: 10, hue_deg: 25, value: 0.35, weather: 0.2}
int8: true
