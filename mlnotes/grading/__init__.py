"""A class from zip to grades: collect, run in isolation, record in nbgrader, publish, export.

Four words are used throughout:

    lesson    an nbgrader assignment, which is a folder in source/, such as "exam"
    key       one notebook of a lesson, such as "exam/part1"
    account   what the gradebook and the course's folders file a student under
    batch     the zip or folder that one run of `mlnotes grade` is given
"""

CONFIG = "nbgrader_config.py"  # a folder that has this file is a course
