# SPDX-License-Identifier: GPL-2.0
"""Draws the benchmark's times as pairs of bars on a logarithmic scale."""

import math
from html import escape
from typing import NamedTuple

LABELS, PLOT, MARGIN = 270, 440, 130
TOP, ROW, BAR = 44, 40, 14
SERIES = [("unmodified perf", "#9aa0a6"), ("this perf", "#1a73e8")]


class Bar(NamedTuple):
    seconds: float
    label: str


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height}" fill="{colour}"/>'


def draw(rows: dict[str, list[Bar]]) -> str:
    """Each row has a bar for each of SERIES."""
    powers = [math.log10(bar.seconds) for bars in rows.values() for bar in bars]
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1
    bottom = TOP + ROW * len(rows)
    width, height = LABELS + PLOT + MARGIN, bottom + ROW

    def length(power: float) -> float:
        return PLOT * (power - low) / (high - low)

    parts = [box(0, 0, width, height, "white"),
             text(LABELS - 10, 2 * BAR - 2, "Whole process, simulated input:", "end")]
    for i, (name, colour) in enumerate(SERIES):
        x = LABELS + i * PLOT / 3
        parts += [box(x, BAR, BAR, BAR, colour), text(x + BAR + 6, 2 * BAR - 2, name)]
    for power in range(low, high + 1):
        x = LABELS + length(power)
        parts += [box(x, TOP - 6, 1, bottom - TOP + 6, "#dadce0"),
                  text(x, bottom + BAR + 4, f"{10.0 ** power:g} s", "middle")]
    for i, (title, bars) in enumerate(rows.items()):
        y = TOP + i * ROW
        parts.append(text(LABELS - 10, y + BAR + 4, title, "end"))
        for bar, (_, colour) in zip(bars, SERIES):
            size = max(length(math.log10(bar.seconds)), 1)
            parts += [box(LABELS, y, size, BAR, colour),
                      text(LABELS + size + 6, y + BAR - 3, bar.label)]
            y += BAR + 1
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
                      'font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])
