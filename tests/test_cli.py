import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from mlnotes.cli import main
from mlnotes.course import launch

COMMANDS = ["start", "check", "update", "reset", "teach", "grade", "accept", "export", "build"]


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


def printed_by(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.check_output(command, encoding="utf-8").split()


def test_parsing_loads_nothing_heavy():
    loaded = printed_by("import sys, mlnotes.cli; print(*sys.modules)")
    assert not {"nbformat", "nbgrader", "matplotlib", "jupyterlab"} & set(loaded)


def test_nbgrader_is_not_loaded_for_a_learner_a_worker_or_before_the_workers_start(tmp_path):
    script = """
        import sys, mlnotes.cli
        mlnotes.cli.main(["--version"])
        import mlnotes.course.folder, mlnotes.course.launch, mlnotes.grading.commands.check
        import mlnotes.grading.running.inside.forkserver
        from mlnotes.grading.running.pool import Pool
        Pool.__enter__ = lambda pool: print(*sys.modules) or sys.exit()
        mlnotes.cli.main(["grade", "--no-sandbox", *sys.argv[1:]])
    """
    (tmp_path / "a.ipynb").touch()
    loaded = printed_by(dedent(script), tmp_path / "a.ipynb", "--course", tmp_path / "class")
    assert "mlnotes.grading.commands.grade" in loaded and "nbgrader" not in loaded
