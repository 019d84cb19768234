"""A checkers player that learns by playing itself (Mitchell, Machine Learning, 1997, chapter 1).

The learning is in `evaluation`, the small functions that lesson 23 asks for, and in `training`,
which joins them in a loop. `rules` knows the legal moves, and `games` plays and records games.
"""
