"""The course's database, and what it says about each file that was handed in."""
