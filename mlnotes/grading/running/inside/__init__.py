"""What runs outside the grader: the fork server, and the children that run a learner's code."""
