"""Lesson 20: dense layers, the ReLU and the cross-entropy, forwards and backwards."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Exercise, Extreme, Mistake, Quiz, edited
from mlnotes.exercises.inputs import floats, nonzero
from mlnotes.losses import softmax
from mlnotes.models.mlp import (
    cross_entropy,
    dense,
    dense_backward,
    network_gradients,
    relu,
    relu_backward,
)

SHAPES = [(4, 2, 3), (5, 3, 2), (3, 4, 5), (7, 5, 4)]  # examples, inputs and units: all different


def table(rng: Generator, rows: int, columns: int) -> Matrix:
    return nonzero(rng, rows * columns).reshape(rows, columns)


def layers(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[1, 2]]), "W": floats([[2, -3, 1], [1, 1, -1]]), "b": floats([-1, 0, 3])}
    for m, n, k in SHAPES:
        yield {"X": table(rng, m, n), "W": table(rng, n, k), "b": nonzero(rng, k)}


DENSE = Exercise(
    dense,
    cases=layers,
    hints=(
        "Each output is a row of X times a column of W, plus that column's bias.",
        "Z = XW + b. (m, n) by (n, k) gives (m, k), and broadcasting adds b to every row.",
        "return ___ @ ___ + ___",
    ),
    mistakes=[
        Mistake(
            "bias_subtracted", "Add the biases: they are subtracted.", lambda X, W, b: X @ W - b
        ),
        Mistake(
            "bias_in_weights",
            "Each bias is added to the weights, and so multiplied by the inputs. Add it after the "
            "product.",
            lambda X, W, b: X @ (W + b),
        ),
        Mistake(
            "bias_for_each_input",
            "Each bias is added once for every input. Add it once, after the sum.",
            lambda X, W, b: X @ W + len(W) * b,
        ),
        Mistake(
            "activated",
            "The negative outputs have become 0. A dense layer keeps them: the ReLU is a step of "
            "its own.",
            lambda X, W, b: relu(X @ W + b),
        ),
    ],
    also_right=lambda X, W, b: [[row @ w + bias for w, bias in zip(W.T, b)] for row in X],
)


def gates(rng: Generator) -> Iterator[Case]:
    yield {"Z": floats([[3, -1, 2]]), "grad": floats([[-4, 5, 6]])}
    yield {"Z": floats([[0, 0.5], [-0.5, 0], [4, -2]]), "grad": table(rng, 3, 2)}
    for m, _, k in SHAPES:
        yield {"Z": table(rng, m, k), "grad": table(rng, m, k)}


RELU = Exercise(
    relu,
    cases=gates,
    hints=(
        "Each entry becomes the larger of two numbers: itself, and zero.",
        "relu(z) = max(z, 0), entry by entry. A single 0 is broadcast against all of the (m, k).",
        "return np.___(___, ___)",
    ),
    mistakes=[
        Mistake(
            "column_maximum",
            "This is the largest entry of each column: np.max takes its second argument as an "
            "axis. np.maximum compares entry by entry.",
            lambda Z: Z.max(axis=0),
        ),
        Mistake(
            "one_maximum",
            "This is the one largest entry. Compare each entry with 0, using np.maximum.",
            lambda Z: Z.max(),
        ),
        Mistake(
            "keeps_negatives",
            "The negative entries are kept and the positive ones lost. Do the opposite.",
            lambda Z: np.minimum(Z, 0),
        ),
        Mistake("absolute", "A negative entry becomes 0, not its absolute value.", np.abs),
        Mistake(
            "on_or_off",
            "This says only whether each entry is positive. A positive entry keeps its value.",
            lambda Z: 1.0 * (Z > 0),
        ),
    ],
    also_right=lambda Z: np.where(Z < 0, 0, Z),
)


def scored(rng: Generator) -> Iterator[Case]:
    yield {"scores": floats([[1, 2], [1, 2]]), "y": np.array([0, 1])}
    for m, k in [(5, 3), (3, 2), (7, 4), (2, 5)]:  # the last has classes that no example has
        yield {"scores": table(rng, m, k), "y": rng.permutation(np.arange(m) % k)}


CROSS_ENTROPY = Exercise(
    cross_entropy,
    cases=scored,
    hints=(
        "Three steps: the softmax, then each row's probability at its true class, then the mean "
        "of minus their logarithms.",
        "J = −mean(log P[i, y[i]]). P = softmax(scores) is (m, k), and those entries are (m,).",
        """
        P = softmax(___)
        picked = P[np.arange(___), ___]
        return -np.mean(___)
        """,
    ),
    mistakes=[
        Mistake(
            "whole_columns",
            "Every row is read at every example's label, as P[:, y] does. Pair each row with its "
            "own label: index with the row numbers too.",
            lambda scores, y: -np.log(softmax(scores)[:, y]).mean(),
        ),
        Mistake(
            "whole_rows",
            "The labels pick whole rows, as P[y] does. A label is a column number: index with "
            "the row numbers first, and then y.",
            lambda scores, y: -np.log(softmax(scores)[y]).mean(),
        ),
        Mistake(
            "every_class",
            "Every class's probability is counted. From each row take only the true class's.",
            lambda scores, y: -np.log(softmax(scores)).mean(),
        ),
        Mistake(
            "no_softmax",
            "This takes the logarithm of the scores, which may be negative. Turn them into "
            "probabilities first, with softmax.",
            lambda scores, y: -np.log(scores[range(len(y)), y]).mean(),
        ),
        Mistake(
            "favorite_class",
            "This uses each row's largest probability. Use that of the true class, y.",
            lambda scores, y: -np.log(softmax(scores).max(axis=1)).mean(),
        ),
        Mistake(
            "log_of_mean",
            "The probabilities are averaged before the logarithm. Take each one's logarithm first.",
            lambda scores, y: -np.log(softmax(scores)[range(len(y)), y].mean()),
        ),
        Mistake(
            "no_logarithm",
            "These are the probabilities themselves. Take the logarithm of each.",
            lambda scores, y: -softmax(scores)[range(len(y)), y].mean(),
        ),
    ],
    extremes=[
        Extreme(
            {"scores": floats([[1000, 0]]), "y": np.array([1])},
            "with scores far apart, a probability rounds to 0 and its logarithm is infinite. "
            "Libraries work out log Σeˢ − s instead, after subtracting the row's largest score.",
        )
    ],
    also_right=lambda scores, y: np.mean(
        [np.log(sum(np.exp(s))) - s[c] for s, c in zip(scores, y)]
    ),
)

RELU_BACKWARD = Exercise(
    relu_backward,
    cases=gates,
    hints=(
        "Keep each slope where Z is positive, and put 0 elsewhere.",
        "dZ = grad × rate, entry by entry, where the rate is 1 for z > 0 and otherwise 0.",
        "return ___ * (___ > ___)",
    ),
    mistakes=[
        Mistake(
            "gate_on_slope",
            "The negative slopes are dropped. It is the sign of Z that opens the gate, and a "
            "negative slope passes through an open one.",
            lambda Z, grad: relu(grad),
        ),
        Mistake(
            "roles_swapped",
            "Z and grad have changed places. Z opens the gate, and grad is what passes through.",
            lambda Z, grad: relu_backward(grad, Z),
        ),
        Mistake(
            "times_output",
            "Each slope is multiplied by the ReLU's output. An open gate has the rate 1, however "
            "large z is.",
            lambda Z, grad: grad * relu(Z),
        ),
        Mistake(
            "open_at_zero",
            "A slope passes where z is exactly 0. There the gate is shut.",
            lambda Z, grad: grad * (Z >= 0),
        ),
    ],
    also_right=lambda Z, grad: np.where(Z <= 0, 0, grad),
)


def layers_with_slopes(rng: Generator) -> Iterator[Case]:
    first, *others = layers(rng)
    yield first | {"grad": floats([[1, -1, 2]])}
    for case in others:
        yield case | {"grad": table(rng, len(case["X"]), len(case["b"]))}


AVERAGED = "grad has been divided by m already, by the cost. Here the examples' slopes just add."

DENSE_BACKWARD = Exercise(
    dense_backward,
    results=("dX", "dW", "db"),
    cases=layers_with_slopes,
    hints=(
        "Let the shapes guide you: each result has the shape of the thing that it is the slope of.",
        "dX = G Wᵀ is (m, n). dW = Xᵀ G is (n, k). db adds up the rows of G, and is (k,).",
        """
        dX = ___ @ ___.T
        dW = ___.T @ ___
        db = grad.sum(axis=___)
        return dX, dW, db
        """,
    ),
    mistakes=[
        Mistake(
            "weights_averaged",
            f"dW is a mean over the examples. {AVERAGED}",
            lambda X, W, b, grad: (..., X.T @ grad / len(X), ...),
        ),
        Mistake(
            "biases_averaged",
            f"db is a mean over the examples. {AVERAGED}",
            lambda X, W, b, grad: (..., ..., grad.mean(axis=0)),
        ),
        Mistake(
            "biases_along_rows",
            "db adds along each row. A bias belongs to a unit, so add down each column: axis=0.",
            lambda X, W, b, grad: (..., ..., grad.sum(axis=1)),
        ),
    ],
    also_right=lambda X, W, b, grad: (
        np.einsum("mk,nk->mn", grad, W),
        sum(map(np.outer, X, grad)),
        sum(grad),
    ),
)


def networks(rng: Generator) -> Iterator[Case]:
    """The biases have a third decimal, so that no z lies within rounding of the ReLU's bend."""
    first = next(layers(rng))
    yield {
        "X": first["X"],
        "y": np.array([0]),
        "W1": first["W"],
        "b1": first["b"],
        "W2": floats([[1, -1], [2, 1], [-1, 2]]),
        "b2": floats([0, 1]),
    }
    for m, n, width, k in [(5, 2, 4, 3), (4, 3, 5, 2), (7, 5, 3, 4)]:
        yield {
            "X": table(rng, m, n),
            "y": rng.permutation(np.arange(m) % k),
            "W1": table(rng, n, width),
            "b1": nonzero(rng, width) + 0.005,
            "W2": table(rng, width, k) / 10,
            "b2": nonzero(rng, k),
        }


