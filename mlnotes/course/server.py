"""What `mlnotes start` adds to the Jupyter server, for a learner who comes back."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar
from uuid import uuid4

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupyter_server.services.events.handlers import SubscribeWebsocket
from jupyter_server.utils import url_path_join
from tornado.web import HTTPError, authenticated

from mlnotes.course import tabs, ticks
from mlnotes.course.progress import progress, version
from mlnotes.course.reading import Unreadable, read_file
from mlnotes.course.reopening import explorers, recount_progress, show_still_pictures

_TIMEOUT = 3  # seconds for a kernel to list its widgets; a busy one cannot


class LessonFiles(AsyncLargeFileManager):
    """Jupyter's access to files. It renews stale outputs on their way to the page, not on disk."""

    async def get(self, path: str, *args: Any, **options: Any) -> dict[str, Any]:
        model = await super().get(path, *args, **options)
        notebook, invalid = model["content"], "message" in model
        if model["type"] == "notebook" and notebook and not invalid:
            if explorers(notebook):
                show_still_pictures(notebook, await self._live_widgets(model["path"]))
            with suppress(OSError):  # nothing may stand in the way of opening
                folder = Path(self.root_dir, model["path"]).parent
                await asyncio.to_thread(recount_progress, notebook, folder)
        return model

    async def save(self, model: dict[str, Any], path: str = "") -> dict[str, Any]:
        if model.get("type") == "notebook":  # note the passes that this save may wipe out
            file = Path(self._get_os_path(path))
            with suppress(Unreadable, OSError):  # nothing may stand in the way of saving
                saved = read_file(file)
                ticks.remember(file.parent, saved, ticks.saved(saved))
        return await super().save(model, path)

    async def _live_widgets(self, path: str) -> set[str]:
        """The ids of the widgets in the kernel of the notebook at `path`, if it has one."""
        server: Any = self.parent
        try:
            session = await server.session_manager.get_session(path=path)
        except HTTPError:
            return set()
        client = server.kernel_manager.get_kernel(session["kernel"]["id"]).client()
        client.session.session = uuid4().hex  # else the reply may go to another client
        try:
            reply = await client.comm_info(reply=True, timeout=_TIMEOUT)
            return set(reply["content"]["comms"])
        except TimeoutError:
            return set()
        finally:
            client.stop_channels()


class ProgressHandler(JupyterHandler):
    """The table of progress, unless the page already has this version of it."""

    @authenticated
    async def get(self) -> None:
        folder = Path(self.contents_manager.root_dir)
        if self.get_argument("version", "") == version(folder):
            self.set_status(204)
        else:
            self.write((await asyncio.to_thread(progress, folder))._repr_html_())


class PageSocket(SubscribeWebsocket):
    """The socket that each JupyterLab page keeps open. It tells whether any page is open."""

    connected: ClassVar[set["PageSocket"]] = set()

    def open(self) -> None:  # type: ignore[override]
        super().open()
        self.connected.add(self)

    def on_close(self) -> None:
        super().on_close()
        self.connected.discard(self)


class TabsHandler(JupyterHandler):
    """The files that are open in a page, whether or not they have a kernel."""

    @authenticated
    def get(self) -> None:
        folder = Path(self.contents_manager.root_dir)
        self.write({"paths": tabs.last_open(folder) if PageSocket.connected else []})


def extend(server: ServerApp) -> None:
    """Add the handlers above. They come before Jupyter's own."""
    routes = {
        "mlnotes/progress": ProgressHandler,
        "mlnotes/tabs": TabsHandler,
        "api/events/subscribe": PageSocket,
    }
    handlers = [(url_path_join(server.base_url, url), kind) for url, kind in routes.items()]
    server.web_app.add_handlers(".*$", handlers)
