import subprocess
import sys
from pathlib import Path

import pytest

from mlnotes.cli import main
from mlnotes.course import launch

COMMANDS = ["start", "check", "update", "reset", "teach", "grade", "export", "build"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_explains_itself(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: mlnotes {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "folder", "options"),
    [
        ("", None, ""),
        ("--port 8899", None, "--port 8899"),
        ("work --port 8899", "work", "--port 8899"),
        ("--port 8899 work", "work", "--port 8899"),
        ("--port=8899 work", "work", "--port=8899"),
        ("--no-browser work", "work", "--no-browser"),
        ("--ServerApp.port_retries 0 -y work", "work", "--ServerApp.port_retries 0 -y"),
    ],
)
def test_start_tells_its_folder_from_jupyters_options(line, folder, options, monkeypatch):
    calls = []
    monkeypatch.setattr(launch, "start", lambda *args: calls.append(args))
    main(["start", *line.split()])
    assert calls == [(folder and Path(folder), options.split())]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("start my course", "Name one folder"),
        ("start a-file", "a-file is a file"),
        ("update", "no folder my-course"),
        ("update .", "no lessons in"),
        ("reset nothing.ipynb", "no notebook"),
    ],
)
def test_a_slip_gets_a_message_and_no_traceback(line, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a-file").touch()
    assert main(line.split()) == 1
    assert message in capsys.readouterr().err


def test_other_commands_refuse_unknown_options():
    with pytest.raises(SystemExit, match="2"):
        main(["update", "--port"])


def test_parsing_loads_nothing_heavy():
    script = "import sys, mlnotes.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split()
    assert not {"nbformat", "nbgrader", "matplotlib", "jupyterlab"} & set(loaded)
