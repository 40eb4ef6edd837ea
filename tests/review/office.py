"""A small bank whose suggestions the tests choose, and a teacher who works its pages through HTTP."""

import json

from django.urls import reverse
from lxml import html

from mlcore import suggestions as ml
from questionbank.importing.run import import_file
from questionbank.models import Question
from questionbank.tree import current_tree
from tagger.learning.models import Learning, ModelVersion, Prediction
from tagger.review import entries

PATHS = [
    ["Algebra", "Linear equations"],
    ["Algebra", "Quadratics"],
    ["Algebra", "The identity $a^2-b^2$"],
    ["Geometry", "Circles"],
    ["Geometry", "勾股定理"],
]
TAGGED = [{"id": f"t{n}", "stem": f"Known question {n}", "knowledge_points": [path]} for n, path in enumerate(PATHS)]


class Office:
    """Six questions wait. Each has Linear equations ticked, less surely the later it is, and Quadratics unticked."""

    def __init__(self, bank, folder):
        self.bank, self.folder = bank, folder
        self.tagged = self.add("tagged", TAGGED)
        self.points = {node.name: node.id for node in current_tree(bank)}
        self.version = ModelVersion.objects.create(
            bank=bank, number=1, recipe="default", examples=5, points=7, seconds=1
        )
        Learning.objects.update_or_create(bank=bank, defaults={"live": self.version})
        rows = [
            {"id": n, "stem": f"Solve $x+{n}=9$", "answer": f"${9 - n}$", "solution": "Subtract."} for n in range(6)
        ]
        self.waiting = self.add("new", rows)
        for n, question in enumerate(self.waiting):
            self.suggest(question, {"Linear equations": 0.99 - 0.08 * n, "Quadratics": 0.3})
        bank.jobs.all().delete()  # the model has no files to score with

    def add(self, name, rows):
        path = self.folder / f"{name}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        return list(import_file(bank=self.bank, path=path).questions.order_by("pk"))

    def suggest(self, question, confidences, chapter=None, guess=False):
        suggestions = [
            ml.Suggestion(
                self.points[name],
                confidence,
                confidence >= 0.5,
                guess,
                [ml.Evidence("stem", 7, 8, 1.0) if rank == 0 else ml.Evidence("stem", 0, 5, 0.3)],
                [one.pk for one in self.tagged],
            )
            for rank, (name, confidence) in enumerate(confidences.items())
        ]
        content = json.loads(json.dumps([suggestions, chapter and [self.points[chapter], 0.8]]))
        fields = {"version": self.version, "revision": question.revision, "content": content}
        stored, _created = Prediction.objects.update_or_create(question=question, defaults=fields)
        entries.score(self.bank, {question.pk: stored})

    def url(self, name, *arguments):
        return reverse(name if ":" in name else f"review:{name}", args=[self.bank.pk, *arguments])

    def tags(self, question):
        """The names of a question's points. It may be given by id."""
        return set(self.fresh(question).tags.values_list("point__name", flat=True))

    def fresh(self, question):
        return Question.objects.get(pk=getattr(question, "pk", question))


class Screen:
    """What a page showed."""

    def __init__(self, response, url):
        assert response.status_code == 200
        self.url, self.page = url, html.fromstring(response.content.decode())
        self.text = " ".join(" ".join(self.page.itertext()).split())
        self.question = int("".join(self.page.xpath("//*[@id='screen']/@data-question")) or 0)
        self.warning = self.page.xpath("string(//*[@id='warning'])")
        self.ticked = {name.text_content() for name in self.page.xpath("//label[input[@checked]]//*[@class='name']")}

    def values(self, name):
        return [str(value) for value in self.page.xpath(f"//input[@name='{name}']/@value")]


class Teacher:
    def __init__(self, client, office):
        self.client, self.user, self.office = client, client.user, office

    def open(self, name="screen", *arguments, order="imported", **filters):
        response = self.client.get(self.office.url(name, *arguments), {"order": order, **filters})
        return Screen(response, response.wsgi_request.get_full_path())

    def send(self, screen, action, *names, **fields):
        fields |= {name: screen.values(name) for name in ("ticket", "token")}
        fields |= {"action": action, "lease": fields["token"]}
        fields |= {"point": [self.office.points.get(name, name) for name in names]}
        return self.client.post(screen.url, fields, headers={"HX-Request": "true"})

    def do(self, screen, action, *names, **fields):
        """The screen that follows."""
        return Screen(self.send(screen, action, *names, **fields), screen.url)

    def save(self, screen, *names):
        return self.do(screen, "save", *(names or screen.ticked))

    def leave(self, screen):
        self.client.post(self.office.url("end_lease"), {"lease": screen.values("token")})
