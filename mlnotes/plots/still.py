"""What a live explorer has in common with its still picture. It loads no plotting library."""

LEGIBLE = 0.8  # shrunk to less than this, a figure's labels are under 10 pixels high
WAKE = "This is a still picture. To wake its controls, choose Run > Run All Cells."
