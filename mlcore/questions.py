"""What a model learns from: a tree of knowledge points, and questions tagged with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Question:
    stem: str
    options: tuple[str, ...] = ()
    solution: str = ""

    def fields(self) -> list[tuple[str, str]]:
        """Each piece of text under the name that evidence gives it, in reading order."""
        options = [(f"options.{number}", option) for number, option in enumerate(self.options)]
        return [("stem", self.stem), *options, ("solution", self.solution)]


@dataclass(frozen=True, slots=True)
class Point:
    """A node of the tree. A parent that is not among the points given makes its children roots."""

    id: int
    parent: int | None
    name: str
    description: str = ""
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Example:
    """A question with the points that people gave it. Unless it is complete, it may have others too."""

    id: int
    question: Question
    points: frozenset[int]
    complete: bool = True

    @property
    def fully_tagged(self) -> bool:
        """It has points, and no others. Only such a question can show whether a ranking is right."""
        return self.complete and bool(self.points)


def confined(examples: Sequence[Example], points: Sequence[Point]) -> list[Example]:
    """The examples without their tags of any other point, and without those that then say nothing."""
    known = {point.id for point in points}
    kept = (one if one.points <= known else replace(one, points=one.points & known) for one in examples)
    return [one for one in kept if one.points or one.complete]
