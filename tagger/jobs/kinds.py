"""The kinds of job. An app declares its own, with `job_kind`, in a module called `jobs`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from tagger.jobs.models import Job

Queue = Literal["io", "suggest", "train"]
Work = TypeVar("Work", bound=Callable[..., Any])


@dataclass(frozen=True)
class Kind:
    work: Callable[..., Any]
    queue: Queue
    label: "StrOrPromise"
    clean_up: "Callable[[Job], None] | None"
    routine: bool


KINDS: dict[str, Kind] = {}


def job_kind(
    name: str,
    *,
    queue: Queue,
    label: "StrOrPromise",
    clean_up: "Callable[[Job], None] | None" = None,
    routine: bool = False,
) -> Callable[[Work], Work]:
    """Declare `work(run, **arguments)`, whose JSON return value becomes the job's result.

    The work starts again from the top if its worker dies, so it must be safe to repeat.
    `clean_up` is called once if the job ends as failed or cancelled.
    A `routine` job runs many times an hour by itself, so it is listed only while it runs or if it fails.
    """

    def register(work: Work) -> Work:
        KINDS[name] = Kind(work, queue, label, clean_up, routine)
        return work

    return register


def routine_kinds() -> list[str]:
    return [name for name, kind in KINDS.items() if kind.routine]
