"""Lesson 12: the sigmoid, its gradient, counting mistakes, and the softmax."""

from collections.abc import Iterator

import numpy as np
from numpy import exp
from numpy.random import Generator

from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.checking.exercise import Curve, Extreme, Function
from mlnotes.exercises.inputs import SIZES, design, floats, nonzero
from mlnotes.losses import sigmoid, softmax
from mlnotes.models.logistic import logistic_gradient, softmax_gradient
from mlnotes.validation import confusion_counts, precision_and_recall


def scores(rng: Generator) -> Iterator[Case]:
    yield {"z": floats([-2, 0, 1])}
    for m in (4, 7):
        yield {"z": 2 * nonzero(rng, m)}
    yield {"z": (np.arange(-14, 15) + rng.uniform(0.1, 0.4)).round(2)}


BASE = "The base of the power is {}. It should be e, as in np.exp."
ROUGHLY = "{} is only roughly e. np.exp has all its digits."
BRACKETS = "Division comes before addition, so the whole denominator needs brackets round it."
ALONE = "Each entry's sigmoid depends on that entry alone, so nothing is summed."
DECISION = "These are decisions. Return the probability itself: thresholds come later."
NEGATIVE = "Only the negative scores are wrong. For them the safe form is eᶻ / (1 + eᶻ)."

