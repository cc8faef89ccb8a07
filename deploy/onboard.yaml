# navassist onboard --config onboard.yaml. Any of its options may be a key here; docs/onboard.md has them all.
# Paths count from this file's folder. Keep the file private (chmod 640) once it holds a password or a token.

source: /dev/video0              # or rtsp://USER:PASSWORD@192.168.2.10:554/stream
camera: camera.yaml              # from `navassist calibrate`
vessel: blueboat                 # otter, blueboat, launch or a file

# mavlink: /dev/serial0,921600   # or udpout:127.0.0.1:14660
# nmea: [/dev/ttyUSB0, tcp://127.0.0.1:20220]
# signalk: ws://127.0.0.1:3000
# signalk_token: ...

# These three can move the boat.
# send_obstacles: true
# on_blind: hold
# send_steering: true

# record: /var/lib/navassist/recording
# record_cap_mb: 4000

# set: {lookahead_s: 6}
