"""Lesson 17: impurity, gain, the best question, and a tree of such questions."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import floats
from mlnotes.models.tree import (
    Tree,
    best_split,
    gini_impurity,
    grow_tree,
    midpoints,
    predict_with_tree,
    regression_stump,
    split_gain,
)

BETWEEN = "A threshold lies between two values, so no value equals it."


def groups(rng: Generator) -> Iterator[Case]:
    yield {"y": np.array([0, 0, 0, 1])}
    yield {"y": np.array([2, 2, 2])}
    for classes in ([0, 1, 2], [1, 3], [0, 1, 2, 4]):
        counts = rng.choice(np.arange(1, 7), len(classes), replace=False)
        yield {"y": rng.permutation(np.repeat(classes, counts))}


def larger_groups(rng: Generator) -> Iterator[Case]:
    """In a small group, the number of labels all but gives the result away."""
    yield {"y": rng.permutation(np.repeat([0, 1, 2], rng.integers(1, 15, 3)))}


GINI_IMPURITY = Exercise(
    gini_impurity,
    cases=groups,
    secret_cases=larger_groups,
    hints=(
        "Count each class, and turn the counts into shares of the group.",
        "1 − Σ p², where p = counts / m has one entry for each class.",
        """
        shares = np.bincount(___) / ___
        return 1 - np.sum(___)
        """,
    ),
    mistakes=[
        Mistake(
            "counts_for_shares",
            "The counts are squared as they are. Divide them by the size of the group first.",
            lambda y: 1 - np.sum(np.bincount(y) ** 2),
        ),
        Mistake(
            "always_zero",
            "The shares always add up to 1, so this is always 0. Square each one before adding.",
            lambda y: 0.0,
        ),
        Mistake(
            "only_m_squared",
            "Only the size of the group is squared. Put brackets round the share: (count / m) ** "
            "2.",
            lambda y: 1 - 1 / len(y),
        ),
        Mistake(
            "last_class_only",
            "Only the last class's share counts. Add each square to the total, with +=.",
            lambda y: 1 - np.mean(y == y.max()) ** 2,
        ),
        Mistake(
            "error_rate",
            "This uses the largest share alone. Add up the square of every class's share.",
            lambda y: 1 - np.bincount(y).max() / len(y),
        ),
        Mistake(
            "two_classes_only",
            "Only classes 0 and 1 are counted. There can be any number of classes.",
            lambda y: 1 - np.mean(y == 0) ** 2 - np.mean(y == 1) ** 2,
        ),
        Mistake(
            "three_classes_only",
            "Only classes 0, 1 and 2 are counted. There can be any number of classes.",
            lambda y: 1 - sum(np.mean(y == label) ** 2 for label in range(3)),
        ),
    ],
    also_right=lambda y: np.mean(y[:, None] != y),
)


def divided_groups(rng: Generator) -> Iterator[Case]:
    yield {"y": np.array([0, 0, 1, 0, 1]), "goes_left": np.arange(5) < 2}
    for m, on_left in ((8, 3), (11, 7), (13, 4)):
        y = np.r_[0, 1, rng.integers(3, size=m - 4), 1, 2]  # neither side is pure
        order = rng.permutation(m)
        yield {"y": y[order], "goes_left": order < on_left}


SPLIT_GAIN = Exercise(
    split_gain,
    cases=divided_groups,
    hints=(
        "Pick out the labels on each side. A side counts in proportion to its number of rows.",
        "G(y) − (m_left · G(left) + m_right · G(right)) / m. The right side is y[~goes_left].",
        """
        left, right = y[___], y[___]
        after = (len(left) * ___ + len(right) * ___) / ___
        return ___ - after
        """,
    ),
    mistakes=[
        Mistake(
            "sides_count_equally",
            "The two sides count equally here. Weight each by its share of the rows.",
            edited(split_gain, {"len(left)": "len(y) / 2", "len(right)": "len(y) / 2"}),
        ),
        Mistake(
            "no_weights",
            "Both impurities are subtracted in full. Weight each by its side's share of the rows.",
            edited(split_gain, {"len(left)": "len(y)", "len(right)": "len(y)"}),
        ),
        Mistake(
            "weights_swapped",
            "Each side has the other's weight. The left impurity goes with the left share.",
            edited(split_gain, {"(left) *": "(y[~goes_left]) *", "(right) *": "(y[goes_left]) *"}),
        ),
        Mistake(
            "impurity_after",
            "This is the impurity that remains. The gain is the impurity before, minus this.",
            edited(split_gain, {"gini_impurity(y) - after": "after"}),
        ),
        Mistake(
            "left_side_twice",
            "The left side stands in for both sides. The right one is y[~goes_left].",
            edited(split_gain, {"~goes_left": "goes_left"}),
        ),
        Mistake(
            "sizes_for_shares",
            "The weights are numbers of rows. Divide them by m, so that they add up to 1.",
            edited(split_gain, {"after / len(y)": "after"}),
        ),
        Mistake(
            "right_side_added",
            "The right side's impurity is added. Put brackets round both sides, and subtract that.",
            edited(split_gain, {"+ len(right)": "- len(right)"}),
        ),
    ],
    also_right=lambda y, left: sum(
        side.mean() * (gini_impurity(y) - gini_impurity(y[side])) for side in (left, ~left)
    ),
)


def questions(X: Matrix, y: Vector) -> list[tuple[int, float, float]]:
    """The feature, threshold and gain of every question that gains anything, the best last."""
    asked = [(j, t, split_gain(y, x <= t)) for j, x in enumerate(X.T) for t in midpoints(x)]
    return sorted((each for each in asked if each[2] > 1e-12), key=lambda each: each[2])


def clear_cut(X: Matrix, y: Vector, depth: int) -> bool:
    """Whether no tie between questions arises, down to this depth."""
    if depth == 0 or gini_impurity(y) == 0:
        return True
    ranked = questions(X, y)
    if len(ranked) < 2 or ranked[-1][2] - ranked[-2][2] < 1e-6:
        return False
    feature, threshold, _ = ranked[-1]
    left = X[:, feature] <= threshold
    return all(clear_cut(X[side], y[side], depth - 1) for side in (left, ~left))


def table(rng: Generator, m: int, n: int, depth: int) -> Case:
    """Rows with repeated values and three classes, from which only one tree can grow."""
    while True:
        X, y = rng.integers(-3, 6, (m, n)) * np.arange(1.0, n + 1), rng.integers(3, size=m)
        if gini_impurity(y) > 0.5 and clear_cut(X, y, depth):
            return {"X": X, "y": y}


def four_birds() -> Case:
    return {"X": floats([[1, 5], [2, 9], [3, 3], [4, 7]]), "y": np.array([0, 1, 0, 1])}


def tables(rng: Generator) -> Iterator[Case]:
    yield four_birds()
    for m, n in ((7, 2), (9, 3), (12, 4)):
        yield table(rng, m, n, 1)
    values = np.sort(rng.choice(20, 5, replace=False)).astype(float)[:, None]
    yield {"X": values, "y": np.array([1, 0, 0, 0, 0])}  # the first cut wins
    yield {"X": np.c_[0 * values, values], "y": np.array([2, 2, 2, 2, 1])}  # the very last does
    yield {"X": values, "y": np.ones(5, dtype=int)}


BEST_SPLIT = Exercise(
    best_split,
    results=("feature", "threshold", "gain"),
    cases=tables,
    hints=(
        "Two loops, one over the columns and one over that column's thresholds. Remember the best "
        "question so far, starting from 0, 0, 0.",
        "With values = np.unique(X[:, j]), the thresholds are (values[:-1] + values[1:]) / 2. "
        "Each is scored by split_gain(y, X[:, j] <= threshold).",
        """
        best = (0, 0.0, 0.0)
        for feature in range(___):
            values = np.unique(___)
            for threshold in ___:
                gain = split_gain(y, ___)
                if gain > ___:
                    best = ___
        return best
        """,
    ),
    mistakes=[
        Mistake(
            "threshold_on_a_value",
            "The threshold is one of the values. Put it halfway to the next value up.",
            edited(best_split, midpoints=lambda x: np.unique(x)[:-1]),
        ),
        Mistake(
            "unsorted_neighbors",
            "The thresholds lie between neighbouring rows. Put the values in order first, with "
            "np.unique.",
            edited(best_split, midpoints=lambda x: (x[:-1] + x[1:]) / 2),
        ),
        Mistake(
            "only_upper_value_halved",
            "Only the upper of two neighbours is halved. Put brackets round their sum.",
            edited(
                best_split,
                midpoints=edited(
                    midpoints, {"(values[:-1] + values[1:])": "values[:-1] + values[1:]"}
                ),
            ),
        ),
        Mistake(
            "first_feature_only",
            "Only column 0 is searched. Try every column, and return after both loops.",
            lambda X, y: best_split(X[:, :1], y),
        ),
        Mistake(
            "last_feature_only",
            "Only the last column counts. Set the best so far once, before both loops.",
            edited(best_split, {"enumerate(X.T)": "list(enumerate(X.T))[-1:]"}),
        ),
        Mistake(
            "last_gain_wins",
            "This is the last question that gains anything. When you keep a question, keep its "
            "gain too, as the one to beat.",
            edited(best_split, {"gain > best[2]": "gain > 0"}),
        ),
        Mistake(
            "last_threshold_missed",
            "The highest threshold of each column is never tried: the loop stops one short.",
            edited(best_split, {"midpoints(column)": "midpoints(column)[:-1]"}),
        ),
        Mistake(
            "asks_for_nothing",
            "When no question gains anything, return 0, 0, 0. Start from that, and replace it only "
            "for a gain that is strictly greater.",
            edited(best_split, {"(0, 0.0, 0.0)": "(0, 0.0, -1.0)"}),
        ),
    ],
    equivalent={
        "gain = split_gain(y, column < threshold)": BETWEEN,
        "gain = split_gain(y, column >= threshold)": "Swapping the sides leaves the gain the same.",
    },
    also_right=lambda X, y: [(0, 0, 0), *questions(X, y)][-1],
)


def tables_and_depths(rng: Generator) -> Iterator[Case]:
    yield four_birds() | {"depth": 2}
    for m, n, depth in ((6, 2, 0), (9, 3, 1), (14, 2, 2)):
        yield table(rng, m, n, depth) | {"depth": depth}
    yield {"X": floats([[1], [1], [1], [4], [4]]), "y": np.array([0, 2, 2, 1, 0]), "depth": 3}


def grow_by_ranking(X: Matrix, y: Vector, depth: int) -> Tree:
    if depth == 0 or not (ranked := questions(X, y)):
        return {"label": max(sorted(y), key=list(y).count)}
    feature, threshold, _ = ranked[-1]
    sides = X[:, feature] < threshold, X[:, feature] > threshold
    return question(feature, threshold, *(grow_by_ranking(X[s], y[s], depth - 1) for s in sides))


GROW_TREE = Exercise(
    grow_tree,
    cases=tables_and_depths,
    equivalent={"goes_left = X[:, feature] < threshold": BETWEEN},
    hints=(
        "First decide whether to stop. If not, divide both X and y by the best question, and let "
        "grow_tree itself deal with each side.",
        "Stop if depth == 0 or gain == 0, with the label np.bincount(y).argmax(). Otherwise the "
        "left tree grows from X[goes_left] and y[goes_left], with depth − 1.",
        """
        feature, threshold, gain = best_split(X, y)
        if ___ or ___:
            return {"label": ___}
        goes_left = ___
        left = grow_tree(___, ___, ___)
        right = grow_tree(___, ___, ___)
        return {"feature": feature, "threshold": threshold, "left": left, "right": right}
        """,
    ),
    mistakes=[
        Mistake(
            "one_level_too_deep",
            "The tree asks one question too many. At depth 0 it must be a leaf.",
            lambda X, y, depth: grow_tree(X, y, depth + 1),
        ),
        Mistake(
            "one_level_too_shallow",
            "The tree stops a level early. At depth 1 it may still ask one question.",
            edited(grow_tree, {"depth == 0": "depth <= 1"}),
        ),
        Mistake(
            "depth_not_lowered",
            "The tree never runs out of depth. Grow each side with depth − 1.",
            edited(grow_tree, {"depth - 1": "depth"}),
        ),
        Mistake(
            "sides_swapped",
            'The two sides are swapped. Rows at or below the threshold belong under "left".',
            edited(grow_tree, {"<= threshold": "> threshold"}),
        ),
        Mistake(
            "splits_without_gain",
            "It goes on splitting when no question gains anything, which can leave a side with no "
            "rows. Return a leaf when the gain is 0, too.",
            edited(grow_tree, {" or gain == 0": ""}),
        ),
        Mistake(
            "bare_leaves",
            'The leaves are bare numbers. Put each in a dictionary: {"label": ...}.',
            edited(
                grow_tree, {'{"label": int(np.bincount(y).argmax())}': "np.bincount(y).argmax()"}
            ),
        ),
        Mistake(
            "first_label",
            "Each leaf takes its first row's label. A leaf can be mixed: take the commonest.",
            edited(grow_tree, {"np.bincount(y).argmax()": "y[0]"}),
        ),
        Mistake(
            "count_for_label",
            "Each leaf holds the largest count. Use argmax, which gives the class that has it.",
            edited(grow_tree, {"argmax": "max"}),
        ),
    ],
    also_right=grow_by_ranking,
)


def question(feature: int, threshold: float, left: Tree | int, right: Tree | int) -> Tree:
    yes, no = (side if isinstance(side, dict) else {"label": side} for side in (left, right))
    return {"feature": feature, "threshold": threshold, "left": yes, "right": no}


def trees_and_rows(rng: Generator) -> Iterator[Case]:
    yield {"tree": question(1, 6.0, 0, 1), "X": floats([[9, 2], [1, 8], [3, 6]])}
    for m in (7, 12):
        a, b, c, d = rng.integers(2, 7, 4).astype(float).tolist()
        tree = question(2, a, question(0, b, 1, question(1, c, 2, 0)), question(1, d, 3, 1))
        yield {"tree": tree, "X": np.vstack([[b + 1, c, a], rng.integers(9, size=(m, 3))])}
    yield {"tree": {"label": 2}, "X": floats([[1, 5], [4, 3], [0, 0]])}


def label_of(node: Tree, row: Vector) -> int:
    """The label for one row, by recursion."""
    if "label" in node:
        return node["label"]
    return label_of(node["right" if row[node["feature"]] > node["threshold"] else "left"], row)


PREDICT_WITH_TREE = Exercise(
    predict_with_tree,
    cases=trees_and_rows,
    hints=(
        "For each row, start at the top and keep stepping down until you stand on a leaf.",
        'While "label" is not in node: move to node["left"] if row[node["feature"]] <= '
        'node["threshold"], and otherwise to node["right"].',
        """
        labels = []
        for row in X:
            node = ___
            while "label" not in node:
                node = node["left"] if ___ else ___
            labels.append(___)
        return np.array(labels)
        """,
    ),
    mistakes=[
        Mistake(
            "equal_goes_right",
            "A value equal to the threshold goes left. Use <=, not <.",
            edited(predict_with_tree, {"<=": "<"}),
        ),
        Mistake(
            "sides_swapped",
            "The rows go the wrong way. At or below the threshold is left.",
            edited(predict_with_tree, {"<=": ">"}),
        ),
        Mistake(
            "top_feature_throughout",
            "Every question looks at the top question's feature. Take the feature from the node "
            "that you have reached.",
            edited(predict_with_tree, {'node["feature"]': 'tree["feature"]'}),
        ),
        Mistake(
            "one_question_only",
            "Only one question is asked. Keep stepping down, with while, until the node is a leaf.",
            edited(
                predict_with_tree, {'"label" not in node': '"label" not in node and node is tree'}
            ),
        ),
        Mistake(
            "stays_on_first_leaf",
            "Every row gets the first row's label. Go back to the top of the tree for each row.",
            lambda tree, X: [label_of(tree, X[0])] * len(X),
        ),
    ],
    also_right=lambda tree, X: [label_of(tree, row) for row in X],
)


def scatters(rng: Generator) -> Iterator[Case]:
    yield {"x": floats([1, 2, 4]), "y": floats([30, 26, 14])}
    yield {"x": np.arange(8.0), "y": floats([2, 1, 3, 1, 5, 4, 6, 10])}  # variances choose 6.5
    yield {"x": floats([3, 1, 2, 5]), "y": floats([2, 9, 1, 3])}
    for m in (6, 9, 12, 15):
        x = rng.permutation(np.r_[1, 8, rng.integers(10, size=m - 2)]).astype(float)
        yield {"x": x, "y": rng.normal(20, 6, m).round(4)}


REGRESSION_STUMP = Exercise(
    regression_stump,
    results=("threshold", "left_mean", "right_mean"),
    cases=scatters,
    equivalent={
        "left, right = (y[x <= threshold], y[x >= threshold])": BETWEEN,
        "left, right = (y[x < threshold], y[x > threshold])": BETWEEN,
    },
    hints=(
        "Search the same thresholds as in best_split, but keep the one with the least error.",
        "A side's error is np.sum((side − side.mean()) ** 2). Add the errors of the two sides.",
        """
        values, least = np.unique(x), np.inf
        for threshold in ___:
            left, right = ___, ___
            error = ___ + ___
            if error < least:
                least, best = error, (___, ___, ___)
        return best
        """,
    ),
    mistakes=[
        Mistake(
            "variances_added",
            "Each side's squared errors are averaged, so a tiny side counts as much as a large "
            "one. Sum them.",
            edited(regression_stump, squared_error=np.var),
        ),
        Mistake(
            "threshold_on_a_value",
            "The threshold is one of the values. Put it halfway to the next value up.",
            edited(regression_stump, midpoints=lambda x: np.unique(x)[:-1]),
        ),
        Mistake(
            "absolute_errors",
            "This threshold has the least absolute error. Square each distance from the mean.",
            edited(regression_stump, squared_error=lambda y: np.sum(abs(y - y.mean()))),
        ),
        Mistake(
            "largest_error",
            "This is the worst threshold. A gain should be large, but an error should be small.",
            edited(regression_stump, {"min(options)": "max(options)"}),
        ),
        Mistake(
            "means_of_last_cut",
            "These are the last threshold's means. Keep them only when the error is a new low.",
            lambda x, y: (..., y[x < x.max()].mean(), y[x == x.max()].mean()),
        ),
    ],
    also_right=lambda x, y: max(  # the least error is left where the two means explain the most
        ((cut, y[x < cut].mean(), y[x > cut].mean()) for cut in midpoints(x)),
        key=lambda stump: np.var(np.where(x < stump[0], *stump[1:])),
    ),
)

SAME_ANSWER_TWICE = Quiz(
    "same_answer_twice",
    right="c",
    options={
        "a": "With no gain, grow_tree makes a leaf. So this question did gain something.",
        "b": "A leaf takes its commonest label, and Gentoo is the commonest on both sides.",
        "c": "Gini rewards purer groups, whether or not the vote changes. It has set the doubtful "
        "birds apart, where a further question could sort them.",
        "d": "The tree has never seen the test birds. Every question comes from the training set.",
    },
    hints=["Does split_gain look at which class wins on each side, or at something else?"],
)

FLIPPERS_IN_METERS = Quiz(
    "flippers_in_meters",
    right="a",
    options={
        "a": "A gain depends only on which birds fall on each side, and their order is unchanged. "
        "Trees need no feature scaling.",
        "b": "That would happen to nearest neighbours, which add up distances. A tree never "
        "compares one column's numbers with another's.",
        "c": "That is a trouble of gradient descent. A tree takes no steps: it tries every cut.",
        "d": "There is one threshold between each two neighbouring values, whatever their unit.",
    },
    hints=["split_gain is given the labels and a mask. Would any of the masks be different?"],
)

HEAVIER_THAN_ANY = Quiz(
    "heavier_than_any",
    right="d",
    options={
        "a": "A line would carry the trend on. A leaf holds one number, and has no slope.",
        "b": "The overall mean is the answer before any question. This car still goes down the "
        "tree, to the right every time.",
        "c": "Every question can be answered for any weight, so every car reaches a leaf.",
        "d": "It is above every threshold, so it lands with the heaviest training cars and gets "
        "their mean. Beyond its data, a tree is flat.",
    },
    hints=["Walk the car down the tree. How does it answer each question about its weight?"],
)
