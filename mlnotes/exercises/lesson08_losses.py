"""Lesson 08: margins, three losses, and the linear classifier."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Array, Vector
from mlnotes.checking import Case, Curve, Exercise, Extreme, Function, Mistake, Quiz, edited
from mlnotes.exercises.inputs import design, floats, nonzero
from mlnotes.losses import classify, hinge_loss, logistic_loss, margin, squared_loss, total_loss

Table = Mapping[str, tuple[str, Function]]  # name -> its advice, and the wrong function


def signs(rng: Generator, m: int) -> Vector:
    return rng.permutation(np.resize([1.0, -1.0], m))


def scored_examples(rng: Generator) -> Iterator[Case]:
    """Each label gets wrong scores, barely right ones and safely right ones, and one a 0."""
    yield {"y": floats([1, -1, -1]), "score": floats([3, -0.5, 2])}
    for bands in ([-3, 0, 1], [-1, 0, 2, 4], [-4, -2, 0, 1]):
        y = np.repeat([1.0, -1.0], len(bands))
        margins = np.tile(bands, 2) + rng.uniform(0.1, 0.9, len(y)).round(1)
        order = rng.permutation(len(y) + 1)
        yield {"y": np.append(y, -1)[order], "score": np.append(y * margins, 0)[order]}


def against_margin(case: Case, losses: Vector) -> tuple[Vector, Vector]:
    margins = case["y"] * case["score"]
    return np.sort(margins), np.asarray(losses)[np.argsort(margins)]


KEEP_LABELS = "The labels are already −1 and +1: use them as they are."
PRODUCT = "The margin is the product y * score."
ONE_EACH = "Return one loss for each example."

# Wrong margins. Each is a mistake in any loss that is built on the margin.
WRONG_MARGINS: Table = {
    "sign": (
        "The margin enters with the wrong sign, so right answers are punished. The loss should "
        "fall as y * score grows.",
        lambda y, score: -y * score,
    ),
    "label_ignored": (
        f"Every example is treated as +1, whatever its y. {PRODUCT}",
        lambda y, score: score,
    ),
    "label_ignored_negative": (
        f"Every example is treated as −1, whatever its y. {PRODUCT}",
        lambda y, score: -score,
    ),
    "zero_one_labels": (
        f"The −1 labels act as 0, which wipes out their scores. {KEEP_LABELS}",
        lambda y, score: (y > 0) * score,
    ),
    "labels_converted": (
        f"2y − 1 is for labels of 0 and 1, and turns −1 into −3. {KEEP_LABELS}",
        lambda y, score: (2 * y - 1) * score,
    ),
    "score_less_label": (f"It uses a difference of y and score. {PRODUCT}", lambda y, s: s - y),
    "label_less_score": (f"It uses a difference of y and score. {PRODUCT}", lambda y, s: y - s),
    "label_plus_score": (f"It uses the sum of y and score. {PRODUCT}", lambda y, s: y + s),
    "class_for_score": (
        "The score is turned into ±1 first, which throws away its size. Use the score itself.",
        lambda y, score: y * np.sign(score),
    ),
    "probability_for_score": (
        "The score is squeezed between 0 and 1 first, by a sigmoid. Use the score itself.",
        lambda y, score: y / (1 + np.exp(-score)),
    ),
    "dot_product": (
        "y @ score, or np.dot, adds all the margins into one number. Multiply with *.",
        lambda y, score: y @ score,
    ),
    "every_pair": (
        "Every label is paired with every score, as when one is a column. Keep both flat.",
        np.outer,
    ),
}


def loss_mistakes(loss: Function, wrong_curves: Table) -> list[Mistake]:
    """The mistakes open to any loss of the margin, then these wrong functions of the margin z."""
    return [
        *(
            Mistake(name, advice, edited(loss, margin=wrong))
            for name, (advice, wrong) in WRONG_MARGINS.items()
        ),
        Mistake("averaged", f"This is the mean loss. {ONE_EACH}", lambda y, s: loss(y, s).mean()),
        Mistake("summed", f"This is the total loss. {ONE_EACH}", lambda y, s: loss(y, s).sum()),
        Mistake(
            "divided_by_m",
            "Each loss is divided by the number of examples. Nothing is averaged here.",
            lambda y, score: loss(y, score) / len(y),
        ),
        Mistake(
            "negated",
            "The losses have the wrong sign. A loss is never below zero.",
            lambda y, score: -loss(y, score),
        ),
        Mistake("margin_only", "These are the margins. Go on to their losses.", margin),
        *(
            Mistake(name, advice, lambda y, score, curve=curve: curve(y * score))
            for name, (advice, curve) in wrong_curves.items()
        ),
    ]


def scores_to_classify(rng: Generator) -> Iterator[Case]:
    yield {"score": floats([3, -0.5, 0]), "threshold": 0.0}
    for m, rank in [(6, 1), (8, 5), (11, 7)]:
        score = nonzero(rng, m)
        yield {"score": score, "threshold": float(np.sort(score)[rank])}


CLASSIFY = Exercise(
    classify,
    cases=scores_to_classify,
    hints=(
        "Compare every score with the threshold at once, then choose a label for each.",
        "+1 where score ≥ threshold, otherwise −1. The comparison and the result are both (m,).",
        "return np.where(___, ___, ___)",
    ),
    mistakes=[
        Mistake(
            "tie_goes_down",
            "A score exactly at the threshold gets −1. At or above it is +1: use >=.",
            lambda score, threshold: np.where(score > threshold, 1, -1),
        ),
        Mistake(
            "tie_has_no_class",
            "A score exactly at the threshold gets 0, which is no class. At or above it is +1.",
            lambda score, threshold: np.sign(score - threshold),
        ),
        Mistake(
            "zero_one_labels",
            "The lower class comes out as 0 or False. It should be −1.",
            lambda score, threshold: score >= threshold,
        ),
        Mistake(
            "sign_of_score",
            "np.sign compares with 0, not with the threshold, and gives a tie no class.",
            lambda score, threshold: np.sign(score),
        ),
    ],
    also_right=lambda score, threshold: [-1.0 if s < threshold else 1.0 for s in score],
)

MARGIN = Exercise(
    margin,
    cases=scored_examples,
    hints=(
        "Which operation is positive just when two numbers have the same sign?",
        "margin = y · score, example by example. All three are (m,).",
        "return ___ * ___",
    ),
    mistakes=[
        Mistake(name, *WRONG_MARGINS[name])
        for name in ["dot_product", "label_less_score", "class_for_score"]
    ],
    also_right=lambda y, score: np.where(y > 0, score, -score),
)


def labels_or_numbers(rng: Generator) -> Iterator[Case]:
    yield from scored_examples(rng)
    yield {"y": nonzero(rng, 5), "score": nonzero(rng, 5)}


SQUARED_LOSS = Exercise(
    squared_loss,
    cases=labels_or_numbers,
    hints=(
        "This is the inside of lesson 02's cost, before anything is added up or halved.",
        "(y − score)², example by example. All three are (m,).",
        "return (___ - ___) ** ___",
    ),
    mistakes=[
        Mistake(
            "halved",
            "This loss has no ½. That belongs to the cost J.",
            lambda y, score: (y - score) ** 2 / 2,
        ),
        Mistake(
            "missing_brackets",
            "y - score ** 2 squares only the score. Put brackets round the subtraction.",
            lambda y, score: y - score**2,
        ),
        Mistake(
            "labels_only",
            "(1 − margin)² is right only for labels of ±1. Here y may be any number.",
            lambda y, score: (1 - y * score) ** 2,
        ),
    ],
    also_right=lambda y, score: [(s - label) * (s - label) for label, s in zip(y, score)],
)


def softplus(z: Array) -> Array:
    return np.log(1 + np.exp(z))


NATURAL = "Use the natural logarithm, np.log."
INSIDE = "The logarithm is taken of the whole of 1 + exp(−margin)."
FOR_ZERO_ONE = "This is the cross-entropy formula, which is for labels of 0 and 1"

WRONG_LOGISTIC: Table = {
    "base_ten": (f"The logarithm is to base 10. {NATURAL}", lambda z: softplus(-z) / np.log(10)),
    "base_two": (f"The logarithm is to base 2. {NATURAL}", lambda z: softplus(-z) / np.log(2)),
    "no_logarithm": (f"The logarithm is missing. {INSIDE}", lambda z: 1 + np.exp(-z)),
    "exponential_only": (
        f"This is exp(−margin) alone. Is the logarithm missing, or closed after the 1? {INSIDE}",
        lambda z: np.exp(-z),
    ),
    "no_one": (f"Without the 1, the logarithm just undoes exp. {INSIDE}", np.negative),
    "one_outside": (
        f"The 1 is outside the logarithm or inside exp, so those two cancel. {INSIDE}",
        lambda z: 1 - z,
    ),
    "one_twice": (
        "The 1 is added twice. np.log1p(a) is already log(1 + a).",
        lambda z: np.log(2 + np.exp(-z)),
    ),
    "logaddexp_of_one": (
        "np.logaddexp(1, a) is log(e¹ + eᵃ). The formula's 1 is e⁰.",
        lambda z: np.logaddexp(1, -z),
    ),
    "one_less": (
        "It takes 1 − exp(...), where the two are added.",
        lambda z: np.log(1 - np.exp(-z)),
    ),
    "minus_outside_exp": (
        "The minus stands before exp. It belongs inside: exp(−margin).",
        lambda z: np.log(1 - np.exp(z)),
    ),
    "no_exponential": (f"exp is missing. {INSIDE}", lambda z: np.log(1 - z)),
    "probability": (
        "This is 1 / (1 + exp(−margin)), a probability. The loss is the logarithm of what is "
        "under that fraction bar.",
        lambda z: 1 / (1 + np.exp(-z)),
    ),
    "probability_of_error": (
        f"This is 1 / (1 + exp(margin)), a probability and not a logarithm. {INSIDE}",
        lambda z: 1 / (1 + np.exp(z)),
    ),
    "hinge_instead": ("This is the hinge loss, not the logistic.", lambda z: np.maximum(0, 1 - z)),
}

LOGISTIC_LOSS = Exercise(
    logistic_loss,
    cases=scored_examples,
    curve=Curve("margin", "loss", against_margin),
    hints=(
        "Work from the inside out: the margin, its negative, exp, add one, the logarithm.",
        "log(1 + exp(−y · score)), example by example. All three are (m,).",
        "return np.log(___ + np.exp(___))",
    ),
    mistakes=[
        *loss_mistakes(logistic_loss, WRONG_LOGISTIC),
        Mistake(
            "score_outside_exp",
            "exp(−y) is multiplied by the score. The whole product belongs inside exp.",
            lambda y, score: np.log(1 + np.exp(-y) * score),
        ),
        Mistake(
            "score_outside_log",
            "The score multiplies the finished logarithm. It belongs inside exp, with y.",
            lambda y, score: softplus(-y) * score,
        ),
        Mistake(
            "label_outside_log",
            "y multiplies the finished logarithm. It belongs inside exp, with the score.",
            lambda y, score: y * softplus(-score),
        ),
        Mistake(
            "cross_entropy",
            f"{FOR_ZERO_ONE}. With −1 and +1, work from the margin.",
            lambda y, score: y * softplus(-score) + (1 - y) * softplus(score),
        ),
        Mistake(
            "cross_entropy_of_scores",
            f"{FOR_ZERO_ONE}, and for probabilities. With ±1 and scores, work from the margin.",
            lambda y, score: -y * np.log(score) - (1 - y) * np.log(1 - score),
        ),
    ],
    extremes=[
        Extreme(
            {"y": floats([1, -1]), "score": floats([-1000, -1000])},
            "at a margin of −1000 the loss is 1000, but exp(1000) overflows on the way. "
            "np.logaddexp(0, a) gives log(1 + exp(a)) without that step.",
        )
    ],
    also_right=lambda y, score: -np.log(np.where(y > 0, np.exp(score), 1) / (1 + np.exp(score))),
)

WRONG_HINGES: Table = {
    "largest_only": (
        "This is the largest loss alone. np.max finds the biggest entry, and reads a 0 after it "
        "as an axis. np.maximum compares each entry with 0.",
        lambda z: np.max(1 - z),
    ),
    "no_floor": (
        "Safe examples get a negative loss. Anything below 0 should become 0.",
        lambda z: 1 - z,
    ),
    "minimum": (
        "It keeps the negative values and cuts off the positive ones. Take the larger of the two.",
        lambda z: np.minimum(0, 1 - z),
    ),
    "no_one": (
        "The loss ends at a margin of 0, so barely right answers go free. It should end at 1.",
        lambda z: np.maximum(0, -z),
    ),
    "subtraction_reversed": (
        "This uses margin − 1, which charges the safe examples. Use 1 − margin.",
        lambda z: np.maximum(0, z - 1),
    ),
    "floors_the_margin": (
        "The margin itself is cut off at 0. What gets cut off is 1 − margin.",
        lambda z: np.maximum(0, z),
    ),
    "one_outside": (
        "The 1 stands outside the maximum. Compare the whole of 1 − margin with 0.",
        lambda z: 1 - np.maximum(0, z),
    ),
    "floor_at_one": (
        "No loss is below 1. Take the larger of 0 and the whole of 1 − margin.",
        lambda z: np.maximum(1, 1 - z),
    ),
    "absolute": (
        "An absolute value charges the safe examples too. Their loss should be 0.",
        lambda z: abs(1 - z),
    ),
    "squared": (
        "The losses are squared. The hinge is straight.",
        lambda z: np.maximum(0, 1 - z) ** 2,
    ),
    "capped": (
        "The loss stops at 1. It has a floor but no ceiling.",
        lambda z: np.clip(1 - z, 0, 1),
    ),
    "wrong_side_only": (
        "Only wrong answers pay. A right one with a margin below 1 pays too.",
        lambda z: np.where(z < 0, 1 - z, 0),
    ),
    "wrong_side_or_tie_only": (
        "Only margins of 0 or less pay. A right answer with a margin below 1 pays too.",
        lambda z: np.where(z <= 0, 1 - z, 0),
    ),
    "counts_mistakes": (
        "This marks each wrong answer with 1. The hinge charges by how far the margin is below 1.",
        lambda z: z < 0,
    ),
    "counts_shortfalls": (
        "This says whether the margin is below 1. Return how far below it is.",
        lambda z: z < 1,
    ),
    "logistic_instead": ("This is the logistic loss, not the hinge.", lambda z: softplus(-z)),
}

HINGE_LOSS = Exercise(
    hinge_loss,
    cases=scored_examples,
    curve=Curve("margin", "loss", against_margin),
    hints=(
        "Find how far each margin falls short of 1. A negative shortfall costs nothing.",
        "max(0, 1 − y · score), example by example. All three are (m,).",
        "return np.maximum(___, ___ - ___)",
    ),
    mistakes=[
        *loss_mistakes(hinge_loss, WRONG_HINGES),
        Mistake(
            "brackets_round_label",
            "(1 - y) * score subtracts before it multiplies. Take the product y * score from 1.",
            lambda y, score: np.maximum(0, (1 - y) * score),
        ),
        Mistake(
            "label_outside",
            "y multiplies 1 − score. It should multiply the score alone.",
            lambda y, score: np.maximum(0, y * (1 - score)),
        ),
        Mistake(
            "shortfall_from_label",
            f"It cuts off y − score, which is wrong for the −1 labels. {PRODUCT}",
            lambda y, score: np.maximum(0, y - score),
        ),
    ],
    also_right=lambda y, score: [1 - a * b if a * b < 1 else 0 for a, b in zip(y, score)],
)


def lopsided_loss(y: Vector, score: Vector) -> Vector:
    """a hinge loss that counts three times over for the label +1"""
    return (2 + y) * hinge_loss(y, score)


def models_to_charge(rng: Generator) -> Iterator[Case]:
    X, y = floats([[1, 4], [1, 0.5], [1, 3]]), floats([1, -1, -1])
    yield {"loss": hinge_loss, "X": X, "y": y, "theta": floats([-1, 1])}
    for loss, m, n in [(squared_loss, 5, 3), (logistic_loss, 7, 4), (lopsided_loss, 9, 2)]:
        yield {"loss": loss, "X": design(rng, m, n), "y": signs(rng, m), "theta": nonzero(rng, n)}


TOTAL_LOSS = Exercise(
    total_loss,
    cases=models_to_charge,
    hints=(
        "Three steps: the scores, their losses, one number. Call loss like any other function.",
        "The scores Xθ are (m,), and so is loss(y, scores). Their sum is a single number.",
        "return np.sum(loss(___, ___))",
    ),
    mistakes=[
        Mistake(
            "always_hinge",
            "It always uses the hinge loss. Call the function that is passed in as loss.",
            lambda loss, X, y, theta: total_loss(hinge_loss, X, y, theta),
        ),
        Mistake(
            "arguments_swapped",
            "The scores are passed as the labels. Call loss(y, scores), with y first.",
            lambda loss, X, y, theta: np.sum(loss(X @ theta, y)),
        ),
        Mistake(
            "classes_for_scores",
            "The loss is given the predicted classes. It needs the scores themselves.",
            lambda loss, X, y, theta: np.sum(loss(y, classify(X @ theta))),
        ),
        Mistake(
            "margins_for_scores",
            "The loss is given the margins. Pass the scores: it brings in y by itself.",
            lambda loss, X, y, theta: np.sum(loss(y, y * (X @ theta))),
        ),
    ],
    also_right=lambda loss, X, y, theta: sum(loss(y, (X * theta).sum(axis=1))),
)

WHY_NOT_COUNT = Quiz(
    "why_not_count",
    right="c",
    options={
        "a": "It is the cheapest of them all: one comparison for each example.",
        "b": "That is the squared loss's fault. The count charges nothing for any right answer.",
        "c": "A tiny change in θ changes no class, so the slope is 0 and descent has no direction.",
        "d": "It counts wrong answers of both classes alike, and any of these losses could be "
        "weighted.",
    },
    hints=["Nudge θ by a millionth. By how much does the number of mistakes change?"],
)

FAR_AND_RIGHT = Quiz(
    "far_and_right",
    right="d",
    options={
        "a": "The hinge loss is flat at a margin of 8, so the new example pulls on nothing.",
        "b": "The other way round: its squared loss is (1 − 8)² = 49, and its hinge loss is 0.",
        "c": "Being right is not enough for the squared loss, which wants a margin of exactly 1.",
        "d": "Its squared loss is 49, with a steep slope. Its hinge loss is 0, with none.",
    },
    hints=["Work out both losses at a margin of 8."],
)

TRADING_MISTAKES = Quiz(
    "trading_mistakes",
    right="a",
    options={
        "a": "More scores reach the threshold, so more tumours of both kinds are called malignant.",
        "b": "That is what raising it does: fewer scores reach a higher threshold.",
        "c": "The scores stay as they are. A tumour can only move from benign to malignant, which "
        "cannot remove a false alarm.",
        "d": "θ stays the same, but the classes do not: they depend on the threshold too.",
    },
    hints=["Take a tumour with a score of −0.5. What is it called before, and after?"],
)
