"""Lesson 15: Bayes' rule, counting with smoothing, and adding up evidence in logarithms."""

from collections.abc import Iterator

import numpy as np
from numpy import exp, log
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import floats
from mlnotes.models.naive_bayes import (
    bayes_rule,
    bernoulli_log_joint,
    class_priors,
    log_posterior,
    smoothed_likelihoods,
    word_pushes,
)


def labelled(rng: Generator, k: int) -> Vector:
    """Labels from 0 to k − 1, with no two classes of one size."""
    return rng.permutation(np.repeat(np.arange(k), rng.choice(np.arange(2, 8), k, replace=False)))


def chances(rng: Generator, *shape: int) -> Matrix:
    return rng.uniform(0.05, 0.95, shape).round(2)


def bits(rng: Generator, m: int, n: int) -> Matrix:
    return floats(rng.permutation(m * n) % 2).reshape(m, n)


def label_lists(rng: Generator) -> Iterator[Case]:
    yield {"y": np.array([1, 0, 0, 1, 0])}
    for k in (2, 3, 4):
        yield {"y": labelled(rng, k)}


CLASS_PRIORS = Exercise(
    class_priors,
    cases=label_lists,
    hints=(
        "Count the examples of each class, and compare each count with the whole.",
        "np.bincount(y) is (k,). Divide it by m.",
        "return np.bincount(___) / ___",
    ),
    mistakes=[
        Mistake(
            "two_classes_only",
            "This takes the mean of y as the share of class 1, which holds for two classes only.",
            lambda y: [1 - y.mean(), y.mean()],
        ),
        Mistake(
            "divided_by_classes",
            "The counts are divided by the number of classes. Divide by the number of examples.",
            lambda y: np.bincount(y) / (y.max() + 1),
        ),
        Mistake(
            "divided_by_sum",
            "The counts are divided by the sum of the labels. Divide by how many there are.",
            lambda y: np.bincount(y) / y.sum(),
        ),
    ],
    also_right=lambda y: [np.mean(y == label) for label in sorted(set(y))],
)


def clues(rng: Generator) -> Iterator[Case]:
    yield {"priors": floats([0.6, 0.4]), "likelihoods": floats([0.1, 0.5])}
    for counts in ([7, 3], [2, 5, 3], [1, 4, 2, 3]):
        yield {"priors": rng.permutation(counts) / 10, "likelihoods": chances(rng, len(counts))}


BAYES_RULE = Exercise(
    bayes_rule,
    cases=clues,
    hints=(
        "Multiply each class's two numbers, then turn the products into shares.",
        "The joint, priors · likelihoods, is (k,). Divide it by its own sum.",
        """
        joint = ___
        return joint / ___
        """,
    ),
    mistakes=[
        Mistake("joint_only", "These are the joints. Divide them by their total.", np.multiply),
        Mistake(
            "prior_ignored",
            "The priors play no part. Multiply by them first: a rare class starts from behind.",
            lambda priors, likelihoods: likelihoods / likelihoods.sum(),
        ),
        Mistake(
            "wrong_total",
            "This divides by the total of the likelihoods. Divide by the total of the products.",
            lambda priors, likelihoods: priors * likelihoods / likelihoods.sum(),
        ),
        Mistake(
            "added",
            "The prior and the likelihood are added. A share of a share is their product.",
            lambda priors, likelihoods: (priors + likelihoods) / (priors + likelihoods).sum(),
        ),
    ],
    also_right=lambda p, q: [1 / np.sum(p * q / (a * b)) for a, b in zip(p, q)],
)


def mailboxes(rng: Generator) -> Iterator[Case]:
    X = floats([[0, 1], [1, 0], [0, 1], [1, 0], [1, 1]])
    yield {"X": X, "y": np.array([0, 1, 0, 1, 0]), "alpha": 1.0}
    for k, n, alpha in [(2, 3, 0.5), (3, 4, 2.0), (2, 5, 0.0)]:
        y = labelled(rng, k)
        yield {"X": bits(rng, len(y), n), "y": y, "alpha": alpha}


