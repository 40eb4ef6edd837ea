"""The papers' kinds of figure, as PNG files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

CHINESE_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")
LINE = 96  # half-width characters in a line of shaded text


@contextmanager
def figure(file: Path, rows: int, columns: int, size: tuple[float, float] = (4.0, 3.0)) -> Iterator[Any]:
    """A (rows, columns) grid of axes, saved when the block ends."""
    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in CHINESE_FONTS if name in installed)]
    style: Any = {
        "font.family": fonts,
        "font.size": 9,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with rc_context(style):
        drawing = Figure((size[0] * columns, size[1] * rows), layout="constrained")
        yield drawing.subplots(rows, columns, squeeze=False)
        drawing.savefig(file, dpi=80)


def bars(axes: Axes, title: str, groups: Sequence[str], series: Mapping[str, Sequence[float]]) -> None:
    width = 0.8 / len(series)
    for number, (name, values) in enumerate(series.items()):
        axes.bar(np.arange(len(groups)) + (number + 0.5) * width - 0.4, values, width, label=name)
    axes.set_xticks(range(len(groups)), groups)
    axes.set_title(title)
    if len(series) > 1:
        axes.margins(y=0.18)
        axes.legend(ncols=len(series), loc="upper center", frameon=False, columnspacing=0.8, handlelength=1)


def lines(axes: Axes, title: str, across: str, series: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> None:
    for name, (x, y) in series.items():
        axes.plot(x, y, marker=".", label=name)
    axes.set(title=title, xlabel=across)
    axes.legend(frameon=False)


def shaded(axes: Axes, title: str, words: Sequence[str], weights: Sequence[float]) -> None:
    """Words in lines, each on a ground as dark as its weight."""
    axes.set(xlim=(0, LINE), ylim=(4, -1))
    axes.set_title(title, loc="left")
    axes.axis("off")
    low, high, x, y = min(weights, default=0), max(weights, default=1), 0.0, 0
    for word, weight in zip(words, weights, strict=True):
        width = sum(1 if letter.isascii() else 1.7 for letter in word) + 0.8
        x, y = (0, y + 1) if x + width > LINE else (x, y)
        ground = colormaps["Oranges"](0.7 * (weight - low) / (high - low or 1))
        axes.text(x, y, word, clip_on=True, bbox={"facecolor": ground, "linewidth": 0, "pad": 1.5})
        x += width
