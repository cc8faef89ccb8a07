# The shipped fast network: the result of `fast`, taught objects, the own boat and the horizon.
# Its folders are those that `python -m navassist_models.labelling` writes, and `rendered`.
network: fast
variant: scene
start: fast/fast.onnx
relative_rate: 0.5
sets:
  - {folder: water/usvinland/train, share: 27}
  - {folder: water/intcatch/train, share: 7, no_channel: true, cutouts: true}
  - {folder: water/tampere/train, share: 3.5, ignore_border_px: 10, cutouts: true}
  - {folder: water/mastr/train, share: 8, no_channel: true}
  - {folder: water/scenes/train, share: 2, cutouts: true}
  - {folder: taught/boats, share: 13, cutouts: true}
  - {folder: taught/marinas, share: 5, cutouts: true}
  - {folder: taught/narrowboat, share: 0.4, cutouts: true}
  - {folder: road, share: 0.6, dry: true}
  - {folder: rendered, share: 34}
validation: [chr_datas]
phases:
  - {steps: 8000, batch: 12, learning_rate: 0.005, encoder_rate: 0.5, frozen_stages: 4, replays: 4}
weight_decay: 0.01
averaging: 0.1
edge_weight: 0.4
augment:
  zoom: [0.85, 1.7]
  yaw_deg: 16
  pitch_deg: 10
  roll_deg: 12
  hue_deg: 30
  value: 0.35
  close_ups: 0.13
  portraits: 0.05
  weather: 0.2
  low_light: 0.14
  walls: 0.1
  objects: 0.55
  bows: 0.16
  overlays: 0.07
  blind: 0.01
