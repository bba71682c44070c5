"""Use the app as its pages' scripts do."""

import csv
import html
import io
import re
import threading

from fastapi.testclient import TestClient

from baobian.app.server import create_app
from tests.fakes import KeywordAnalyzer

TOKEN = "a-token"


class CountingAnalyzer(KeywordAnalyzer):
    """Keeps the reviews that it is given. While `proceed` is clear, it holds a run up."""

    def __init__(self):
        super().__init__(confidence=0.9999)
        self.read, self.proceed = [], threading.Event()
        self.proceed.set()

    def read_many(self, texts):
        assert self.proceed.wait(60)
        self.read += texts
        return super().read_many(texts)


def table(header, rows):
    file = io.StringIO()
    csv.writer(file).writerows([header.split(","), *([row] if isinstance(row, str) else row for row in rows)])
    return file.getvalue().encode()


def shop(months):
    """Thirty reviews a month. Five kettles are too dear in each, and from May ten deliveries are slow."""
    rows = []
    for month in months:
        for number in range(30):
            product, text, stars = ("kettle", "lamp", "towel")[number % 3], "It is good", 5
            if month >= 5 and number >= 20:
                text, stars = "The delivery was slow", 1
            elif product == "kettle" and number < 15:
                text, stars = "The price is bad", 2
            elif number == 1:
                text = "The delivery was good, and so was the packaging"
            rows.append([f"order-{month}-{number}", text, product, f"2026-{month:02}-{1 + number % 28:02}", stars])
    return table("order_id,text,product,date,stars", rows)


class Session:
    def __init__(self, workspace):
        self.workspace = workspace
        self.client = TestClient(create_app(workspace, TOKEN), base_url="http://127.0.0.1:8000")
        self.client.get(f"/?token={TOKEN}").raise_for_status()

    def upload(self, content, name="reviews.csv", project=None):
        """Returns the project's address."""
        query = {"name": name} | ({"project": project.rpartition("/")[2]} if project else {})
        return (
            "/projects/"
            + self.client.post("/files", params=query, content=content).raise_for_status().json()["project"]
        )

    def stored(self, project):
        return self.workspace.project(project.rpartition("/")[2])

    def choose(self, project, **changes):
        """Change the choices for the latest file."""
        file = self.stored(project).files()[-1]
        choices = {name: getattr(file.choices, name) for name in file.choices.__struct_fields__} | changes
        self.client.put(f"{project}/files/{file.id}", json=choices).raise_for_status()

    def run(self, project):
        self.client.post(f"{project}/run").raise_for_status()
        job = self.workspace.job(self.stored(project))
        job.wait()
        assert job.error is None

    def add(self, content, name="reviews.csv", project=None, **choices):
        project = self.upload(content, name, project)
        if choices:
            self.choose(project, **choices)
        self.run(project)
        return project

    def words(self, address, **query):
        """A page's text, without its markup and scripts."""
        page = self.client.get(address, params=query).raise_for_status().text
        return " ".join(html.unescape(re.sub(r"(?s)<script.*?</script>|<[^>]*>", " ", page)).split())

    def count(self, project, show="", **view):
        return self.client.get(f"{project}/reviews", params={"show": show, **view}).raise_for_status().json()["held"]

    def correct(self, project, review, label, after=0, asked=False):
        edit = {"type": "verdict", "review": review, "label": label, "asked": asked}
        return self.client.post(f"{project}/edits", json={"edit": edit, "after": after})

    def edit(self, project, type, after=0, **fields):
        return self.client.post(f"{project}/edits", json={"edit": {"type": type, **fields}, "after": after})

    def undo(self, project, reply, undone=True):
        """Takes the reply that the edit got."""
        self.client.put(f"{project}/edits/{reply.json()['id']}", json={"undone": undone}).raise_for_status()

    def add_theme(self, project, name, *examples):
        return self.client.post(f"{project}/themes", json={"name": name, "examples": "\n".join(examples)})

    def scored_copy(self, project, file=1):
        content = self.client.get(f"{project}/files/{file}/scored").raise_for_status().content
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