SIGMOID_SLIPS: list[tuple[str, str, Function]] = [
    (
        "no_brackets",
        "This is the denominator, 1 + e⁻ᶻ, and not one over it. Without brackets round the "
        "denominator, 1 / 1 + a means (1 / 1) + a.",
        lambda z: 1 + exp(-z),
    ),
    (
        "mirrored",
        "The curve falls where it should rise: this is 1 / (1 + eᶻ), or 1 − σ(z). Check the sign "
        "of the exponent: a large z needs the tiny e⁻ᶻ beside the 1.",
        lambda z: sigmoid(-z),
    ),
    (
        "minus_for_plus",
        "This is 1 / (1 − e⁻ᶻ). The denominator adds its two terms, so that it is never zero.",
        lambda z: 1 / (1 - exp(-z)),
    ),
    (
        "minus_outside",
        "This is 1 / (1 − eᶻ). The minus belongs inside the exponential, on z: e⁻ᶻ is not −eᶻ.",
        lambda z: 1 / (1 - exp(z)),
    ),
    (
        "one_subtracted",
        "The 1 in the denominator is subtracted from the exponential. It should be added.",
        lambda z: 1 / (exp(-z) - 1),
    ),
    (
        "one_missing",
        "This is eᶻ, which is 1 / e⁻ᶻ. The denominator lacks its 1 +, which keeps σ below 1.",
        exp,
    ),
    ("exponential_only", "This is e⁻ᶻ alone. Add 1, and take one over the sum.", lambda z: exp(-z)),
    (
        "one_outside",
        "This is 1 + eᶻ, which is 1 + 1 / e⁻ᶻ. Take one over the whole of 1 + e⁻ᶻ: check the "
        "brackets, and the sign of z.",
        lambda z: 1 + exp(z),
    ),
    ("no_brackets_other_form", f"This is eᶻ / 1 + eᶻ. {BRACKETS}", lambda z: 2 * exp(z)),
    (
        "one_in_exponent",
        "This is 1 / e¹⁻ᶻ: the 1 has slipped inside the exponential. Only −z belongs there.",
        lambda z: exp(z - 1),
    ),
    (
        "power_of_the_sum",
        "The power −z applies to the whole of 1 + e. It should apply to e alone.",
        lambda z: (1 + np.e) ** z,
    ),
    (
        "forms_mixed",
        "This is eᶻ / (1 + e⁻ᶻ), a mix of two right forms. Over 1 + e⁻ᶻ the numerator is 1.",
        lambda z: exp(z) * sigmoid(z),
    ),
    (
        "forms_mixed_and_mirrored",
        "This is e⁻ᶻ / (1 + eᶻ). The numerator should be 1, with e⁻ᶻ in the denominator.",
        lambda z: exp(-z) * sigmoid(-z),
    ),
    ("times_z", "The sigmoid is multiplied by z. The numerator is 1.", lambda z: z * sigmoid(z)),
    (
        "twice_as_steep",
        "This is σ(2z), which is twice too steep. If you went by way of tanh, it needs z / 2. If "
        "the denominator is eᶻ + e⁻ᶻ, one of its terms should be 1.",
        lambda z: sigmoid(2 * z),
    ),
    ("tanh", "This is tanh, another S-curve, which runs from −1 to 1, not from 0 to 1.", np.tanh),
    (
        "minus_one_to_one",
        "This is 2σ(z) − 1, or tanh(z / 2), which runs from −1 to 1. It should run from 0 to 1.",
        lambda z: np.tanh(z / 2),
    ),
    (
        "centred_on_zero",
        "The curve is ½ too low everywhere. A score of 0 should give 0.5.",
        lambda z: sigmoid(z) - 0.5,
    ),
    ("base_two", BASE.format(2), lambda z: 1 / (1 + 2**-z)),
    ("base_ten", BASE.format(10), lambda z: 1 / (1 + 10**-z)),
    *(
        (f"e_as_{e}", ROUGHLY.format(e), lambda z, e=e: 1 / (1 + e**-z))
        for e in (2.7, 2.71, 2.72, 2.718)
    ),
    (
        "times_for_power",
        "e is multiplied by −z, not raised to that power. Use np.exp, or ** for *.",
        lambda z: 1 / (1 - np.e * z),
    ),
    (
        "z_outside_exponent",
        "This has e⁻¹ times z. The z belongs inside the exponent.",
        lambda z: 1 / (1 + z / np.e),
    ),
    ("no_exponential", "This is 1 / (1 − z): the exponential is missing.", lambda z: 1 / (1 - z)),
    (
        "log_for_exp",
        "There is a logarithm where the exponential belongs. e⁻ᶻ needs np.exp.",
        lambda z: 1 / (1 + np.log(-z)),
    ),
    ("z_squared", "z is squared in the exponent. It should be plain −z.", lambda z: sigmoid(z**2)),
    (
        "sign_lost",
        "Negative scores get the result of their positive twins: this is σ(|z|). Drop the absolute "
        "value or, if you treat negative z apart, give it eᶻ / (1 + eᶻ).",
        lambda z: sigmoid(abs(z)),
    ),
    (
        "positive_side_mirrored",
        "Positive scores get the result of their negative twins: this is σ(−|z|). Look at any "
        "absolute value, or at the branch for positive z.",
        lambda z: sigmoid(-abs(z)),
    ),
    ("negative_side_undivided", NEGATIVE, lambda z: np.where(z < 0, exp(z), sigmoid(z))),
    ("negative_side_mixed", NEGATIVE, lambda z: np.where(z < 0, exp(z), 1) * sigmoid(z)),
    ("negative_side_minus", NEGATIVE, lambda z: np.where(z < 0, 1 / (exp(-z) - 1), sigmoid(z))),
    (
        "negative_side_zero",
        "Negative scores give 0. They need the formula too: σ only ever comes close to 0.",
        lambda z: sigmoid(z) * (z >= 0),
    ),
    (
        "zero_left_out",
        "A score of exactly 0 is in neither of your branches. It should give 0.5.",
        lambda z: sigmoid(z) * (z != 0),
    ),
    (
        "shifted_by_largest",
        "The largest score is subtracted first. That is harmless in a softmax, but it moves a "
        "sigmoid.",
        lambda z: sigmoid(z - z.max()),
    ),
    *(
        (
            f"clipped_at_{n}",
            f"z is clipped at ±{n}, where the curve is not yet level.",
            lambda z, n=n: sigmoid(np.clip(z, -n, n)),
        )
        for n in (1, 5, 6, 10)
    ),
    *(
        (
            f"rounded_to_{n}",
            f"The result is rounded to {n} decimals. Keep them all.",
            lambda z, n=n: sigmoid(z).round(n),
        )
        for n in (2, 3)
    ),
    (
        "slope",
        "This is σ(z)(1 − σ(z)), the slope of the sigmoid, and not the sigmoid itself.",
        lambda z: sigmoid(z) * sigmoid(-z),
    ),
    (
        "logistic_loss",
        "This is the logistic loss, log(1 + e⁻ᶻ). The sigmoid has one over in place of the log.",
        lambda z: np.log1p(exp(-z)),
    ),
    (
        "softplus",
        "This is log(1 + eᶻ). The sigmoid has no logarithm: it is one over 1 + e⁻ᶻ.",
        lambda z: np.log1p(exp(z)),
    ),
    ("logarithm", "This is log σ(z). Take no logarithm.", lambda z: np.log(sigmoid(z))),
    ("softmax", f"This is the softmax, which shares 1 among the entries. {ALONE}", softmax),
    ("exponentials_summed", ALONE, lambda z: 1 / (1 + exp(-z).sum())),
    ("denominators_summed", ALONE, lambda z: 1 / (1 + exp(-z)).sum()),
    ("scores_summed", ALONE, lambda z: sigmoid(z.sum())),
    ("shared_denominator", ALONE, lambda z: exp(z) / (1 + exp(z).sum())),
    ("decision", DECISION, lambda z: z >= 0),
    ("decision_by_rounding", DECISION, lambda z: z > 0),
    ("decision_as_sign", DECISION, lambda z: np.where(z >= 0, 1, -1)),
]

