"""A matplotlib backend with no screen. As in Jupyter, `show` displays and closes the figures."""

import io

from IPython import get_ipython
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

__all__ = ["FigureCanvas", "show"]


def show(*_: object, **__: object) -> None:
    shell = get_ipython()
    try:
        if getattr(shell, "displays", None) is not None:
            for number in pyplot.get_fignums():
                png = io.BytesIO()
                pyplot.figure(number).savefig(png, format="png", dpi=100, bbox_inches="tight")
                shell.publish({"image/png": png.getvalue()})
    finally:
        pyplot.close("all")
