"""Quick frames of a figure, by redrawing only what moves. matplotlib calls this blitting."""

from typing import Any

from matplotlib.artist import Artist
from PIL import Image

from mlnotes.plots.style import Picture


class Animation:
    """Draws a figure's fixed parts once, and its animated artists over them for each frame."""

    def __init__(self, figure: Picture) -> None:
        self.figure = figure
        self.canvas: Any = figure.canvas
        self.background: Any = None
        self.limits: list[Any] = []

    def moving(self) -> list[Artist]:
        """The visible animated artists, in the order in which they are drawn."""
        artists = [artist for axes in self.figure.axes for artist in axes.get_children()]
        shown = [artist for artist in artists if artist.get_animated() and artist.get_visible()]
        return sorted(shown, key=Artist.get_zorder)

    def frame(self) -> Image.Image:
        """The figure as it stands."""
        moving = self.moving()
        limits = [(axes.get_xlim(), axes.get_ylim()) for axes in self.figure.axes]
        if limits != self.limits:  # new limits move the ticks, which are in the background
            self.limits = limits
            self.draw_background(moving)
        self.canvas.restore_region(self.background)
        for artist in moving:
            if hasattr(artist, "do_3d_projection"):
                artist.do_3d_projection()
            self.figure.draw_artist(artist)
        pixels = self.canvas.buffer_rgba()
        return Image.frombuffer("RGBX", self.canvas.get_width_height(), pixels, "raw", "RGBX", 0, 1)

    def draw_background(self, moving: list[Artist]) -> None:
        """Draw all but the moving artists, and keep the pixels."""
        if engine := self.figure.get_layout_engine():  # lay out once, so that nothing jumps
            engine.execute(self.figure)
            self.figure.set_layout_engine("none")
        for artist in moving:
            artist.set_visible(False)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)
        for artist in moving:
            artist.set_visible(True)


def animate(*artists: Artist) -> None:
    """Mark artists as moving. Make the legend first: it would not draw an animated artist's key."""
    for artist in artists:
        artist.set_animated(True)
