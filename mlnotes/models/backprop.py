"""A stack of layers: run it forwards, pass the slopes back through it, and step downhill."""

from collections.abc import Callable
from inspect import unwrap
from typing import Any

import numpy as np

from mlnotes.arrays import Array, Vector
from mlnotes.models import layers

BACKWARD: dict[Callable[..., Array], Callable[..., Any]] = {
    layers.dense: layers.dense_backward,
    layers.relu: layers.relu_backward,
    layers.tanh: layers.tanh_backward,
    layers.pad: layers.pad_backward,
    layers.convolve: layers.convolve_backward,
    layers.max_pool: layers.max_pool_backward,
    layers.flatten: layers.flatten_backward,
}


class Layer:
    """A forward step with its parameters, as in `Layer(dense, W, b)` or `Layer(relu)`."""

    def __init__(self, step: Callable[..., Array], *parameters: Array) -> None:
        self.step, self.parameters = step, parameters

    def forward(self, X: Array) -> Array:
        """The layer's output. A network checks its input once, so `unwrap` skips the guard."""
        return unwrap(self.step)(X, *self.parameters)

    def backward(self, X: Array, grad: Array) -> tuple[Array, ...]:
        """The slopes along the input X and along each parameter."""
        slopes = unwrap(BACKWARD[self.step])(X, *self.parameters, grad)
        return slopes if self.parameters else (slopes,)

    def __repr__(self) -> str:
        return f"{self.step.__name__}{self.parameters[0].shape if self.parameters else ''}"


def initial_parameters(shape: tuple[int, ...], rng: np.random.Generator) -> tuple[Array, Vector]:
    """Random weights of this shape, smaller the wider the layer, and zero biases."""
    inputs, outputs = np.prod(shape[:-1]), shape[-1]
    return rng.normal(0, np.sqrt(2 / (inputs + outputs)), shape), np.zeros(outputs)


def forward(stack: list[Layer], X: Array) -> list[Array]:
    """X and then each layer's output. The last is the scores, one column a class."""
    values = [X]
    for layer in stack:
        values.append(layer.forward(values[-1]))
    return values


def backpropagate(stack: list[Layer], X: Array, y: Vector) -> tuple[float, list[Array]]:
    """The cross-entropy, and its slope along each parameter from the first layer to the last."""
    *inputs, scores = forward(stack, X)
    grad = layers.cross_entropy_backward(scores, y)
    gradients: list[Array] = []
    for layer, its_input in zip(stack[::-1], inputs[::-1]):
        grad, *slopes = layer.backward(its_input, grad)
        gradients = slopes + gradients
    return layers.cross_entropy(scores, y), gradients


class Adam:
    """Descent along the recent mean slope, in units of each slope's recent size."""

    def __init__(self, parameters: list[Array], rate: float) -> None:
        self.parameters, self.rate, self.steps = parameters, rate, 0
        self.means = [np.zeros_like(parameter) for parameter in parameters]
        self.squares = [np.zeros_like(parameter) for parameter in parameters]

    def step(self, gradients: list[Array]) -> None:
        """Move every parameter, in place."""
        self.steps += 1
        warm_up = (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)  # both means start at 0
        for parameter, slope, mean, square in zip(
            self.parameters, gradients, self.means, self.squares
        ):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            parameter -= self.rate * warm_up * mean / (np.sqrt(square) + 1e-8)
