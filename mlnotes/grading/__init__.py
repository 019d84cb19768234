"""A class from zip to grades: collect, run in isolation, record in nbgrader, export."""
