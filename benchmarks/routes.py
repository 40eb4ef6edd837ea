"""Every address of the site, read from its URLconf, so that a new page is timed and tested without being listed."""

from collections.abc import Iterator
from typing import NamedTuple

from django.urls import URLResolver, get_resolver, reverse

from questionbank.models import Bank, Question


class Route(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    api_methods: tuple[str, ...]  # none for a page

    def url(self, values: dict[str, object]) -> str:
        """A parameter's value is under the route's own key, such as api:jobs:pk, or else under its name."""
        resource = self.name.partition("-")[0]
        given = {name: values.get(f"{resource}:{name}") or values[name] for name in self.parameters}
        return reverse(self.name, kwargs=given)


def routes(resolver: URLResolver | None = None, prefix: str = "", above: tuple[str, ...] = ()) -> Iterator[Route]:
    for one in (resolver or get_resolver()).url_patterns:
        parameters = (*above, *one.pattern.regex.groupindex)
        if isinstance(one, URLResolver):
            yield from routes(one, f"{prefix}{one.namespace}:" if one.namespace else prefix, parameters)
        else:
            methods = getattr(one.callback, "actions", {}).keys() - {"head"}
            yield Route(prefix + one.name, parameters, tuple(sorted(map(str.upper, methods))))


def things_in(bank: Bank) -> dict[str, object]:
    """A value for each parameter of an address. Where the bank has no such thing, an id that nothing has."""

    def first(rows, field="pk"):
        return rows.order_by("pk").values_list(field, flat=True).first() or 10**9

    ids = {
        "question": first(Question.objects.of(bank).filter(decisions__isnull=False)),
        "point": first(bank.points.filter(tags__isnull=False)),
        "decision": first(bank.decisions),
        "import": first(bank.imports),
        "job": first(bank.jobs.filter(kind="export", result__has_key="file")),
        "proposal": first(bank.proposals),
        "run": first(bank.automatic_runs),
        "member": first(bank.memberships),
        "link": first(bank.links),
    }
    return {
        **{f"{noun}_id": pk for noun, pk in ids.items()},
        **{f"api:{noun}s:pk": pk for noun, pk in ids.items()},
        "api:exports:pk": ids["job"],
        "bank_id": bank.pk,
        "number": first(bank.versions, "number"),
        "name": first(bank.images, "name"),
        "action": "retire",
        "token": "unknown",
        "token_id": 10**9,
    }
