"""Plots against time, and bars, as inline SVG."""

import math
from collections.abc import Iterable
from xml.etree.ElementTree import Element

import numpy as np

from navassist.common.arrays import Places
from navassist.presentation import theme
from navassist.presentation.logbook import STATUSES, Column, Episode, Logbook
from navassist.presentation.plots import Plot, clock, clock_ticks, envelope, spaced_marks, status_spans
from navassist.report.markup import Content, tag

WIDTH = 1040
_LEFT, _RIGHT = 48, 18
_PLOT_HEIGHT = 120
_BAR_WIDTH = 90


def svg(height: float, label: str, *contents: Content) -> Element:
    drawing = tag("svg", *contents, viewBox=f"0 0 {WIDTH} {height:g}", class_="wide", role="img", aria_label=label)
    return tag("div", drawing, class_="scrolls")


def path(lines: Iterable[Places], closed: bool = False, **attributes: str | float | None) -> Element:
    """Through points of x + i y. NaN breaks a line, and a point by itself is a dot."""
    steps = []
    for line in lines:
        drawing = False
        for point in line.tolist():
            known = math.isfinite(point.real + point.imag)
            if known:
                steps.append(f"{'L' if drawing else 'M'}{point.real:.1f} {point.imag:.1f}{'' if drawing else 'h0'}")
            drawing = known
        steps.append("Z" * (closed and drawing))
    return tag("path", d="".join(steps), **({"fill": "none"} | attributes))


def legend(title: str | None, entries: Iterable[tuple[str, theme.Colour]]) -> Element:
    keys = (tag("span", tag("i", style=f"background:{colour}"), label) for label, colour in entries)
    return tag("div", tag("b", title) if title else None, *keys, class_="legend")


def alert_mark(log: Logbook, episode: Episode, at: complex, radius: float) -> Element:
    corners = at + radius * np.array(theme.ALERT_SHAPES[episode.priority])
    mark = path([corners], closed=True, fill=theme.PRIORITY[episode.priority], stroke=theme.BEZEL)
    mark.append(tag("title", f"{clock(log.t_s(episode.first), tenths=True)} {episode.priority}: {episode.text}"))
    return mark


def status_strip(log: Logbook) -> Element:
    xs = _xs(log, log["t_s"])
    spans = (
        tag("rect", x=start, y=18, width=end - start, height=10, fill=theme.STATUS[STATUSES[status]])
        for start, end, status in status_spans(log, xs)
    )
    marks = (alert_mark(log, each, complex(xs[each.first], 8), 5.5) for each in spaced_marks(log, xs))
    return tag("div", legend("Status and alerts", theme.STATUS.items()), svg(30, "Status", *spans, *marks))


def time_plot(log: Logbook, plot: Plot) -> Element:
    (low, high), top, bottom = plot.span(), 8, 8 + _PLOT_HEIGHT

    def y(values: Column) -> Column:
        return bottom - (values - low) / (high - low) * _PLOT_HEIGHT

    parts = [tag("rect", x=_LEFT, y=top, width=WIDTH - _LEFT - _RIGHT, height=_PLOT_HEIGHT, fill=theme.BEZEL)]
    levels, ticks_s = np.linspace(low, high, 3), np.array(clock_ticks(log.end_s, 12))
    rules = [np.array([_LEFT, WIDTH - _RIGHT]) + 1j * at for at in y(levels)]
    rules += [x + np.array([top, bottom]) * 1j for x in _xs(log, ticks_s)]
    parts.append(path(rules, stroke=theme.RAISED))
    for level, at in zip(levels, y(levels), strict=True):
        parts.append(tag("text", f"{level:g}", x=_LEFT - 8, y=at + 4, text_anchor="end"))
    for tick_s, x in zip(ticks_s, _xs(log, ticks_s), strict=True):
        parts.append(tag("text", clock(tick_s), x=x, y=bottom + 17, text_anchor="middle"))
    for series in plot.series:
        line = envelope(log, _xs(log, log["t_s"]), y(series.values))
        sparse = np.isfinite(line).sum() < WIDTH / 20
        parts.append(path([line], stroke=series.colour, stroke_width=3 if sparse else 1.5))
    entries = [(series.label, series.colour) for series in plot.series]
    return tag("div", legend(f"{plot.title}, {plot.unit}", entries), svg(bottom + 22, plot.title, *parts))


def bar(value: float, interval: list[float] | None, most: float) -> Element:
    """A value and its confidence interval, small enough for a table's cell."""
    scale = (_BAR_WIDTH - 2) / (most or 1.0)
    whisker = path([np.array(interval) * scale + 6j], stroke=theme.TEXT) if interval else None
    filled = tag("rect", y=1, width=max(value * scale, 1), height=10, rx=2, fill=theme.ADVISED, opacity=0.55)
    return tag("svg", filled, whisker, width=_BAR_WIDTH, height=12)


def _xs(log: Logbook, times_s: Column) -> Column:
    return _LEFT + times_s / max(log.end_s, 0.1) * (WIDTH - _LEFT - _RIGHT)
