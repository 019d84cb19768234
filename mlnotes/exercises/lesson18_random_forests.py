"""Lesson 18: the bootstrap, the vote, and three ways to measure a forest."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import SIZES, features, floats
from mlnotes.models.forest import (
    bootstrap_sample,
    forest_variance,
    forest_vote,
    out_of_bag_error,
    permutation_importance,
)


def draws(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[10], [20], [30]]), "y": np.array([0, 0, 1]), "drawn": np.array([2, 0, 2])}
    for m, n in SIZES:  # the last row is never drawn, so a mask that ends at the highest is short
        X, y = features(rng, m, n), rng.permutation(m) % 2
        yield {"X": X, "y": y, "drawn": rng.integers(m - 1, size=m)}


BOOTSTRAP_SAMPLE = Exercise(
    bootstrap_sample,
    results=("X_bag", "y_bag", "in_bag"),
    cases=draws,
    hints=(
        "An array of row numbers can be an index, both to read rows and to set them.",
        "X[drawn] is (m, n), repeats included. in_bag starts as m Falses, and is set to True at "
        "the drawn rows.",
        """
        in_bag = np.zeros(___, dtype=bool)
        in_bag[___] = True
        return ___, ___, in_bag
        """,
    ),
    mistakes=[
        Mistake(
            "repeats_dropped",
            "Each drawn row appears once. Keep the repeats: index with drawn, not with the mask.",
            edited(bootstrap_sample, {"X[drawn], y[drawn]": "X[in_bag], y[in_bag]"}),
        ),
        Mistake(
            "labels_not_drawn",
            "The rows have been drawn but y has not, so they no longer match. Index both.",
            lambda X, y, drawn: (X[drawn], y, ...),
        ),
        Mistake(
            "counts_for_mask",
            "These are how often each row was drawn. in_bag only says whether it was.",
            lambda X, y, drawn: (..., ..., np.bincount(drawn, minlength=len(y))),
        ),
        Mistake(
            "mask_of_the_sample",
            "in_bag is True everywhere. It describes the m original rows, not the drawn ones: "
            "start from False.",
            lambda X, y, drawn: (..., ..., np.ones(len(y), dtype=bool)),
        ),
        Mistake(
            "mask_too_short",
            "The mask ends at the highest row drawn. It needs an entry for each of the m rows.",
            lambda X, y, drawn: (..., ..., np.bincount(drawn) > 0),
        ),
    ],
    also_right=lambda X, y, drawn: (
        [X[i] for i in drawn],
        y.take(drawn),
        [i in drawn for i in range(len(y))],
    ),
)


def ballots(rng: Generator) -> Iterator[Case]:
    yield {"votes": np.array([[1, 0, 1, 0], [1, 0, 0, 1], [0, 0, 1, 0]])}
    for trees in (1, 4, 5, 10):  # a column for every possible count, a tie too
        votes = np.arange(trees)[:, None] < rng.permutation(trees + 1)
        yield {"votes": rng.permuted(votes, axis=0).astype(int)}


FOREST_VOTE = Exercise(
    forest_vote,
    cases=ballots,
    hints=(
        "The mean of a column of 0s and 1s is the share of the trees that say spam.",
        "votes is (trees, m), so its mean along axis 0 is (m,). Compare that with a half.",
        "return (votes.mean(axis=___) > ___).astype(int)",
    ),
    mistakes=[
        Mistake(
            "tie_is_spam",
            "A tie has gone to spam. It takes more than half of the votes: use >, not >=.",
            lambda votes: votes.mean(axis=0) >= 0.5,
        ),
        Mistake(
            "wrong_axis",
            "This gives a verdict for each tree. An email's votes run down a column: axis=0.",
            lambda votes: votes.mean(axis=1) > 0.5,
        ),
        Mistake(
            "shares",
            "These are the shares of the votes. Turn each into a verdict, 0 or 1.",
            lambda votes: votes.mean(axis=0),
        ),
        Mistake(
            "half_of_the_emails",
            "The votes are compared with half the number of emails. Use half the number of trees, "
            "len(votes).",
            lambda votes: votes.sum(axis=0) > votes.shape[1] / 2,
        ),
        Mistake(
            "one_vote_is_enough",
            "A single vote for spam wins here. Compare the share of the votes with a half.",
            lambda votes: votes.any(axis=0),
        ),
        Mistake(
            "all_must_agree",
            "Spam wins only when every tree agrees. Is a share being rounded down to a whole "
            "number? Compare it with a half first.",
            lambda votes: votes.all(axis=0),
        ),
    ],
    also_right=lambda votes: [np.bincount(column).argmax() for column in votes.T],
)


def rival_ballots(rng: Generator) -> Iterator[Case]:
    yield {"votes": np.array([[[1], [1], [0]], [[0], [1], [1]]]), "n_trees": 2}
    for shape, n_trees in (((3, 5, 4), 1), ((4, 6, 3), 3), ((5, 4, 6), 4)):
        yield {"votes": rng.integers(2, size=shape), "n_trees": n_trees}


FOREST_VARIANCE = Exercise(
    forest_variance,
    cases=rival_ballots,
    hints=(
        "Remove one axis at a time: first the trees, then the forests, then the emails.",
        "votes[:, :n_trees] is (forests, n_trees, m). Its mean over the trees is (forests, m), and "
        "the variance of that over the forests is (m,).",
        """
        shares = votes[:, ___].mean(axis=___)
        return shares.var(axis=___).mean()
        """,
    ),
    mistakes=[
        Mistake(
            "forests_sliced",
            "This keeps the first n_trees forests. The trees are axis 1: votes[:, :n_trees].",
            edited(forest_variance, {"[:, :n_trees]": "[:n_trees]"}),
        ),
        Mistake(
            "variance_within_a_forest",
            "This is how much one forest's trees disagree. Average them first, then compare the "
            "forests.",
            lambda votes, n_trees: votes[:, :n_trees].var(axis=1).mean(),
        ),
        Mistake(
            "variance_over_emails",
            "This is how much the emails differ. Take each email's variance over the forests.",
            lambda votes, n_trees: votes[:, :n_trees].mean(axis=1).var(axis=1).mean(),
        ),
        Mistake(
            "variance_of_everything",
            "This pools all the emails. Take the variance for each email, then the mean of those.",
            lambda votes, n_trees: votes[:, :n_trees].mean(axis=1).var(),
        ),
        Mistake(
            "standard_deviation",
            "This averages standard deviations. The variance is their square: use np.var.",
            lambda votes, n_trees: votes[:, :n_trees].mean(axis=1).std(axis=0).mean(),
        ),
        Mistake(
            "counts_for_shares",
            "This is the variance of the numbers of spam votes. Divide those by n_trees first, to "
            "make shares.",
            edited(forest_variance, {"mean(axis=1)": "sum(axis=1)"}),
        ),
        Mistake(
            "verdicts_for_shares",
            "This is the variance of the forests' verdicts. Keep their shares, without turning "
            "them into 0 or 1.",
            lambda votes, n_trees: (votes[:, :n_trees].mean(axis=1) > 0.5).var(axis=0).mean(),
        ),
    ],
    also_right=lambda votes, n: np.mean([np.var(v[:n].sum(axis=0) / n) for v in votes.T]),
)


def juries(rng: Generator) -> Iterator[Case]:
    yield {
        "votes": np.array([[1, 0, 1], [1, 1, 1], [0, 1, 1]]),
        "in_bag": np.array([[0, 1, 1], [0, 0, 1], [0, 1, 1]], dtype=bool),
        "y": np.array([1, 0, 1]),
    }
    for trees, m in ((4, 7), (5, 11), (7, 13), (6, 17)):
        votes, y = rng.integers(2, size=(trees, m)), rng.integers(2, size=m)
        in_bag = rng.random((trees, m)) < 0.5
        in_bag[:, 0] = True  # a row with no jury
        in_bag[:, 1], votes[:2, 1] = np.arange(trees) > 1, [0, 1]  # and one whose jury is tied
        yield {"votes": votes, "in_bag": in_bag, "y": y}


OUT_OF_BAG_ERROR = Exercise(
    out_of_bag_error,
    cases=juries,
    hints=(
        "Take one email at a time. Pick out the votes of the trees that did not see it.",
        "For email i those are votes[~in_bag[:, i], i]. If there are any, the verdict is whether "
        "their mean is above a half. Average the mistakes over the emails that got a verdict.",
        """
        wrong = []
        for i in range(len(y)):
            jury = votes[___, i]
            if len(jury) > 0:
                wrong.append((___) != y[i])
        return ___
        """,
    ),
    mistakes=[
        Mistake(
            "in_bag_trees_vote",
            "The trees that saw an email are judging it. Ask the others: ~in_bag.",
            lambda votes, in_bag, y: out_of_bag_error(votes, ~in_bag, y),
        ),
        Mistake(
            "all_trees_vote",
            "Every tree is voting, so this is the training error. Ask only those that did not see "
            "the email.",
            lambda votes, in_bag, y: np.mean(forest_vote(votes) != y),
        ),
        Mistake(
            "no_jury_is_ham",
            "An email that every tree saw is being called ham. Leave it out altogether.",
            edited(
                out_of_bag_error,
                {"len(jury) > 0": "True", "mean() > 0.5": "sum() > len(jury) / 2"},
            ),
        ),
        Mistake(
            "half_of_all_trees",
            "Spam needs more than half of the jury, but here it needs more than half of all the "
            "trees.",
            edited(out_of_bag_error, {"mean() > 0.5": "sum() > len(votes) / 2"}),
        ),
        Mistake(
            "count_for_share",
            "This is the number of mistakes. Divide it by the number of emails that got a verdict.",
            edited(out_of_bag_error, {"np.mean(wrong)": "np.sum(wrong)"}),
        ),
        Mistake(
            "divides_by_all",
            "The mistakes are divided by m. Divide by the number of emails that got a verdict.",
            edited(out_of_bag_error, {"np.mean(wrong)": "np.sum(wrong) / len(y)"}),
        ),
        Mistake(
            "tie_is_spam",
            "A tie has gone to spam. It takes more than half of the votes.",
            edited(out_of_bag_error, {"> 0.5": ">= 0.5"}),
        ),
    ],
    also_right=lambda votes, in_bag, y: np.mean(
        [round(v[~seen].mean()) != t for v, seen, t in zip(votes.T, in_bag.T, y) if not seen.all()]
    ),
)


def first_column_rule(X: Matrix) -> Vector:
    """(a model that says 1 where column 0 is above 2)"""
    return (np.asarray(X)[:, 0] > 2).astype(int)


def row_sum_rule(X: Matrix) -> Vector:
    """(a model that says 1 where a row's sum is above 0)"""
    return (np.sum(X, axis=1) > 0).astype(int)


def models_to_probe(rng: Generator) -> Iterator[Case]:
    yield {
        "predict": first_column_rule,
        "X": floats([[1, 7], [3, 8], [4, 9]]),
        "y": np.array([0, 1, 1]),
        "order": np.array([2, 0, 1]),
    }
    for m, n in ((9, 3), (14, 4), (20, 2)):
        X = rng.integers(-9, 10, (m, n)).astype(float)
        y = row_sum_rule(X) ^ (np.arange(m) < 2)  # the model starts with two mistakes
        yield {"predict": row_sum_rule, "X": X, "y": y, "order": rng.permutation(m)}


PERMUTATION_IMPORTANCE = Exercise(
    permutation_importance,
    cases=models_to_probe,
    hints=(
        "Measure the error once on X as it is. Then spoil one column at a time, each time in a "
        "fresh copy of X.",
        "The error rate is np.mean(predict(X) != y). Column j, shuffled, is X[order, j].",
        """
        before, rises = ___, []
        for j in range(___):
            spoilt = X.copy()
            spoilt[:, j] = ___
            rises.append(___ - before)
        return np.array(rises)
        """,
    ),
    mistakes=[
        Mistake(
            "shuffles_pile_up",
            "Earlier columns stay shuffled. Start each column from a fresh X.copy().",
            edited(
                permutation_importance,
                {"rises = []": "rises, X = [], X.copy()", "spoilt = X.copy()": "spoilt = X"},
            ),
        ),
        Mistake(
            "whole_rows_shuffled",
            "Every column is shuffled at once. Shuffle column j and leave the others in place.",
            edited(permutation_importance, {"spoilt[:, j] = X[order, j]": "spoilt = X[order]"}),
        ),
        Mistake(
            "shuffled_backwards",
            "The values are sent to the rows in order. Take them from those rows: X[order, j].",
            edited(
                permutation_importance, {"spoilt[:, j] = X[order, j]": "spoilt[order, j] = X[:, j]"}
            ),
        ),
        Mistake(
            "error_not_rise",
            "These are the errors after shuffling. Subtract the error on X as it is.",
            edited(permutation_importance, {" - before": ""}),
        ),
    ],
    also_right=lambda predict, X, y, order: [
        np.mean(predict(X) == y) - np.mean(predict(np.where(only, X[order], X)) == y)
        for only in np.eye(X.shape[1])
    ],
)

WORSE_TREES = Quiz(
    "worse_trees",
    right="b",
    options={
        "a": "They are grown in full, just as before, and alone they do slightly worse on new "
        "emails. The gain appears only in the vote.",
        "b": "A mistake costs nothing unless most trees make it at once. Different questions lead "
        "to different mistakes.",
        "c": "The features are drawn by chance, afresh for every question. A useless one is as "
        "likely to be offered as a good one.",
        "d": "Both crowds were given the very same bootstrap samples. Only the features on offer "
        "differed.",
    },
    hints=["Suppose that every tree made exactly the same mistakes. What would the vote gain?"],
)

A_THOUSAND_TREES = Quiz(
    "a_thousand_trees",
    right="d",
    options={
        "a": "Depth makes a model more flexible; more trees do not. They only make the same "
        "average steadier.",
        "b": "The trees of one forest all learn from the same emails, and no averaging removes "
        "what they have in common. The curves level off above zero.",
        "c": "A bootstrap sample is drawn from the whole training set each time. Nothing is used "
        "up.",
        "d": "The part of the variance that averaging can remove is mostly gone already. More "
        "trees cost time, but they do not overfit.",
    },
    hints=["Follow the curves in the explorer to the right. Where are they heading?"],
)

COPIED_WORD = Quiz(
    "copied_word",
    right="a",
    options={
        "a": "The questions are shared between the twins, so shuffling one spoils only some of "
        "them. A low importance does not prove that a feature is uninformative.",
        "b": "That needs every tree to rely on both at once. A question that uses one twin has "
        "no need of the other.",
        "c": "Importance measures how much this model leans on a column, and the model now has a "
        "second one to lean on.",
        "d": "Nothing removes repeated columns. Each twin is offered to some questions, and is "
        "chosen as readily as the other.",
    },
    hints=["When one twin is shuffled, what happens to the questions that ask about the other?"],
)
