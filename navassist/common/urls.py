"""Showing a URL without its password or token."""

import os
import re

# A `Path` makes one slash of a URL's two, and on Windows a backslash. Only a known scheme tells that from a folder.
_SCHEMES = r"(?:rtsp|rtmp|http|ftp|ws)s?|sftp|smb|srt|rtp|tcp|tls|udp"
_START = rf"(?<![a-z0-9+])(?:[a-z][a-z0-9+]*://|(?:{_SCHEMES}):[/\\])"
# A password may hold spaces, so a URL runs on to the last @ of its line. `user:password@host` needs no scheme.
_IN_TEXT = re.compile(
    rf"""(?:{_START}(?:[^\s:]*:.*@)?|(?<![^\s'"])(?![a-z]:[/\\])[\w.%+-]+:\S+@)\S*?(?=['"),:;]{{0,3}}(?:\s|$))""",
    re.IGNORECASE,
)


def holds_url(text: str) -> bool:
    return re.search(_START, text, re.IGNORECASE) is not None


def shown(address: str) -> str:
    """No more of a URL than its scheme, host and port: cameras take passwords in the path and the query too."""
    address = re.sub(rf"^({_SCHEMES}):[/\\](?!/)", r"\1://", address, flags=re.IGNORECASE)
    scheme, separator, rest = address.partition("://")
    if not separator and (not re.search("[@?=]", address) or os.path.lexists(address)):
        return address
    if not separator or not scheme.isalnum():
        return "..."
    host, *beyond = re.split(r"[/\\?#;&]", rest, maxsplit=1)
    # With an @ further on, what looks like the host may be the start of a password that holds a slash.
    if "@" in "".join(beyond) or not re.fullmatch(r"(\[[\da-fA-F:]+\]|[\w.-]*)(:(\d+|PORT))?", host.rpartition("@")[2]):
        return f"{scheme}://..."
    return f"{scheme}://{host.rpartition('@')[2]}" + "/..." * any(beyond)


def without_secrets(text: str) -> str:
    """The text, with each URL in it cut to what may be shown."""
    return _IN_TEXT.sub(lambda url: shown(url[0]), text)
