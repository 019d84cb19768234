"""A checkers player that learns by playing itself (Mitchell, Machine Learning, 1997, chapter 1).

`rules` knows the legal moves, `evaluation` the small functions that lesson 23 asks for,
`games` how to play and record games, and `training` how to improve by self-play.
"""
