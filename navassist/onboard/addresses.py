"""Where a link leads, and how an address is shown without its password or token."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from navassist_models.errors import InputError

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


def shown(address: str) -> str:
    """No more of a URL than its scheme, host and port: cameras take passwords in the path and the query too."""
    scheme, separator, rest = address.partition("://")
    if not separator and (not re.search("[@?=]", address) or Path(address[:1000]).exists()):
        return address
    if not separator or not scheme.isalnum():
        return "..."
    host, *beyond = re.split("[/?#;&]", rest, maxsplit=1)
    # With an @ further on, what looks like the host may be the start of a password that holds a slash.
    if "@" in "".join(beyond) or not re.fullmatch(r"(\[[\da-fA-F:]+\]|[\w.-]*)(:\d+)?", host.rpartition("@")[2]):
        return f"{scheme}://..."
    return f"{scheme}://{host.rpartition('@')[2]}" + "/..." * any(beyond)
