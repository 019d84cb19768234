"""Run JupyterLab on a folder: offline, on this Python, and with nothing to configure."""

import json
import os
import signal
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import zmq
from ipykernel.kernelspec import write_kernel_spec
from jupyter_server import serverapp
from jupyterlab.labapp import LabApp
from traitlets.config import Config

from mlnotes.course.folder import copy_missing, default_folder, last_lesson, lesson_files
from mlnotes.course.lessons import CourseError
from mlnotes.course.progress import SERVED
from mlnotes.course.server import LessonFiles, extend
from mlnotes.course.tabs import WORKSPACES

_NBGRADER_TOOLS = ("assignment_list", "course_list", "formgrader", "validate_assignment")

# JupyterLab's own Settings menu still overrides these.
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    # A subshell would draw a slider's frames in a second thread: matplotlib is not thread-safe.
    "@jupyterlab/apputils-extension:kernels-settings": {"commsOverSubshells": "disabled"},
    # The lessons' names need the room.
    "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 20},
    # Drawing only the cells in view makes the page jump as figures and widgets scroll in.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


def start(folder: Path | None, options: list[str]) -> int:
    """Copy the missing lessons into `folder`, and open JupyterLab where the learner left off."""
    folder = folder or default_folder()
    if not lesson_files():
        raise CourseError(
            "This copy of mlnotes has no lessons. In a checkout, run `mlnotes build`."
        )
    if copied := copy_missing(folder):
        print(f"Copied {len(copied)} lesson{'s' * (len(copied) > 1)} into {folder.resolve()}")
    return open_lab(folder, options, f"/lab/tree/{quote(last_lesson(folder))}", nbgrader=False)


def split_folder(arguments: list[str]) -> tuple[Path | None, list[str]]:
    """The folder named among `arguments`, if any, and the rest, which are JupyterLab's."""
    flags = {**serverapp.flags, **LabApp.flags}
    folders, options, wants_value = list[str](), list[str](), False
    for argument in arguments:
        is_option = argument.startswith("-")
        (options if is_option or wants_value else folders).append(argument)
        wants_value = is_option and "=" not in argument and argument.lstrip("-") not in flags
    if len(folders) > 1:
        raise CourseError(
            f"Name one folder, not {' and '.join(folders)}. Quote a name with spaces."
        )
    return (Path(folders[0]).expanduser() if folders else None), options


def open_lab(folder: Path, options: list[str], url: str, *, nbgrader: bool = True) -> int:
    """Serve `folder` until Ctrl-C, opening the browser at `url`. Returns the exit code.

    With `nbgrader` it is an instructor's JupyterLab, and without it a learner's.
    """
    folder = folder.resolve()
    os.chdir(folder)
    print(f"Starting JupyterLab in {folder}. Press Ctrl-C here to stop it.", flush=True)
    with TemporaryDirectory(prefix="mlnotes-jupyter-") as defaults:
        _write_defaults(Path(defaults), nbgrader)
        _prepend("JUPYTER_PATH", defaults)
        _prepend("JUPYTER_CONFIG_PATH", defaults)
        _prepend("PATH", sysconfig.get_path("scripts"))  # for `mlnotes` in JupyterLab's terminal
        arguments = [f"--ServerApp.root_dir={folder}", *options]
        server = LabApp.initialize_server(argv=arguments, config=_config(url, nbgrader))
        if not nbgrader:
            os.environ[SERVED] = str(folder)
            extend(server)
        # One Ctrl-C stops the server and its kernels, on every system and with no question asked.
        signal.signal(signal.SIGINT, lambda *_: server.stop(from_signal=True))
        server.start()
    return 0


def _config(url: str, nbgrader: bool) -> Config:
    """Defaults that the command line can override. The token and the address stay Jupyter's."""
    config = Config()
    config.ServerApp.allow_root = True
    config.Application.log_level = "WARN"  # the address is still printed
    config.LanguageServerManager.autodetect = False  # slow, and no lesson uses one
    config.ServerApp.jpserver_extensions = {
        f"nbgrader.server_extensions.{tool}": nbgrader for tool in _NBGRADER_TOOLS
    }
    if os.name == "posix":  # Jupyter may choose a login shell, which drops `mlnotes` from the PATH
        config.ServerApp.terminado_settings = {"shell_command": [os.environ.get("SHELL", "sh")]}
    if zmq.has("curve"):
        config.MappingKernelManager.transport_encryption = "auto"  # else every kernel warns
    if not nbgrader:  # a learner's folder, which remembers its own tabs
        config.ServerApp.contents_manager_class = LessonFiles
        config.LabApp.workspaces_dir = str(WORKSPACES.absolute())
    config.LabApp.default_url = url
    config.LabApp.news_url = None
    config.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
    config.LabApp.extension_manager = "readonly"
    return config


def _write_defaults(folder: Path, nbgrader: bool) -> None:
    """Write what that Jupyter reads only from files: the kernel, and the settings of the page."""
    kernel = folder / "kernels" / "python3"  # found before any other `python3`
    write_kernel_spec(
        kernel, extra_arguments=[] if nbgrader else ["--ext=mlnotes.course.kernel_extension"]
    )
    disabled = {"@jupyterlab/extensionmanager-extension": True, "@jupyter/nbgrader": not nbgrader}
    page = {"disabledExtensions": disabled, "buildCheck": False}
    (folder / "labconfig").mkdir()
    for name, content in {"page_config": page, "default_setting_overrides": _SETTINGS}.items():
        (folder / "labconfig" / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")


def _prepend(variable: str, path: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [path, os.environ.get(variable)]))
