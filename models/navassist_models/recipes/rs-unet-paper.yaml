# The shoreline paper's own schedule and augmentation.
network: rs_unet
sets:
  - {folder: water/usvinland/train}
validation: [H05_4, H05_7, N02_5, N03_3, W06_3, X19_05]
phases:
  - {epochs: 30, batch: 4, learning_rate: 0.001, encoder_rate: 0}
  - {epochs: 120, batch: 2, learning_rate: 0.0001}
decay: {factor: 0.96, every_epochs: 1}
augment: {zoom: [0.25, 2], hue_deg: 60, saturation: 0.5, value: 0.5}
int8: true
