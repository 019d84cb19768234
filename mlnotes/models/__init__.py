"""The models of the course, on numpy alone: `Model().fit(X, y).predict(X)`."""

from mlnotes.models.base import ConvergenceWarning as ConvergenceWarning
from mlnotes.models.base import NotFittedError as NotFittedError

__all__: list[str] = [  # the models only
]
