# The vanishing-point paper's own schedule.
network: alexnet
sets:
  - {folder: water/usvinland/train}
validation: [H05_4, H05_7, N02_5, N03_3, W06_3, X19_05]
phases:
  - {epochs: 50, batch: 100, learning_rate: 0.001}
decay: {factor: 0.5, every_epochs: 10}
augment: {yaw_deg: 20, pitch_deg: 8, roll_deg: 8}
int8: true
