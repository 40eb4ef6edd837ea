from django.test import Client

from tagger.api import tokens


class ApiClient:
    """Each call checks the status that it is told to expect, and gives the answer's JSON or file."""

    def __init__(self, user, bank, read_only=False):
        self.user, self.base = user, f"/api/v1/banks/{bank.pk}/"
        self.token = tokens.issue(user=user, name="tests", read_only=read_only)
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token}"})

    def call(self, method, path, data, status, **options):
        url = path if path.startswith(("/", "http")) else self.base + path
        response = getattr(self.client, method)(url, data, **options)
        content = response.getvalue()
        assert response.status_code == status, content
        return response.json() if response.get("Content-Type") == "application/json" else content

    def get(self, path, expect=200, **query):
        return self.call("get", path, query, expect)

    def post(self, path, body=None, expect=200, **options):
        return self.call("post", path, body or {}, expect, content_type="application/json", **options)

    def patch(self, path, body, expect=200):
        return self.call("patch", path, body, expect, content_type="application/json")

    def upload(self, file, expect=202, **fields):
        return self.call("post", "imports/", {"file": file, **fields}, expect)

    def every(self, path, **query):
        page = self.get(path, **query)
        found = page["results"]
        while page["next"]:
            page = self.get(page["next"])
            found += page["results"]
        return found
