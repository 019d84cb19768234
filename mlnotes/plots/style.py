"""The look of every figure. A colour means the same thing in each lesson."""

import io
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette with Paul Tol's red, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#CC3311"
PINK, SKY, YELLOW, INK, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#222222", "#8A8A8A"

DATA = BLUE  # training examples, and error on them
HELD_OUT = ORANGE  # validation or test examples, and error on them
MODEL = RED  # the model being fitted: its line, its parameters, its path
BEST = GREEN  # the optimum, the truth, the expected answer
ERROR = PINK  # residuals and misclassified examples
BASELINE = GREY  # what there is to beat
CLASSES = [BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, INK]  # classes, clusters, series
MARKERS = "os^Dv<>P"  # one for each class, so that colour is never the only cue
COST = LinearSegmentedColormap.from_list("cost", ["#FBFAF3", "#CFE5EE", "#86B4D2", "#4A72A6"])
TWO_CLASSES = LinearSegmentedColormap.from_list("two classes", ["#A8CDE5", "#FFFFFF", "#F7D793"])

DPI = 100  # a figure 9 inches wide, which suits a laptop, is shown 900 pixels wide

STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.prop_cycle": cycler(color=CLASSES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.facecolor": "white",
    "font.size": 10,
    "grid.color": "#E4E4E4",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}
mpl.rcParams.update(STYLE)


class Picture(Figure):
    """A figure that a notebook shows, sharply, when it is the last value of a cell."""

    def __init__(self, width: float = 6.4, height: float = 3.8) -> None:
        super().__init__(figsize=(width, height), dpi=DPI, layout="constrained")
        FigureCanvasAgg(self)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=1.5 * DPI, pil_kwargs={"compress_level": 3})
        shown = {"width": round(self.get_figwidth() * DPI), "alt": self.description()}
        return {"image/png": file.getvalue(), "text/plain": repr(self)}, {"image/png": shown}

    def description(self) -> str:
        """The first few titles, as the text that stands for the picture."""
        titles = [self.get_suptitle(), *(a.get_title("left") or a.get_title() for a in self.axes)]
        return "; ".join([title for title in titles if title][:4])

    def __repr__(self) -> str:
        return f"<Figure: {self.description()}>"


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Picture, Any]:
    """A picture and its axes. `size` is in inches; the options are those of `Figure.subplots`."""
    figure = Picture(*(size or (6.4 if columns == 1 else 9.0, 3.8 if rows == 1 else 2.9 * rows)))
    return figure, figure.subplots(rows, columns, **options)


def with_minus(text: str) -> str:
    """The text with a true minus sign for each hyphen, as the ticks on the axes have."""
    return text.replace("-", "−")