def by_each_example(X: Matrix, y: Vector, W1: Matrix, b1: Vector, W2: Matrix, b2: Vector) -> tuple:
    """A right answer with no backward functions: the mean of each example's own slopes."""
    slopes = []
    for x, label in zip(X, y):
        a = np.clip(x @ W1 + b1, 0, None)
        ds = softmax(a @ W2 + b2) - np.eye(len(b2))[label]
        dz = np.sign(a) * (W2 @ ds)
        slopes.append((np.outer(x, dz), dz, np.outer(a, ds), ds))
    return tuple(np.mean(part, axis=0) for part in zip(*slopes))


NETWORK_GRADIENTS = Exercise(
    network_gradients,
    results=("dW1", "db1", "dW2", "db2"),
    cases=networks,
    hints=(
        "Go forwards and keep Z, A and S. Then give each backward function the arguments that its "
        "forward twin had, and the slopes from the step after it.",
        "X (m, n) → Z (m, width) → A (m, width) → S (m, k). Then dS → dA → dZ, each in the shape "
        "of its twin. Each dense_backward also gives that layer's dW and db.",
        """
        Z = dense(X, W1, b1)
        A = ___
        S = ___
        dS = cross_entropy_backward(S, y)
        dA, dW2, db2 = dense_backward(___, ___, ___, ___)
        dZ = relu_backward(___, ___)
        dX, dW1, db1 = dense_backward(___, ___, ___, ___)
        return dW1, db1, dW2, db2
        """,
    ),
    mistakes=[
        Mistake(
            "gate_skipped",
            "The slopes skip the ReLU's gate on their way back. The first layer needs dZ, not dA.",
            edited(network_gradients, {"relu_backward(Z, dA)": "dA"}),
        ),
        Mistake(
            "relu_on_slopes",
            "On the way back the negative slopes become 0. Use relu_backward there, not relu.",
            edited(network_gradients, {"relu_backward(Z, dA)": "relu(dA)"}),
        ),
        Mistake(
            "gate_reversed",
            "relu_backward has its arguments the wrong way round: Z first, then the slopes.",
            edited(network_gradients, {"(Z, dA)": "(dA, Z)"}),
        ),
        Mistake(
            "wrong_input_kept",
            "dW2 is worked out from Z. What went into the second layer was A, after the ReLU.",
            edited(network_gradients, {"dense_backward(A,": "dense_backward(Z,"}),
        ),
        Mistake(
            "softmax_twice",
            "cross_entropy_backward takes the softmax itself. Give it the scores.",
            edited(network_gradients, {"(S, y)": "(softmax(S), y)"}),
        ),
        Mistake(
            "scores_bent",
            "The scores have been through a ReLU. Only the hidden layer has one.",
            edited(network_gradients, {"(S, y)": "(relu(S), y)"}),
        ),
        Mistake(
            "bend_skipped",
            "The scores are worked out from Z. The second layer reads A, after the ReLU.",
            edited(network_gradients, {"dense(A,": "dense(Z,"}),
        ),
    ],
    also_right=by_each_example,
)

