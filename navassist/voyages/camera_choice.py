"""The camera that a command's options describe."""

from navassist.common.errors import InputError
from navassist.common.yaml_files import validate
from navassist.geometry.camera import Camera
from navassist_models.usvinland import CENTRE_PX, FOCAL_PX, SIZE

USVINLAND = Camera(
    width=SIZE[0], height=SIZE[1], fx=FOCAL_PX, fy=FOCAL_PX, cx=CENTRE_PX[0], cy=CENTRE_PX[1], pitch_deg=9.4
)
"""The rectified left camera of USVInland's H, N and W recordings. Its height above the water is not published."""


def choose_camera(
    own: Camera | None,
    name: str | None,
    *,
    index: int | None = None,
    hfov_deg: float | None = None,
    height_m: float | None = None,
    pitch_deg: float | None = None,
    roll_deg: float | None = None,
    yaw_deg: float | None = None,
) -> Camera:
    """The camera of the file `name`, or "usvinland", or else the source's `own`, with the other options over it."""
    if name and name != "usvinland":
        camera = Camera.load(name, index or 0)
    elif index is None:
        camera = USVINLAND if name else own or Camera()
    else:
        raise InputError("--camera-index: needs a --camera file")
    if hfov_deg is not None:
        keys = camera.model_dump(exclude={"fx", "fy", "cx", "cy"})
        camera = validate(Camera, keys | {"hfov_deg": hfov_deg}, "--hfov")
    mounting = {"height_m": height_m, "pitch_deg": pitch_deg, "roll_deg": roll_deg, "yaw_deg": yaw_deg}
    for key, value in mounting.items():
        if value is not None:
            measured = {"pitch_sigma_deg": None} if key == "pitch_deg" else {}
            camera = validate(
                Camera, camera.model_dump() | {key: value} | measured, f"--camera-{key.partition('_')[0]}"
            )
    return camera
