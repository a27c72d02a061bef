import json
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from rsttools.cli import edit
from rsttools.editor.server import Editor


class Client:
    """Speaks to one running editor, as its page does."""

    def __init__(self, editor):
        self.editor, self.address = editor, editor.address
        self.url = urlsplit(editor.address)

    def request(self, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.url.port)
        path = path if path.startswith("/") else self.url.path + path
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        response.body = json.loads(content) if response.getheader("content-type") == "application/json" else content
        return response

    def open(self, number=0):
        response = self.request(f"api/documents/{number}")
        assert response.status == 200, response.body
        self.number, self.state = number, response.body["state"]
        return response.body

    def change(self, action, status=200, **body):
        response = self.request(f"api/documents/{self.number}/{action}", {"version": self.state["version"], **body})
        assert response.status == status, response.body
        self.state = response.body.get("state", self.state)
        return response.body

    def edit(self, name, status=200, **values):
        return self.change("edits", status, edit=name, values=values)

    def choices(self, first, last):
        return self.request(f"api/documents/{self.number}/choices?first={first}&last={last}").body


@pytest.fixture
def start_editor(monkeypatch):
    """Runs rst-edit in this process, with its server in a thread."""
    running, serve = [], Editor.run

    def run_in_thread(editor):
        thread = threading.Thread(target=serve, args=[editor])
        running.append((editor, thread))
        thread.start()

    def start(*arguments):
        options = ["--no-browser", "--annotator", "ada", "--threads", "1"]
        with edit.main.make_context("rst-edit", [*options, *map(str, arguments)]) as context:
            status = context.invoke(edit.main.callback, **context.params)
        client = Client(running[-1][0])
        client.status = status
        return client

    monkeypatch.setattr(Editor, "run", run_in_thread)
    yield start
    for editor, thread in running:
        editor.stop()
        thread.join()
