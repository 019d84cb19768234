"""The controls of an explorer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets


@dataclass(frozen=True)
class Control:
    """One setting of an explorer."""

    view: widgets.Widget  # what is shown, such as a slider with a play button beside it
    holder: widgets.Widget  # the widget in the view whose `value` is the setting
    values: list[Any]  # all the values that it can take


def _appearance(label: str, width: str = "340px") -> dict[str, Any]:
    """The arguments that give any widget its label, width and margins."""
    layout = widgets.Layout(width=width, max_width="100%", margin="2px 10px 2px 8px")
    return {"description": label, "style": {"description_width": "initial"}, "layout": layout}


def slider(
    label: str, values: Iterable[Any], start: Any, show: Callable[[Any], str] = "{:g}".format
) -> Control:
    """A slider over these numbers, which need not be evenly spaced. It starts nearest `start`."""
    stops = [value.item() if hasattr(value, "item") else value for value in values]
    widget = widgets.SelectionSlider(
        options=[(show(value), value) for value in stops],
        value=min(stops, key=lambda value: abs(value - start)),
        **_appearance(label),
    )
    return Control(widget, widget, stops)


def player(label: str, first: int, last: int, start: int, interval: int = 80) -> Control:
    """A slider over whole numbers, with a play button that steps every `interval` ms."""
    widget = widgets.IntSlider(value=start, min=first, max=last, **_appearance(label))
    play = widgets.Play(value=start, min=first, max=last, interval=interval, show_repeat=False)
    widgets.jslink((play, "value"), (widget, "value"))
    view = widgets.Box([play, widget], layout=widgets.Layout(flex_flow="row wrap"))
    return Control(view, widget, list(range(first, last + 1)))


def choice(label: str, options: Iterable[str], start: str | None = None) -> Control:
    """One of several named options."""
    names = list(options)
    widget = widgets.Dropdown(options=names, value=start or names[0], **_appearance(label, "auto"))
    return Control(widget, widget, names)


def switch(label: str, start: bool = False) -> Control:
    """On or off."""
    widget = widgets.Checkbox(value=start, indent=False, **_appearance(label, "auto"))
    return Control(widget, widget, [False, True])
