"""Run a lesson's source, and make its saved outputs small."""

import base64
import io
from pathlib import Path

import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode
from PIL import Image

from mlnotes.course.reopening import WIDGET


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run All, as JupyterLab would, in a kernel of this same Python."""
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if zmq.has("curve"):
        kernel.transport_encryption = "auto"  # else the kernel warns
    client = NotebookClient(
        notebook, kernel, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.execute(cwd=str(folder), cleanup_kc=True)


def lighten(notebook: NotebookNode) -> None:
    """Drop the live widgets, which leaves their still pictures, and shrink every picture."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            data.pop(WIDGET, None)
            if "image/png" in data:
                width = output.metadata.get("image/png", {}).get("width")
                data["image/png"] = lighter(data["image/png"], width)


def lighter(png: str, width: int | None) -> str:
    """The picture at the size at which it is shown, in a palette of few colours."""
    image = Image.open(io.BytesIO(base64.b64decode(png)))
    if image.mode == "P":
        return png
    picture = image.convert("RGB")
    picture.thumbnail((width or picture.width, picture.height), Image.Resampling.BOX)
    file = io.BytesIO()
    # MAXCOVERAGE keeps rare colours and pale ones. The rounds of k-means stop greys being tinted.
    palette = picture.quantize(200, Image.Quantize.MAXCOVERAGE, kmeans=200)
    palette.save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode("ascii")
