"""nbgrader's web pages for marking by hand, fitted to a course that mlnotes grades."""
