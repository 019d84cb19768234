"""A matplotlib backend with no screen. As in Jupyter, `show` displays and closes the figures."""

import base64
import io

from IPython import get_ipython
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas
from matplotlib.figure import Figure

__all__ = ["FigureCanvas", "show"]


def png(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100, bbox_inches="tight")
    return base64.b64encode(file.getvalue()).decode()


def show(*_: object, **__: object) -> None:
    shell = get_ipython()
    try:
        if getattr(shell, "displays", None) is not None:
            for number in pyplot.get_fignums():
                shell.show_figure(pyplot.figure(number))
    finally:
        pyplot.close("all")
