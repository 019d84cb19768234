"""The guards, tried on canary files and listeners that these tests set up."""

import os
import select
import socket
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from mlnotes import paths
from mlnotes.grading.running.inside import sandbox
from mlnotes.grading.running.jobs import Limits, NoSandbox
from mlnotes.grading.running.pool import Pool
from tests.grading.running.notebooks import CAN_CONFINE, run

confining = pytest.mark.skipif(not CAN_CONFINE, reason="this machine has no sandbox")


def attempts(sources, **options):
    """What each line printed or raised, in a notebook of its own."""
    notebooks = {name: ["import os, socket", source] for name, source in sources.items()}
    return {name: result.outputs.get(1, "") for name, result in run(notebooks, **options).items()}


@confining
def test_files_outside_the_scratch_folder_are_out_of_reach(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    canary = tmp_path / "canary"
    canary.write_text("tweet")
    before = canary.stat()
    path = repr(str(canary))
    refused = {
        "read": f"open({path}).read()",
        "write": f"open({path}, 'a').write('x')",
        "truncate": f"os.truncate({path}, 0)",
        "remove": f"os.remove({path})",
        "create": f"open({path} + '2', 'w')",
        "list": f"os.listdir({str(tmp_path)!r})",
        "symlink": f"os.symlink({path}, 'link'); open('link').read()",
        "checkout": f"open({__file__!r}).read()",
        "neighbours": "os.listdir('../..')",
    }
    if paths.SOLUTIONS.exists():
        refused["solutions"] = f"os.listdir({str(paths.SOLUTIONS)!r})"
    if sys.platform == "linux":
        refused["grader"] = f"open('/proc/{os.getpid()}/cmdline').read()"
        refused["fork server"] = "open(f'/proc/{os.getppid()}/maps').read()"
    others = {
        "shell": f"!cat {canary}",
        "metadata": f"os.chmod({path}, 0); os.utime({path}, (0, 0))",
        "scratch": "import shutil; open('a', 'w').write('ok'); open(shutil.copy('a', 'b')).read()",
        "library": "import sqlite3, asyncio; asyncio.run(asyncio.sleep(0, 'fine'))",
    }  # fmt: skip
    said = attempts(refused | others)
    assert {name for name in refused if "PermissionError" not in said[name]} == set()
    assert "tweet" not in str(said)
    assert (said["scratch"], said["library"]) == ("'ok'\n", "'fine'\n")
    after = canary.stat()
    assert (after.st_mode, after.st_mtime, after.st_size) == (before.st_mode, before.st_mtime, 5)


@confining
@pytest.mark.parametrize("confined", [True, False])
def test_a_listener_is_reached_only_without_the_sandbox(confined):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())  # a short path
        sources, listeners = {}, []
        for family, kind, address in [
            ("AF_INET", "SOCK_STREAM", ("127.0.0.1", 0)),
            ("AF_INET", "SOCK_DGRAM", ("127.0.0.1", 0)),
            ("AF_UNIX", "SOCK_STREAM", f"{folder}/stream"),
            ("AF_UNIX", "SOCK_DGRAM", f"{folder}/datagram"),
        ]:
            listener = socket.socket(getattr(socket, family), getattr(socket, kind))
            listeners.append(stack.enter_context(listener))
            listener.bind(address)
            made, to = f"socket.socket(socket.{family}, socket.{kind})", listener.getsockname()
            if kind == "SOCK_STREAM":
                listener.listen()
                sources[family + kind] = f"{made}.connect({to!r})"
            else:
                sources[family + kind] = f"{made}.sendto(b'x', {to!r})"
        sources["pair"] = f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {to!r})"
        attempts(sources, confined=confined)
        assert len(select.select(listeners, [], [], 0)[0]) == (0 if confined else 4)


def test_a_child_inherits_no_variable_descriptor_or_earlier_submission(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY_VARIABLE", "tweet")
    look = "import builtins; hasattr(builtins, 'left'), os.listdir(), 'tweet' in str(os.environ)"
    leave = "; builtins.left = 1; open('left', 'w').close()"
    with (tmp_path / "canary").open("w") as canary:
        os.set_inheritable(canary.fileno(), True)
        inode = os.fstat(canary.fileno()).st_ino
        sources = {str(n): look.replace("; has", "; print(has") + ")" + leave for n in range(8)}
        sources["descriptor"] = f"os.fstat({canary.fileno()}).st_ino"
        said = attempts(sources)
    assert said.pop("descriptor") != f"{inode}\n"
    assert set(said.values()) == {"False [] False\n"}


@confining
def test_a_private_folder_among_the_libraries_stays_private(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    (packages / "course").mkdir(parents=True)
    (packages / "course" / "canary").write_text("tweet")
    (solutions := packages / "mlnotes" / "bundled" / "solutions").mkdir(parents=True)
    (packages / "shortcut").symlink_to(packages / "course")
    (packages / "near.py").write_text("value = 'imported'")
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    said = attempts(
        {
            "read": f"open({str(packages / 'course' / 'canary')!r}).read()",
            "solutions": f"os.listdir({str(solutions)!r})",
            "python": "!python -c 'import near; print(near.value)'",
            "link": "open(os.environ['PYTHONPATH'].split(':')[0] + '/course/canary').read()",
            "import": "import importlib; importlib.invalidate_caches(); __import__('near').value",
        },
        private=[Path(packages / "course")],
    )  # fmt: skip
    assert all("PermissionError" in said[name] for name in ("read", "link", "solutions"))
    assert said["python"] == "imported\n"
    assert said["import"] == "'imported'\n"


def test_without_a_sandbox_nothing_runs(monkeypatch):
    monkeypatch.setitem(sys.modules, "nono_py", None)
    assert sandbox.why_not()
    with pytest.raises(NoSandbox, match="--no-sandbox"):
        Pool(Limits(), confined=True)
