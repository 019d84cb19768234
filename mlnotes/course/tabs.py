"""Which notebooks the learner has open in JupyterLab, and which they had when they left."""

import json
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from jupyter_core.paths import jupyter_runtime_dir

from mlnotes.course import storage

WORKSPACES = Path(storage.PRIVATE, "workspaces")
_TIMEOUT = 10  # seconds


def last_open(folder: Path) -> list[str]:
    """The files in JupyterLab's tabs when it last showed `folder`."""
    tabs = [name for name in _workspace(folder) if name.startswith(("notebook:", "editor:"))]
    return [tab.partition(":")[2] for tab in tabs]


def last_in_front(folder: Path) -> str:
    """The file in the tab that was in front, or else a name that is no file's."""
    layout = _workspace(folder).get("layout-restorer:data", {})
    return str(layout.get("main", {}).get("current")).removeprefix("notebook:")


def _workspace(folder: Path) -> dict[str, Any]:
    """JupyterLab's latest record of its layout."""
    files = (folder / WORKSPACES).glob("*.jupyterlab-workspace")
    try:
        return json.loads(max(files, key=lambda file: file.stat().st_mtime).read_bytes())["data"]
    except (ValueError, KeyError):  # there is none, or it was cut short
        return {}


def why_in_use(path: Path) -> str | None:
    """If a running Jupyter may hold unsaved work on this notebook: why, and what to do."""
    for server in _servers():
        root = Path(server["root_dir"]).resolve()
        if not any(place.resolve().is_relative_to(root) for place in (path, path.parent)):
            continue
        try:
            names = _open_in(server)
        except (OSError, ValueError) as error:
            return (
                f"It may be open in the Jupyter at {server['url']}, which did not say ({error}). "
                "Save it and close its tab, then run this again with --force."
            )
        if path.resolve() in {(root / name).resolve() for name in names}:
            return (
                f"It is open in JupyterLab at {server['url']}, and may have unsaved work. "
                "Save it and close its tab, then run this again. If you see no tab, add --force."
            )
    return None


def _servers() -> list[dict[str, Any]]:
    """This user's running Jupyter servers.

    One that was killed leaves its file behind, and another program may get its process id or its
    port. So a file counts only if that process is listening on that port.
    """
    servers = []
    for file in Path(jupyter_runtime_dir()).glob("jpserver-*.json"):
        try:
            server = json.loads(file.read_bytes())
            sockets = psutil.Process(server["pid"]).net_connections("all")
            addresses = {getattr(socket.laddr, "port", socket.laddr) for socket in sockets}
            if (server.get("sock") or server["port"]) in addresses:
                servers.append(server)
        except (OSError, ValueError, KeyError, psutil.Error):
            continue
    return servers


def _open_in(server: dict[str, Any]) -> list[str]:
    """The server's open files. A closed tab leaves its kernel running, but with no connection."""
    sessions = _ask(server, "api/sessions")
    names = [session["path"] for session in sessions if session["kernel"]["connections"]]
    try:
        return names + _ask(server, "mlnotes/tabs")["paths"]
    except HTTPError:  # only a server that `mlnotes start` made knows of tabs with no kernel
        return names


def _ask(server: dict[str, Any], url: str) -> Any:
    request = Request(server["url"] + url, headers={"Authorization": f"token {server['token']}"})
    with build_opener(ProxyHandler({})).open(request, timeout=_TIMEOUT) as reply:
        return json.load(reply)
