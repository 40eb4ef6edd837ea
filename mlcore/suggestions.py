"""What a model says. Points and questions are named by the ids that it was trained with."""

from typing import NamedTuple


class Evidence(NamedTuple):
    """A word or symbol that speaks for a point: code points of one field, weighted up to 1 for the strongest."""

    field: str
    start: int
    end: int
    weight: float


class Suggestion(NamedTuple):
    point: int
    confidence: float
    ticked: bool
    guess: bool = False  # the point has no tagged question yet, so this rests on its name
    evidence: tuple[Evidence, ...] = ()
    similar: tuple[int, ...] = ()  # the nearest tagged questions that carry the point, nearest first


class Chapter(NamedTuple):
    """An inner point that probably holds one of the question's points."""

    point: int
    confidence: float


class Prediction(NamedTuple):
    """The suggestions for one question, best first. There are none when the model knows nothing in its text."""

    suggestions: tuple[Suggestion, ...]
    chapter: Chapter | None = None  # given only when no single point is likely


class HeldOut(NamedTuple):
    """What was suggested for a complete question while its own tags were hidden."""

    question: int
    points: frozenset[int]
    suggestions: tuple[Suggestion, ...]


class Doubt(NamedTuple):
    """An existing tag that the other questions speak against."""

    question: int
    point: int
    rival: int  # the point that they would give the question instead
    strength: float  # from 0 to 1
