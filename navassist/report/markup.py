"""HTML as a tree, so that whatever is given as text stays text."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from navassist.common.outputs import Output
from navassist.presentation import theme

Content = Element | str | None

UNKNOWN = "\N{EN DASH}"
ERRORS = {
    "bearing_deg": ("Bearing", "°"),
    "heading_deg": ("Heading", "°"),
    "course_deg": ("Course", "°"),
    "cross_track_m": ("Cross-track", " m"),
}
"""The name and unit of each error that the simulator measures."""
_TITLE_END = " \N{EN DASH} navassist"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_VARIABLES = {
    **{"bezel": theme.BEZEL, "panel": theme.PANEL, "raised": theme.RAISED, "rule": theme.RULE},
    **{"text": theme.TEXT, "muted": theme.MUTED, "accent": theme.ADVISED, **theme.PRIORITY, **theme.STATUS},
}


def tag(name: str, /, *contents: Content, **attributes: str | float | None) -> Element:
    """`class_` is `class`, and `stroke_width` is `stroke-width`. None is left out."""
    element = Element(name)
    for key, value in attributes.items():
        if value is not None:
            element.set(key.rstrip("_").replace("_", "-"), value if isinstance(value, str) else f"{round(value, 2):g}")
    for content in contents:
        if isinstance(content, Element):
            element.append(content)
        elif content and len(element):
            element[-1].tail = (element[-1].tail or "") + content
        elif content:
            element.text = (element.text or "") + content
    return element


def section(title: str, *contents: Content, about: str | None = None) -> Element:
    return tag("section", tag("h2", title), tag("p", about, class_="about") if about else None, *contents)


def table(header: Sequence[Content], rows: Sequence[Sequence[Content]], words: int = 1) -> Element:
    """Its first `words` columns are set to the left, and the rest as figures. One with no figure is left out."""
    kept = [column for column in range(len(header)) if any(cells[column] != UNKNOWN for cells in rows)]

    def row(kind: str, cells: Sequence[Content]) -> Element:
        return tag("tr", *(tag(kind, cells[n], class_="figure" if n >= words else None) for n in kept))

    body = tag("tbody", *(row("td", cells) for cells in rows))
    return tag("div", tag("table", tag("thead", row("th", header)), body), class_="scrolls")


def cards(*figures: tuple[str, str, str]) -> Element:
    """Headline figures, each with a label above and a remark below."""
    known = (figure for figure in figures if figure[1] != UNKNOWN)
    parts = (tag("div", tag("span", label), tag("b", value), tag("small", remark)) for label, value, remark in known)
    return tag("div", *parts, class_="cards")


def badge(words: str, kind: str) -> Element:
    return tag("span", words, class_=f"badge {kind}")


def number(value: float | None, decimals: int = 2, unit: str = "") -> str:
    return UNKNOWN if value is None else f"{round(value, decimals) + 0.0:,.{decimals}f}{unit}"


def report_output(folder: Path, force: bool | None = None) -> Output:
    """The folder's report.html, which may take the place of an earlier report."""
    title = f"{_TITLE_END}</title>".encode()
    return Output(folder / "report.html", force, is_own=lambda opening: title in opening)


def write_page(output: Output, title: str, subtitle: str, verdict: Element | None, *contents: Content) -> Path:
    variables = ";".join(f"--{name}:{colour}" for name, colour in _VARIABLES.items())
    style = f":root{{{variables}}}\n" + (resources.files(__package__) / "style.css").read_text(encoding="utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),
        tag("title", title + _TITLE_END),
        tag("style", style),
    )
    heading = tag("header", tag("p", "navassist", class_="brand"), tag("h1", title, verdict), tag("p", subtitle))
    page = tag("html", head, tag("body", tag("main", heading, *contents)), lang="en")
    text = f"<!DOCTYPE html>\n{tostring(page, encoding='unicode', method='html')}\n"
    with output.writing() as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")
    return output.path
