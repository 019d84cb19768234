"""Run an `mlnotes` command that serves JupyterLab, as a user would, and stop it with Ctrl-C."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

PATIENCE = 120  # seconds; only a failure waits this long


class Server(NamedTuple):
    url: str  # with no slash at the end
    token: str

    def get(self, path):
        direct = build_opener(ProxyHandler({}))
        return direct.open(f"{self.url}/{path}?token={self.token}", timeout=PATIENCE)


@contextmanager
def serving(command, folder, **environment):
    """Run `command` in `folder`, whose `home` holds Jupyter's user files and `server.log`."""
    home = folder / "home"
    home.mkdir(exist_ok=True)
    for kind in ("config", "data", "runtime"):
        environment[f"JUPYTER_{kind.upper()}_DIR"] = str(home / kind)
    environment["IPYTHONDIR"] = str(home / "ipython")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = home / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*map(str, command), "--no-browser", "--port", str(port)],
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield _when_ready(process, home / "runtime" / f"jpserver-{process.pid}.json", log)
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()
    assert process.returncode == 0, log.read_text(encoding="utf-8")


def _when_ready(process, record, log):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        try:
            info = json.loads(record.read_bytes())
            server = Server(info["url"].rstrip("/"), info["token"])
            server.get("api/status").close()
            return server
        except (OSError, ValueError):
            time.sleep(0.1)
    raise AssertionError(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")
