"""What runs outside the grader: the warm process, and the children that run a learner's code."""
