"""An admin who uses every address of the site, through Django's whole stack and with no worker running."""

import re
import time
from html import unescape
from statistics import median
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.contrib.messages import SUCCESS, get_messages
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Count
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.routes import routes, things_in
from benchmarks.site import PASSWORD
from questionbank.models import Bank, Question
from questionbank.tree import current_tree
from tagger.api import tokens
from tagger.jobs.models import Job

# Suggesting needs a worker, and is timed with one. The other only ever refuses.
TIMED_ELSEWHERE = {"api:suggest-list", "api:unknown"}


class Visitor:
    def __init__(self, bank: Bank, user: User) -> None:
        self.bank, self.user, self.token = bank, user, tokens.issue(user=user, name="benchmark")
        self.client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {self.token}"})
        self.client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        self.routes, self.reached = {route.name: route for route in routes()}, set(TIMED_ELSEWHERE)
        self.timed: dict[str, tuple[float, int]] = {}
        bank.images.get_or_create(name="a.png", defaults={"file": default_storage.save("a.png", ContentFile(b"a"))})
        self.tree, by_use = current_tree(bank), bank.points.annotate(count=Count("tags")).order_by("-count")
        # The costliest that there are: the most used points, and the largest chapter.
        self.busiest, self.second = [point.pk for point in by_use if not self.tree[point.pk].children][:2]
        self.chapter = max(self.tree.roots, key=lambda root: len(list(root.subtree()))).id
        self.things = things_in(bank) | {"point_id": self.busiest, "api:points:pk": self.busiest}

    def readable(self) -> dict[str, str]:
        """Addresses by a name: each route's, and then the costly forms of some."""
        urls = {
            name: route.url(self.things)
            for name, route in self.routes.items()
            if "GET" in (route.api_methods or ["GET"]) and name not in TIMED_ELSEWHERE
        }
        filters = [{"text": "quaternion"}, {"text": "quaternion", "in_solutions": "true"}, {"point": self.chapter}]
        filters += [{"status": "partial"}, {"origin": "machine"}, {"teacher": 2}, {"needs_formula": "true"}]
        queries = {
            "banks:questions": [*filters, {"page": 50}, {"column.grade": "none"}],
            "api:questions-list": filters,
            "api:points-search": [{"text": "fraction"}],
            "banks:tree": [{"point": self.chapter}],
            "banks:find_point": [{"find": "fraction"}],
            "review:search": [{"q": "fraction"}],
            "review:points": [{"q": "fraction"}],
            "review:screen": [{"chapter": self.chapter}, {"order": "confidence"}, {"import": 1}],
        }
        for name, own in queries.items():
            urls |= {f"{name} {','.join(query)}": f"{urls[name]}?{urlencode(query)}" for query in own}
        return urls

    def send(self, name: str, method: str, url: str, *given: Any, **options: Any):
        with CaptureQueriesContext(connection) as queries:
            began = time.perf_counter()
            response = getattr(self.client, method.lower())(url, *given, **options)
            body = b"".join(response) if response.streaming else response.content
            took = 1000 * (time.perf_counter() - began)
        if response.status_code < 400 or name == "workers_health":
            self.reached.add(name.split()[0])
            self.timed[f"{method} {name}"] = took, len(queries)
        return response, body, took

    def read(self) -> None:
        for name, url in self.readable().items():
            took = median(self.send(name, "GET", url)[2] for _ in range(3))
            if f"GET {name}" in self.timed:
                self.timed[f"GET {name}"] = took, self.timed[f"GET {name}"][1]

    def do(self, name: str, data: Any = None, method: str = "POST", query: str = "", **values: object):
        """One change, which must succeed."""
        route = self.routes[name.split()[0]]
        options = {"content_type": "application/json"} if route.api_methods and "file" not in (data or {}) else {}
        url = f"{route.url(self.things | values)}?{query}"
        response, body, _took = self.send(name, method, url, data or {}, **options)
        refusals = [str(one) for one in get_messages(response.wsgi_request) if one.level > SUCCESS]
        if response.status_code >= 400 or refusals:
            raise SystemExit(f"{name} answered {response.status_code}: {refusals or body[:300]}")
        return response

    def tickets(self, name: str) -> list[str]:
        page = self.client.get(self.routes[name].url(self.things)).text
        return [unescape(one) for one in re.findall('name="ticket" value="([^"]*)"', page)]

    def end_jobs(self) -> None:
        self.bank.jobs.filter(state__in=Job.ACTIVE).update(state=Job.State.CANCELLED)

    def write(self) -> None:
        for part in (self.review, self.questions, self.imports, self.models, self.points, self.accounts):
            part()

    def review(self) -> None:
        for action in ("skip", "flag", "save"):
            self.do(
                f"review:screen {action}", {"ticket": self.tickets("review:screen")[0], "action": action, "point": 1}
            )
        saved = self.bank.decisions.select_related("question").last()
        self.do("review:revert", {"tags_version": saved.question.tags_version}, decision_id=saved.pk)
        self.do("review:point", {"ticket": self.tickets("review:point")})
        self.do("review:keep_lease", {"lane": "review"})
        self.do("review:end_lease")
        self.do("review:policy", {"second_review": 10})
        self.do("review:propose", {"name": "Proposed"})
        self.do("banks:answer_proposal", {"name": "Proposed"}, proposal_id=self.bank.proposals.get().pk)
        question = Question.objects.filter(status="untagged").last()
        seen = {"question": question.pk, "revision": 1, "tags_version": question.tags_version}
        self.do("api:decisions-flag", seen)
        question.refresh_from_db()
        made = self.do("api:decisions-list", seen | {"tags_version": question.tags_version, "points": [1]}).json()
        self.do("api:decisions-revert", {"tags_version": made["tags_version"]}, **{"api:decisions:pk": made["id"]})
        self.do("review:apply_automatic", {"precision": 90, "model": 1})
        self.end_jobs()
        self.do("review:take_back")

    def questions(self) -> None:
        self.do("banks:preview_question", {"stem": "Solve $x^2=4$."})
        self.do("banks:add_question", {"stem": "Solve $x^2=4$."})
        self.do("banks:edit_question", {"stem": "Solve $x^2=9$.", "revision": 1})
        self.do("api:questions-list", {"stem": "Solve $x^2=16$."})
        self.do("api:questions-detail", {"stem": "Solve $x^2=25$."}, "PATCH")
        some = list(Question.objects.values_list("pk", flat=True)[:900])
        self.do("banks:change_questions", {"question": some[:30], "action": "tag", "point": 1})
        self.do("api:questions-change", {"selection": {"ids": some}, "action": "requeue"})
        self.do("banks:exports", {"format": ".docx", "point": self.chapter})
        self.do("api:exports-list", {"format": "jsonl"})
        self.do("api:exports-tree", {"format": "txt"})
        self.do("banks:export_rejected")

    def imports(self) -> None:
        for prefix in ("banks", "api"):
            file = ContentFile(b'{"stem": "What is $2+2$?"}', f"{prefix}.jsonl")
            self.do("banks:imports" if prefix == "banks" else "api:imports-list", {"file": file})
            new = dict.fromkeys(["import_id", "api:imports:pk"], self.bank.imports.first().pk)
            names = ["banks:confirm_import", "banks:discard_import", "banks:undo_import"]
            if prefix == "api":
                names = ["api:imports-confirm", "api:imports-detail", "api:imports-undo"]
            for name, values in zip(names, (new, new, {}), strict=True):
                self.end_jobs()
                self.do(name, method="DELETE" if name == "api:imports-detail" else "POST", **values)
            self.end_jobs()

    def models(self) -> None:
        self.do("learning:schedule", {"schedule": "never"})
        job = self.do("api:models-list").json()["id"]
        ids = dict.fromkeys(["job_id", "api:jobs:pk"], job)
        for name in ("api:jobs-cancel", "api:jobs-retry", "jobs:cancel", "jobs:retry"):
            self.do(name, **ids)
        for name in ("learning:put_live", "api:models-live", "learning:prune"):
            self.do(name)

    def points(self) -> None:
        self.do("banks:add_point", {"name": "New", "point": self.chapter})
        self.do("banks:edit_point", {"name": "Renamed"})
        for action in ("down", "retire", "restore", "requeue"):
            self.do(f"banks:change_point {action}", action=action)
        self.do("banks:change_point move", {"top": "on"}, action="move")
        new = self.do("api:points-list", {"name": "Newer"}).json()["id"]
        self.do("api:points-detail", {"parent": self.chapter}, "PATCH")
        self.do("banks:change_point merge", {"point": self.second}, action="merge")
        self.do("api:points-merge", {"into": new}, **{"api:points:pk": self.second})
        other = self.do("api:banks-list", {"name": "Another"}).json()["id"]
        self.do("banks:copy_tree", {"original": self.bank.pk}, bank_id=other)

    def accounts(self) -> None:
        self.do("accounts:banks", {"name": "A third"})
        self.do("members:invite", {"role": 1})
        link = self.client.session["new_link"]["url"]
        self.send("accounts:link", "GET", link)
        self.do("members:withdraw", link_id=self.bank.links.get().pk)
        self.do("members:role", {"role": 2})
        self.do("members:reset")
        self.do("members:remove")
        self.do("tokens:list", {"name": "Another"})
        self.do("tokens:revoke", token_id=self.user.tokens.last().pk)
        self.do("set_language", {"language": "zh-hans"})
        self.do("accounts:sign_out")
        self.do("accounts:sign_in", {"username": self.user.username, "password": PASSWORD})
