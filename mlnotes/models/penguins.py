"""Lesson 24: one of many sound answers to the closing challenge."""

from mlnotes.arrays import Matrix, Vector, expects, labels
from mlnotes.models.logistic import LogisticRegression
from mlnotes.scaling import apply_scaling, standardize


@expects(X="m n", y=("m", labels), X_new="p n")
def name_the_penguins(X: Matrix, y: Vector, X_new: Matrix) -> Vector:
    """A species for each new penguin, by logistic regression on standardised columns."""
    X_scaled, mu, sigma = standardize(X)
    model = LogisticRegression().fit(X_scaled, y)
    return model.predict(apply_scaling(X_new, mu, sigma))