SMOOTHED_LIKELIHOODS = Exercise(
    smoothed_likelihoods,
    cases=mailboxes,
    hints=(
        "Take one class at a time. Summing its rows counts the emails that have each word.",
        "For the rows of one class, (column sums + α) / (number of rows + 2α) is (n,).",
        """
        table = []
        for c in np.unique(y):
            rows = X[___]
            table.append((___ + alpha) / (___ + ___))
        return np.array(table)
        """,
    ),
    mistakes=[
        Mistake(
            "one_alpha_below",
            "The denominator needs 2α: α imaginary emails with the word, and α without it.",
            edited(smoothed_likelihoods, {"2 * alpha": "alpha"}),
        ),
        Mistake(
            "numerator_only",
            "The imaginary emails are in the count but not in the total. Add 2α to that.",
            edited(smoothed_likelihoods, {" + 2 * alpha": ""}),
        ),
        Mistake(
            "divided_by_all",
            "This divides by all the emails. A likelihood is a share of one class's emails.",
            edited(smoothed_likelihoods, {"len(rows)": "len(X)"}),
        ),
        Mistake(
            "alpha_for_each_word",
            "The denominator adds α for every word. It needs 2α: a word is present or absent.",
            edited(smoothed_likelihoods, {"2 * alpha": "X.shape[1] * alpha"}),
        ),
        Mistake(
            "no_brackets",
            "Only α is divided. The numerator and the denominator each need brackets.",
            edited(smoothed_likelihoods, {"alpha) / (len(rows)": "alpha / len(rows)"}),
        ),
        Mistake(
            "words_pooled",
            "All the words are counted together. Keep a count for each column: axis=0.",
            edited(smoothed_likelihoods, {"axis=0": ""}),
        ),
    ],
    also_right=lambda X, y, a: [
        ((y == c) @ X + a) / (sum(y == c) + a + a) for c in range(max(y) + 1)
    ],
)

TWO_WORDS = [[0.1, 0.2], [0.5, 0.6]]


def filters(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[1, 0]]), "priors": floats([0.6, 0.4]), "likelihoods": floats(TWO_WORDS)}
    for m, n, k in [(3, 4, 2), (5, 2, 3), (4, 6, 2)]:
        priors = rng.permutation({2: [0.3, 0.7], 3: [0.2, 0.5, 0.3]}[k])
        yield {"X": bits(rng, m, n), "priors": priors, "likelihoods": chances(rng, k, n)}


BERNOULLI_LOG_JOINT = Exercise(
    bernoulli_log_joint,
    cases=filters,
    hints=(
        "There are three things to add: the prior's term, the present words' and the absent ones'.",
        "log(priors) is (k,). X log(p)ᵀ and (1 − X) log(1 − p)ᵀ are both (m, k).",
        """
        present = X @ np.log(___).T
        absent = (___) @ np.log(___).T
        return ___ + present + absent
        """,
    ),
    mistakes=[
        Mistake(
            "absent_words_ignored",
            "Only the words that are present count. Each absent one adds log(1 − p).",
            lambda X, priors, p: log(priors) + X @ log(p).T,
        ),
        Mistake(
            "prior_not_logged",
            "The priors are added as they are. They need a logarithm, like every other factor.",
            edited(bernoulli_log_joint, {"np.log(priors)": "priors"}),
        ),
        Mistake(
            "prior_multiplied",
            "The log of the prior multiplies the rest. Logarithms are added.",
            edited(bernoulli_log_joint, {"+ present + absent": "* (present + absent)"}),
        ),
        Mistake(
            "one_minus_log",
            "An absent word adds 1 − log p here. Subtract first: log(1 − p).",
            lambda X, priors, p: log(priors) + X @ log(p).T + (1 - X) @ (1 - log(p)).T,
        ),
        Mistake(
            "no_logarithm",
            "These are the joints themselves. Return their logarithms.",
            lambda X, priors, p: exp(bernoulli_log_joint(X, priors, p)),
        ),
        Mistake(
            "likelihoods_not_logged",
            "The likelihoods are added as they are. Add log p and log(1 − p).",
            lambda X, priors, p: log(priors) + X @ p.T + (1 - X) @ (1 - p).T,
        ),
        Mistake(
            "prior_for_each_word",
            "The prior's term is added for every word. Add it once, outside the sum.",
            edited(bernoulli_log_joint, {"np.log(priors)": "X.shape[1] * np.log(priors)"}),
        ),
    ],
    also_right=lambda X, priors, p: [log(priors * np.where(x, p, 1 - p).prod(1)) for x in X],
)


def log_joints(rng: Generator) -> Iterator[Case]:
    yield {"log_joint": floats([[-3, -2]])}
    for m, k, level in [(3, 3, 0), (4, 2, -1000)]:
        yield {"log_joint": level - rng.uniform(1, 6, (m, k)).round(1)}
    yield {"log_joint": floats([[-2, -3, -1], [-1002, -1001, -2000]])}


UNDERFLOW = "The exponentials of very negative numbers round to 0."

