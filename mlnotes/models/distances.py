"""A second address for `squared_distances`, which learners' copies of lesson 22 import."""

from mlnotes.models.neighbors import squared_distances as squared_distances
