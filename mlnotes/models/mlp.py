"""The multilayer perceptron: a network of dense layers."""

import numpy as np

from mlnotes.arrays import Matrix
from mlnotes.models.backprop import Layer
from mlnotes.models.network import Network, dense_stack
from mlnotes.scaling import standardize


class MLPClassifier(Network):
    """Dense layers with an activation between them. It standardises each column itself.

    The settings and results are those of `Network`. Its steps and its penalty are larger than
    scikit-learn's, so that it converges within `max_iter` and does not overfit by doing so.
    Lower `alpha` for a more intricate boundary.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | tuple[int, ...] = (100,),
        activation: str = "relu",
        alpha: float = 1.0,
        batch_size: int = 200,
        learning_rate_init: float = 0.005,
        max_iter: int = 200,
        tol: float = 0.003,
        n_iter_no_change: int = 10,
        seed: int | None = 0,
    ) -> None:
        self.hidden_layer_sizes, self.activation = hidden_layer_sizes, activation
        self.alpha, self.batch_size, self.learning_rate_init = alpha, batch_size, learning_rate_init
        self.max_iter, self.tol, self.n_iter_no_change = max_iter, tol, n_iter_no_change
        self.seed = seed

    def _build(self, X: Matrix, rng: np.random.Generator) -> list[Layer]:
        _, self.mean_, self.scale_ = standardize(X)
        sizes = [X.shape[1], *np.ravel(self.hidden_layer_sizes), len(self.classes_)]
        return dense_stack(sizes, self.activation, rng)

    def _inputs(self, X: Matrix) -> Matrix:
        return (X - self.mean_) / self.scale_