LOG_POSTERIOR = Exercise(
    log_posterior,
    cases=log_joints,
    hints=(
        "Shift each row so that its largest entry is 0. Only then is it safe to use np.exp.",
        "With s for the shifted rows, the result is s − log Σeˢ. Each row's largest entry, and "
        "each row's sum, must be an (m, 1) column.",
        """
        shifted = log_joint - log_joint.max(axis=___, keepdims=True)
        return shifted - np.log(___)
        """,
    ),
    mistakes=[
        Mistake(
            "not_shifted",
            f"{UNDERFLOW} Subtract each row's largest entry first.",
            edited(log_posterior, {" - log_joint.max(axis=1, keepdims=True)": ""}),
        ),
        Mistake(
            "not_shifted_before_dividing",
            f"{UNDERFLOW} Subtract each row's largest entry first, and stay in logarithms.",
            lambda s: log(exp(s) / exp(s).sum(axis=1, keepdims=True)),
        ),
        Mistake(
            "one_shift_for_all",
            f"{UNDERFLOW} One shift cannot suit every row: take each row's own largest entry.",
            edited(log_posterior, {"max(axis=1, keepdims=True)": "max()"}),
        ),
        Mistake(
            "log_of_softmax",
            "A tiny posterior rounds to 0 before its logarithm is taken. Stay in logarithms: "
            "subtract the log of the total from the shifted row.",
            lambda s: log(exp(log_posterior(s))),
        ),
        Mistake(
            "probabilities",
            "These are the posteriors themselves. Return their logarithms.",
            lambda s: exp(log_posterior(s)),
        ),
        Mistake(
            "only_shifted",
            "The rows are shifted, but the log of each row's total is still to be subtracted.",
            lambda s: s - s.max(axis=1, keepdims=True),
        ),
        Mistake(
            "shifted_in_total_only",
            "Only the total uses the shifted row. Subtract its log from the shifted row too.",
            lambda s: log_posterior(s) + s.max(axis=1, keepdims=True),
        ),
        Mistake(
            "total_not_logged",
            "The total itself is subtracted. Subtract its logarithm.",
            edited(log_posterior, {"np.log": ""}),
        ),
        Mistake(
            "one_total_for_all",
            "The total runs over the whole table. Sum each row: axis=1 and keepdims=True.",
            edited(log_posterior, {"sum(axis=1, keepdims=True)": "sum()"}),
        ),
    ],
    also_right=lambda s: s - np.logaddexp.reduce(s, axis=1, keepdims=True),
)


def single_emails(rng: Generator) -> Iterator[Case]:
    yield {"email": floats([1, 0]), "likelihoods": floats(TWO_WORDS)}
    for n in (3, 5, 8):
        yield {"email": bits(rng, 1, n)[0], "likelihoods": chances(rng, 2, n)}


WORD_PUSHES = Exercise(
    word_pushes,
    cases=single_emails,
    hints=(
        "Work out both pushes for every word, as if present and as if absent. Then choose.",
        "log(spam / ham) and log((1 − spam) / (1 − ham)) are both (n,). Row 0 is ham.",
        """
        ham, spam = likelihoods
        return np.where(email == 1, np.log(___), np.log(___))
        """,
    ),
    mistakes=[
        Mistake(
            "absent_words_silent",
            "Absent words get 0. They push too, by the ratio of the two values of 1 − p.",
            lambda email, p: email * word_pushes(email, p),
        ),
        Mistake(
            "absent_words_negated",
            "An absent word's push is not its present push reversed. Use 1 − p for each class.",
            lambda email, p: (2 * email - 1) * log(p[1] / p[0]),
        ),
        Mistake(
            "no_logarithm",
            "These are the ratios. Take their logarithms, so that the pushes add up.",
            lambda email, p: exp(word_pushes(email, p)),
        ),
        Mistake(
            "ratio_of_logs",
            "This divides one logarithm by another. Divide first, and take the log of that.",
            lambda email, p: np.divide(*log(np.where(email == 1, p, 1 - p))[::-1]),
        ),
        Mistake(
            "cases_swapped",
            "Present and absent have changed places. A present word uses p itself.",
            lambda email, p: word_pushes(1 - email, p),
        ),
    ],
    also_right=lambda x, p: np.diff(x * log(p) + (1 - x) * log(1 - p), axis=0)[0],
)

UNSEEN_WORD = Quiz(
    "unseen_word",
    right="b",
    options={
        "a": "The factors are multiplied, not averaged, and no number of them outweighs a 0.",
        "b": "One factor of 0 makes the whole joint for spam 0. The word has a veto.",
        "c": "The joint for ham is small but not 0, so the total is not 0 either.",
        "d": "Nothing in the formula skips a word. Its likelihood goes in like any other.",
    },
    hints=["Write the joint for spam as a product. What is this word's factor?"],
)

HUGE_ALPHA = Quiz(
    "huge_alpha",
    right="d",
    options={
        "a": "It is the likelihoods that go to one half. The priors are not smoothed.",
        "b": "A rare word is the most easily drowned: its few real counts vanish beside α.",
        "c": "Spam and ham get the same imaginary emails, so neither gains evidence.",
        "d": "Every likelihood nears one half in both classes, so no word tells them apart.",
    },
    hints=["Put α = 1,000,000 into the formula. What is each likelihood, in either class?"],
)

COPIED_COLUMN = Quiz(
    "copied_column",
    right="a",
    options={
        "a": "Each copy is taken for a fresh, independent witness, and pushes at full strength.",
        "b": "They hold no new information, but the model never compares one column with another.",
        "c": "Logistic regression would share the weight out. Here each column is counted alone.",
        "d": "A column's likelihood comes from its own counts, however many columns there are.",
    },
    hints=["Does one column's likelihood depend in any way on the other columns?"],
)
