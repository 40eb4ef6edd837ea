"""The tree of knowledge points as columns of a score matrix."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlcore.questions import Example, Point


class Tree:
    def __init__(self, points: Iterable[Point]) -> None:
        self.points = sorted(points, key=lambda point: point.id)
        self.ids = np.array([point.id for point in self.points], dtype=np.int64)
        self.column = {point.id: column for column, point in enumerate(self.points)}
        parents = [-1 if point.parent is None else self.column.get(point.parent, -1) for point in self.points]
        self.parents = np.array(parents, dtype=np.int64)
        self.above = np.where(self.parents < 0, np.arange(len(parents)), self.parents)  # a root is above itself
        self.lines: list[list[int]] = []  # each point's columns, from its root down to itself
        for column in range(len(parents)):
            line = [column]
            while parents[line[-1]] >= 0:
                line.append(parents[line[-1]])
            self.lines.append(line[::-1])
        self.depths = np.array([len(line) for line in self.lines])
        self.within = indicator(self.lines, len(self))  # [j, a] is 1 when j is a or lies under it

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def levels(self) -> np.ndarray:
        """(depth, points): each point's ancestor at each level, or itself from its own level down."""
        deepest = self.depths.max()
        return np.array([line + line[-1:] * (deepest - len(line)) for line in self.lines]).T

    def tags(self, examples: Sequence[Example]) -> sparse.csr_array:
        """(examples, points), 1 where the example carries the point."""
        rows = [sorted(self.column[point] for point in one.points if point in self.column) for one in examples]
        return indicator(rows, len(self))

    def state(self) -> list[Any]:
        return [astuple(point) for point in self.points]

    @classmethod
    def restore(cls, state: list[Any]) -> Self:
        return cls(Point(id, parent, name, about, tuple(aliases)) for id, parent, name, about, aliases in state)


def indicator(rows: Sequence[Collection[int]], width: int) -> sparse.csr_array:
    """A matrix with a 1 in each row's listed columns."""
    columns = np.array([column for row in rows for column in row], dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), width))