STACKED_LAYERS = Quiz(
    "stacked_layers",
    right="c",
    options={
        "a": "Pieces need corners, and nothing here makes one. A weighted sum of 50 straight "
        "lines is a straight line.",
        "b": "Weights are multiplied by weights, but no input is ever multiplied by an input.",
        "c": "(XW₁)W₂ is X(W₁W₂), and the biases merge too. The two layers are one in disguise.",
        "d": "The second layer draws no line of its own. It only mixes the first one's outputs.",
    },
    hints=["Put z = 2x + 1 into s = 3z − 4, and simplify. What shape is s against x?"],
)

ZERO_WEIGHTS = Quiz(
    "zero_weights",
    right="d",
    options={
        "a": "That held for costs with one bowl. Here, work out dW2 when A is 0, and dA when W2 "
        "is 0.",
        "b": "The weights' slopes are not small but exactly 0, and the next step finds them 0 too.",
        "c": "The first layer's slopes come back through W2, and are multiplied by its zeros.",
        "d": "A is 0, so dW2 is 0. W2 is 0, so no slope reaches the first layer. Only b2 moves, "
        "and it learns how common each class is.",
    },
    hints=["A weight's slope is its input times the slope at its other end. Which of those are 0?"],
)

STUCK_NETWORK = Quiz(
    "stuck_network",
    right="b",
    options={
        "a": "Overfitting shows as a low training cost. This one is high, and a penalty would "
        "tend to raise it.",
        "b": "It may be in a false valley, or too narrow. A new start can cure the first, and more "
        "units help with both.",
        "c": "The check says that the two agree. Nudging would take the same path, slowly.",
        "d": "That is so for a convex cost. A network can come to rest far above its best, as "
        "width 8 did.",
    },
    hints=["Width 8 could have built both bumps. What decided that it did not?"],
)
