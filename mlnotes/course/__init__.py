"""Lessons as files: find, build, copy for a learner, and rebuild around their answers."""
