# The shipped RS-UNet's last stage: every USVInland training recording, with little augmentation.
network: rs_unet
start: rs-unet/rs_unet.onnx
sets:
  - {folder: water/usvinland/train, share: 85}
  - {folder: water/intcatch/train, share: 7}
  - {folder: water/tampere/train, share: 4, ignore_border_px: 10}
  - {folder: water/mastr/train, share: 4}
phases:
  - {steps: 700, batch: 2, learning_rate: 0.00002}
averaging: 0.3
edge_weight: 0.4
augment: {zoom: [1, 1.2], yaw_deg: 2, pitch_deg: 2, roll_deg: 2, value: 0.2, saturation: 0.2}
int8: true
