"""Where a link leads."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from navassist.common.errors import InputError
from navassist.common.urls import shown

Kind = Literal["tcp", "tcpin", "udpin", "udpout", "udpbcast", "serial"]

_NETWORK = re.compile(r"(?:(tcp|tcpin|udp|udpin|udpout|udpbcast):(//)?)?(\[[\da-f:]+\]|[\w.-]*):(\d{1,5})/?", re.I)
_SERIAL = re.compile(r"(?:serial:(?://)?)?(/[^,?@]+)(?:(?:,|\?baud=)(\d{3,7}))?")
_NO_HOST = re.compile(r"(mcast|(tcp|udp)(in|out|bcast)?):\d+$", re.I)
_FORMS = "udpin:HOST:PORT, udpout:HOST:PORT, udpbcast:HOST:PORT, tcp:HOST:PORT, tcpin:HOST:PORT or /dev/NAME,BAUD"
_EVERY_INTERFACE = "0.0.0.0"


@dataclass(frozen=True, slots=True)
class Address:
    """A host and a port, or a device and its baud rate."""

    kind: Kind
    place: str
    number: int

    def __str__(self) -> str:
        return f"{self.place},{self.number}" if self.kind == "serial" else f"{self.kind}:{self.place}:{self.number}"


def parse_address(text: str, option: str, usual_baud: int = 115200) -> Address:
    """A pymavlink connection string, in which `udp:` listens, or a URL, in which `udp://` sends to the host named."""
    if serial := _SERIAL.fullmatch(text):
        return Address("serial", serial[1], int(serial[2] or usual_baud))
    network = _NETWORK.fullmatch(text)
    if not network or not 0 < int(network[4]) < 2**16 or _NO_HOST.match(text):
        raise InputError(f"{option} {shown(text)}: expected {_FORMS}")
    kind, host = (network[1] or "udp").lower(), network[3].strip("[]") or _EVERY_INTERFACE
    if kind == "udp":
        kind = "udpout" if network[2] and host != _EVERY_INTERFACE else "udpin"
    return Address(cast(Kind, kind), host, int(network[4]))