SIGMOID = Exercise(
    sigmoid,
    cases=scores,
    curve=Curve("z", "σ(z)", lambda case, p: (np.sort(case["z"]), p[np.argsort(case["z"])])),
    extremes=[
        Extreme(
            {"z": floats([-1000, 1000])},
            "at z = ±1000 your exponential overflows and spoils the result. The form "
            "1 / (1 + e⁻ᶻ), with np.exp, still gives 0 and 1 there.",
        )
    ],
    hints=(
        "np.exp works on a whole array at once, and so do + and /. No loop is needed.",
        "σ(z) = 1 / (1 + e⁻ᶻ), with the shape of z. Mind the brackets and the minus.",
        "return ___ / (___ + np.exp(___))",
    ),
    mistakes=[Mistake(*slip) for slip in SIGMOID_SLIPS],
    also_right=lambda z: [(1 + np.tanh(score / 2)) / 2 for score in z],
)


def two_classes(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[1, 1], [1, 2], [1, 4]]), "y": floats([0, 1, 1]), "theta": floats([-2, 1])}
    for m, n in SIZES:
        y = rng.permutation(np.resize([1.0, 0.0], m))
        yield {"X": design(rng, m, n), "y": y, "theta": (nonzero(rng, n) / 4).round(2)}


LOGISTIC_GRADIENT = Exercise(
    logistic_gradient,
    cases=two_classes,
    hints=(
        "Start from lesson 03's compute_gradient. Only the prediction changes.",
        "Xᵀ(σ(Xθ) − y) / m. The probabilities and the errors are (m,), and the result is (n,).",
        """
        errors = sigmoid(___) - ___
        return ___ @ errors / ___
        """,
    ),
    mistakes=[
        Mistake(
            "no_sigmoid",
            "This is the gradient of linear regression. Turn each score into a probability first.",
            edited(logistic_gradient, sigmoid=lambda z: z),
        ),
        Mistake(
            "label_inside",
            "The label is subtracted inside the sigmoid. Take it from the probability afterwards.",
            lambda X, y, theta: X.T @ sigmoid(X @ theta - y) / len(y),
        ),
        Mistake(
            "signed_labels",
            "This formula is for labels of −1 and +1. Here they are 0 and 1.",
            lambda X, y, theta: -X.T @ (y * sigmoid(-y * (X @ theta))) / len(y),
        ),
        Mistake(
            "decisions",
            "The errors come from 0/1 decisions. Use the probabilities themselves.",
            edited(logistic_gradient, sigmoid=lambda z: z >= 0),
        ),
        Mistake(
            "features_left_out",
            "Every slope is the mean error. Multiply each error by its feature first.",
            lambda X, y, theta: np.full(len(theta), np.mean(sigmoid(X @ theta) - y)),
        ),
    ],
    also_right=lambda X, y, theta: np.mean(
        [-sign * x / (1 + exp(sign * x @ theta)) for x, sign in zip(X, 2 * y - 1)], axis=0
    ),
)


