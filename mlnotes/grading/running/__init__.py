"""Run notebooks, each in a fresh process, and record the tests that they pass.

The modules here run in the grader, which never runs a learner's code. Those in `inside` run in
the processes that do. docs/sandbox.md has the whole picture.
"""
