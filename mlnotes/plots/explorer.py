"""The one mechanism behind every live explorer."""

import html
import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import ipywidgets as widgets

from mlnotes.plots.animation import Animation
from mlnotes.plots.controls import Control
from mlnotes.plots.still import LEGIBLE, WAKE
from mlnotes.plots.style import Picture

Update: TypeAlias = Callable[..., str]  # takes each control's value by name; returns the caption
Scene: TypeAlias = Callable[[Picture], Update]

# An explorer's style sheet, and two notes that it keeps hidden until they apply: that the picture
# is wider than the window, and that no kernel is running. In a narrow window it also puts each
# label above its slider.
_NOTES = """<style>
.mlnotes-explorer {{container-type: inline-size}}
.mlnotes-explorer .widget-inline-hbox .widget-readout {{flex: none; max-width: none}}
@container (width < 350px) {{
  .mlnotes-explorer .widget-slider {{flex-wrap: wrap; height: auto}}
  .mlnotes-explorer .widget-slider .widget-label {{flex: 100%; text-align: left}}
  .mlnotes-explorer .widget-slider .slider-container {{flex: 1 1 0}}
}}
.mlnotes-asleep, .mlnotes-wider-{min_width} {{display: none; font-style: italic; line-height: 1.5}}
.jupyter-widgets-disconnected .mlnotes-asleep {{display: block}}
.mlnotes-explorer::before, .mlnotes-explorer .jupyter-widgets-disconnected::before {{display: none}}
.jupyter-widgets-disconnected.mlnotes-explorer > :first-child {{opacity: 0.4}}
@container (width < {min_width}px) {{.mlnotes-wider-{min_width} {{display: block}}}}
</style>
<div class="mlnotes-wider-{min_width}">Scroll the picture sideways to see the rest.</div>
<div class="mlnotes-asleep">{wake}</div>"""


class Explorer:
    """Controls above a picture that follows them, and a caption below.

    `scene(figure)` draws what never moves, makes the rest with `animated=True`, and returns the
    function that moves them. `using` lists the `yours.NAME` functions that it runs on.

    While the kernel is drawing a frame, ipywidgets drops every change to a control but the latest.
    So a fast drag skips frames, and the picture never falls behind.
    """

    def __init__(
        self,
        scene: Scene,
        size: tuple[float, float] = (9.0, 3.6),
        using: Sequence[Callable[..., Any]] = (),
        **controls: Control,
    ) -> None:
        self.scene, self.size, self.using, self.controls = scene, size, using, controls
        self.animation = Animation(Picture(*size))
        self.update = scene(self.animation.figure)
        width, height = self.animation.canvas.get_width_height()
        self.image = widgets.Image(format="jpeg", width=width, height=height)
        min_width = round(LEGIBLE * width)
        self.image.layout = widgets.Layout(
            min_width=f"{min_width}px", max_width="100%", height="auto"
        )
        self.image.add_class("mlnotes-frame")
        self.caption, self.readout = "", widgets.HTML()
        self.redraw()
        views = [control.view for control in controls.values()]
        row = widgets.Box(views, layout=widgets.Layout(flex_flow="row wrap"))
        frame = widgets.Box([self.image], layout=widgets.Layout(display="block", overflow="auto"))
        notes = widgets.HTML(
            _NOTES.format(min_width=min_width, wake=WAKE), layout={"min_height": "0"}
        )
        self.widget = widgets.VBox([row, frame, notes, self.readout]).add_class("mlnotes-explorer")
        for control in controls.values():
            control.holder.observe(self.on_change, "value")

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.holder.value for name, control in self.controls.items()}

    def redraw(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # a caption reports divergence and the like
            self.caption = self.update(**self.values)
            file = io.BytesIO()
            frame = self.animation.frame()
            frame.save(file, "jpeg", quality=92, subsampling=0)  # far quicker than PNG
        self.image.value = file.getvalue()
        self.show_caption(self.caption)

    def on_change(self, _: object) -> None:
        try:
            self.redraw()
        except Exception as error:  # JupyterLab would hide it, and the picture would just freeze
            self.show_caption(f"This setting could not be drawn. {type(error).__name__}: {error}")
            raise

    def show_caption(self, caption: str) -> None:
        self.readout.value = (
            f'<div style="line-height: 1.5; min-height: 3em">{html.escape(caption)}<br>'
            f'<span style="opacity: 0.7">{html.escape(self.credit())}</span></div>'
        )

    def credit(self) -> str:
        """A sentence on which functions the explorer calls: the learner's, or the course's."""
        if not self.using:
            return ""
        *others, last = (repr(f) if hasattr(f, "is_yours") else f.__name__ for f in self.using)
        passed = all(getattr(function, "is_yours", True) for function in self.using)
        advice = "" if passed else " Once yours passes its check, run this cell again to use it."
        return f"Running on {', '.join(others) + ' and ' if others else ''}{last}.{advice}"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widgets, and a still picture for viewers that cannot run them."""
        file, still = io.BytesIO(), self.animation.frame().convert("RGB")
        still.save(file, "png", compress_level=3)
        text = f"<Explorer: {self.caption} {self.credit()}".rstrip() + ">"
        data = self.widget._repr_mimebundle_(**options) | {"text/plain": text}
        shown = {"width": still.width, "alt": self.caption}
        return data | {"image/png": file.getvalue()}, {"image/png": shown}