def verdicts(rng: Generator) -> Iterator[Case]:
    y, p = floats([1, 1, 1, 0, 0, 0]), floats([0.9, 0.5, 0.2, 0.7, 0.6, 0.1])
    yield {"y": y, "probabilities": p, "threshold": 0.5}
    for threshold, counts in [(0.2, [4, 1, 2, 3]), (0.7, [1, 3, 5, 2]), (0.3, [0, 4, 0, 3])]:
        cell = rng.permutation(np.repeat(np.arange(4), counts))
        p = threshold + np.where(cell % 2, 1, -1) * rng.uniform(0.02, 0.19, len(cell))
        yield {"y": floats(cell // 2), "probabilities": p.round(2), "threshold": threshold}


def random_verdicts(rng: Generator) -> Iterator[Case]:
    y = floats(rng.permutation(np.repeat([0, 1], rng.integers(4, 16, 2))))
    yield {"y": y, "probabilities": rng.uniform(0.01, 0.99, len(y)).round(3), "threshold": 0.4}


CONFUSION_COUNTS = Exercise(
    confusion_counts,
    cases=verdicts,
    secret_cases=random_verdicts,
    hints=(
        "Make an array of True and False for the flagged examples, and another for the real "
        "positives. Each count combines the two.",
        "[[true negatives, false positives], [false negatives, true positives]]. With arrays of "
        "True and False, & is 'and', ~ is 'not', and np.sum counts the Trues.",
        """
        flagged, positive = ___, ___
        return np.array([
            [np.sum(~positive & ~flagged), ___],
            [___, ___],
        ])
        """,
    ),
    mistakes=[
        Mistake(
            "transposed",
            "False alarms and misses have changed places. The row is the truth, and the column is "
            "the prediction.",
            lambda y, p, threshold: confusion_counts(y, p, threshold).T,
        ),
        Mistake(
            "positives_first",
            "Class 0 comes first, in the rows and in the columns, so true positives come last.",
            lambda y, p, threshold: confusion_counts(y, p, threshold)[::-1, ::-1],
        ),
        Mistake(
            "strictly_above",
            "A probability equal to the threshold is flagged too. Use >=.",
            lambda y, p, threshold: confusion_counts(y, p > threshold, 0.5),
        ),
        Mistake(
            "hits_first",
            "Hits and true negatives have changed places. Class 0 comes first, so hits are last.",
            lambda y, p, threshold: confusion_counts(y, p, threshold)[::-1, ::-1].T,
        ),
    ],
    also_right=lambda y, p, t: [[sum(p[y == c] < t), sum(p[y == c] >= t)] for c in (0, 1)],
)


def predicted_labels(rng: Generator) -> Iterator[Case]:
    yield {"y": floats([1, 1, 1, 0, 0]), "predictions": floats([1, 1, 0, 1, 1]), "label": 1}
    for label, counts in [(1, [5, 1, 2, 3]), (0, [2, 4, 1, 6]), (1, [3, 0, 4, 0])]:
        cell = rng.permutation(np.repeat(np.arange(4), counts))
        yield {"y": floats(cell // 2), "predictions": floats(cell % 2), "label": label}
    for counts, label in [([1, 0, 0, 0, 2, 3, 0, 1, 4], 0), ([2, 1, 1, 1, 3, 0, 0, 0, 0], 2)]:
        cell = rng.permutation(np.repeat(np.arange(9), counts))
        yield {"y": floats(cell // 3), "predictions": floats(cell % 3), "label": label}


def random_labels(rng: Generator) -> Iterator[Case]:
    cell = rng.permutation(np.repeat(np.arange(4), rng.integers(1, 13, 4)))
    yield {"y": floats(cell // 2), "predictions": floats(cell % 2), "label": int(rng.integers(2))}


PRECISION_AND_RECALL = Exercise(
    precision_and_recall,
    results=("precision", "recall"),
    cases=predicted_labels,
    secret_cases=random_labels,
    hints=(
        "Count three things: the examples flagged as label, those that really are, and the hits, "
        "which are both.",
        "precision = hits / flagged and recall = hits / real. Where a count is 0 the hits are 0 "
        "too, so dividing by max(count, 1) gives the 0 that is asked for.",
        """
        flagged, real = ___, ___
        hits = np.sum(___)
        return hits / max(___, 1), hits / max(___, 1)
        """,
    ),
    mistakes=[
        Mistake(
            "share_of_nothing",
            "This divides 0 by 0. A share of nothing is 0.",
            lambda y, p, label: tuple(np.mean(a[b == label] == label) for a, b in [(y, p), (p, y)]),
        ),
        Mistake(
            "all_right_answers",
            "The hits include right answers about other classes. A hit is flagged as label and "
            "really is label.",
            lambda y, p, label: tuple(np.sum(y == p) / max(np.sum(a == label), 1) for a in (p, y)),
        ),
    ],
    also_right=lambda y, p, label: [
        np.mean(a[b == label] == label) if label in b else 0 for a, b in [(y, p), (p, y)]
    ],
)


def score_tables(rng: Generator) -> Iterator[Case]:
    yield {"scores": floats([[2, 1, 0], [1, 1, 1]])}
    for m, k in [(3, 3), (5, 2), (4, 6)]:
        yield {"scores": nonzero(rng, m * k).reshape(m, k)}


SOFTMAX = Exercise(
    softmax,
    cases=score_tables,
    extremes=[
        Extreme(
            {"scores": floats([[1000, 999], [-1000, -999]])},
            "with scores near ±1000 the exponentials overflow or vanish. Subtract each row's "
            "largest score first: it changes no ratio.",
        )
    ],
    hints=(
        "Take the exponential of everything, then divide each row by its own total.",
        "The powers are (m, k). Their row totals must be (m, 1), not (m,), to divide them.",
        """
        powers = np.exp(___)
        return powers / powers.sum(axis=___, keepdims=___)
        """,
    ),
    mistakes=[
        Mistake(
            "whole_table",
            "The whole table sums to 1. Each row should: sum with axis=1 and keepdims=True.",
            lambda s: exp(s) / exp(s).sum(),
        ),
        Mistake(
            "down_the_columns",
            "Each column sums to 1. It is each row, one example, that should: use axis=1.",
            lambda s: exp(s) / exp(s).sum(axis=0),
        ),
        Mistake(
            "no_keepdims",
            "The row totals have shape (m,), so numpy lines them up with the columns. "
            "keepdims=True makes them (m, 1).",
            lambda s: exp(s) / exp(s).sum(axis=1),
        ),
        Mistake(
            "negated",
            "The largest score gets the smallest share. Unlike the sigmoid, this has no minus.",
            lambda s: softmax(-s),
        ),
        Mistake(
            "no_exponential",
            "Take the exponentials before the shares.",
            lambda s: s / s.sum(axis=1, keepdims=True),
        ),
        Mistake(
            "total_of_scores",
            "Divide by the total of the exponentials, not by the total of the scores.",
            lambda s: exp(s) / s.sum(axis=1, keepdims=True),
        ),
        Mistake("not_shared", "These are the exponentials. Divide each row by its total.", exp),
    ],
    also_right=lambda s: [[1 / exp(row - score).sum() for score in row] for row in s],
    equivalent={
        "powers = np.exp(scores + scores.max(axis=1, keepdims=True))": "A shift changes no ratio.",
        "powers = np.exp(scores - scores.min(axis=1, keepdims=True))": "A shift changes no ratio.",
        "powers = np.exp(scores - scores.max(axis=None, keepdims=True))": "Nor does a shared one.",
    },
)


def many_classes(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[1, 1], [1, 4]]), "Y": np.eye(3)[[0, 2]], "Theta": np.zeros((2, 3))}
    for (m, n), k in zip(SIZES, [3, 4, 3, 2]):
        Y = np.eye(k)[rng.permutation(m) % k]
        yield {"X": design(rng, m, n), "Y": Y, "Theta": nonzero(rng, n * k).reshape(n, k) / 10}


SOFTMAX_GRADIENT = Exercise(
    softmax_gradient,
    cases=many_classes,
    hints=(
        "It is logistic_gradient again, with a table wherever that had a vector.",
        "Xᵀ(softmax(XΘ) − Y) / m. The errors are (m, k), and Xᵀ is (n, m).",
        """
        errors = softmax(___) - ___
        return ___ @ errors / ___
        """,
    ),
    mistakes=[
        Mistake(
            "no_softmax",
            "Turn the scores into probabilities.",
            edited(softmax_gradient, softmax=lambda scores: scores),
        ),
        Mistake(
            "sigmoid_for_softmax",
            "The sigmoid treats each class alone. Use the softmax, so that they share 1.",
            edited(softmax_gradient, softmax=sigmoid),
        ),
    ],
    also_right=lambda X, Y, T: np.mean(X[:, :, None] * (softmax(X @ T) - Y)[:, None], axis=0),
)

DOUBLED_THETA = Quiz(
    "doubled_theta",
    right="c",
    options={
        "a": "The boundary is where the score is 0, and twice 0 is still 0.",
        "b": "It is the scores that double. A probability of 0.7 cannot become 1.4.",
        "c": "No score changes its sign, but each moves further out along the sigmoid.",
        "d": "The decisions stay the same, but σ(2) = 0.88 is not σ(1) = 0.73.",
    },
    hints=["Take three tumours with scores of −1, 0 and 1. Double them, and apply the sigmoid."],
)

LOWER_THRESHOLD = Quiz(
    "lower_threshold",
    right="a",
    options={
        "a": "Going home risks 9p and flagging risks 1 − p, and the two are equal at p = 1/10.",
        "b": "That solves 9p = 1. But a flag is a false alarm only if the lump is benign, so it "
        "does not risk a whole 1.",
        "c": "At 1/18, going home risks 9/18 and flagging 17/18, so going home is still better.",
        "d": "Accuracy counts a miss and a false alarm alike, which this clinic does not.",
    },
    hints=["At a probability p, what does each choice risk? Find the p that makes them equal."],
)

RARE_DISEASE = Quiz(
    "rare_disease",
    right="d",
    options={
        "a": "90% is the recall: the share of the ill who are flagged. This asks the reverse.",
        "b": "That would need as many true alarms as false ones. Count each among 1,000 people.",
        "c": "1% is the share of the ill before the test. A flag does raise the chance.",
        "d": "Of 1,000 people, 9 ill and 99 healthy ones are flagged: 9 in 108. Precision depends "
        "on how common the class is, and recall does not.",
    },
    hints=["Imagine 1,000 people. How many ill ones are flagged, and how many healthy ones?"],
)
