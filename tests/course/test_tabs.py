"""Where the learner left off, and what a running Jupyter has open."""

import json
import os
import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from mlnotes.cli import main
from mlnotes.course import folder, tabs
from tests.course.samples import answered, lesson, to_bytes

WORK = to_bytes(answered(lesson(words="Older")))
POWERS = to_bytes(answered(lesson("Powers", "square", "root", "why"), why='why = "a"'))


@pytest.fixture
def work(course, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    (course / "01_doubling.ipynb").write_bytes(WORK)
    return course / "01_doubling.ipynb"


def announce(tmp_path, port, **changes):
    """Write the file by which a Jupyter server makes itself known."""
    record = {"pid": os.getpid(), "port": port, "url": f"http://127.0.0.1:{port}/"}
    record |= {"root_dir": str(tmp_path), "token": "right", "sock": ""}
    (tmp_path / "jpserver-1.json").write_text(json.dumps(record | changes))


@pytest.fixture
def jupyter():
    """A stand-in for a Jupyter that was not started by mlnotes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            allowed = self.headers["Authorization"] == "token right"
            self.send_response(403 if not allowed else 200 if self.path == "/api/sessions" else 404)
            self.end_headers()
            self.wfile.write(json.dumps(server.sessions).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("command", [["update"], ["reset", "1"]])
@pytest.mark.parametrize(
    ("path", "connections", "token", "refusal"),
    [
        ("my-course/01_doubling.ipynb", 1, "right", "It is open in JupyterLab"),
        ("my-course/01_doubling.ipynb", 0, "wrong", "It may be open"),
        ("my-course/01_doubling.ipynb", 0, "right", None),
        ("elsewhere/01_doubling.ipynb", 1, "right", None),
    ],
)
def test_only_a_notebook_that_may_be_open_is_refused(
    work, jupyter, tmp_path, capsys, command, path, connections, token, refusal
):
    jupyter.sessions = [{"path": path, "kernel": {"connections": connections}}]
    announce(tmp_path, jupyter.server_port, token=token)
    if refusal:
        assert (main(command), work.read_bytes()) == (1, WORK)
        assert refusal in "".join(capsys.readouterr())
        command = [*command, "--force"]
    assert main(command) == 0
    assert work.read_bytes() != WORK


def test_a_server_of_another_folder_is_not_asked(work, jupyter, tmp_path):
    announce(tmp_path, jupyter.server_port, token="wrong", root_dir=str(tmp_path / "other"))
    assert tabs.why_in_use(work) is None


def test_the_file_of_a_dead_server_is_ignored(work, jupyter, tmp_path):
    jupyter.sessions = []
    for pid in 2**30, os.getppid():  # gone, or another program's now, as its port is
        announce(tmp_path, jupyter.server_port, token="wrong", pid=pid)
        assert tabs.why_in_use(work) is None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        announce(tmp_path, probe.getsockname()[1])
    (tmp_path / "jpserver-2.json").write_text('{"pid": ')
    assert tabs.why_in_use(work) is None


def leave(course, front):
    layout = {"layout-restorer:data": {"main": {"current": front}}, "notebook:02_powers.ipynb": {}}
    (course / tabs.WORKSPACES).mkdir(parents=True)
    (course / tabs.WORKSPACES / "a.jupyterlab-workspace").write_text(json.dumps({"data": layout}))


def test_a_new_folder_opens_on_the_first_lesson(course):
    assert folder.last_lesson(course) == "01_doubling.ipynb"


@pytest.mark.parametrize(
    ("front", "opened"),
    [
        ("notebook:01_doubling.ipynb", "01_doubling.ipynb"),
        ("notebook:02_powers.ipynb", "02_powers.ipynb"),
        ("notebook:deleted.ipynb", "newer.ipynb"),
        ("notebook:broken.ipynb", "newer.ipynb"),
        ("terminal:1", "newer.ipynb"),
        (None, "newer.ipynb"),
    ],
)
def test_the_lesson_in_front_is_opened_or_else_the_last_worked_in(course, work, front, opened):
    for age, name in enumerate(["newer.ipynb", "older.ipynb"]):
        (course / name).write_bytes(POWERS)
        os.utime(course / name, (1000 - age, 1000 - age))
    (course / "broken.ipynb").touch()
    leave(course, front)
    assert folder.last_lesson(course) == opened
