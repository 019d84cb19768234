"""What a live explorer shares with its saved picture, kept apart so as not to load matplotlib."""

LEGIBLE = 0.8  # the smallest scale for a figure: below it, labels are under 10 pixels high
WAKE = "This is a still picture. To wake its controls, choose Run > Run All Cells."
