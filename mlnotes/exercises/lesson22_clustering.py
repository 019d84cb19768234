"""Lesson 22: the two steps of k-means, its cost, its start, and a use for its centres."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import floats
from mlnotes.models.kmeans import (
    assign_clusters,
    inertia,
    run_kmeans,
    seeding_chances,
    typical_rows,
    update_centers,
)
from mlnotes.models.neighbors import squared_distances

SHAPES = [(7, 2, 3), (10, 3, 4), (13, 4, 2), (16, 2, 5)]  # rows, columns, centres


def three_points() -> Case:
    return {"X": floats([[0, 0], [2, 0], [5, 4]]), "centers": floats([[0, 1], [5, 2]])}


def scattered(rng: Generator) -> Iterator[Case]:
    """Rows and centres, with digits enough that no two distances are all but equal."""
    for m, n, k in SHAPES:
        yield {"X": rng.normal(1, 3, (m, n)).round(4), "centers": rng.normal(1, 2, (k, n)).round(4)}


def rows_and_centers(rng: Generator) -> Iterator[Case]:
    yield three_points()
    yield {"X": floats([[0, 0], [2, 0], [4, 0]]), "centers": floats([[3, 0], [1, 0]])}  # ties
    yield {"X": floats([[0, 0], [9, 9], [7, 0]]), "centers": floats([[5, 0], [3, 3]])}
    yield from scattered(rng)


ASSIGN_CLUSTERS = Exercise(
    assign_clusters,
    cases=rows_and_centers,
    hints=(
        "Make the table of distances from every row to every centre, then look along each row.",
        "squared_distances(X, centers) is (m, k). You want the place of each row's smallest entry.",
        "return squared_distances(___, ___).argmin(axis=___)",
    ),
    mistakes=[
        Mistake(
            "wrong_axis",
            "This is the closest row to each centre. Find the closest centre to each row.",
            typical_rows,
        ),
        Mistake(
            "distance_for_index",
            "These are the smallest squared distances. argmin gives the centre that has each.",
            edited(assign_clusters, {"argmin": "min"}),
        ),
        Mistake(
            "farthest",
            "Each row has gone to its farthest centre. Take the smallest distance.",
            edited(assign_clusters, {"argmin": "argmax"}),
        ),
        Mistake(
            "squares_the_sum",
            "Differences of opposite sign cancel. Square each one, then add them up.",
            lambda X, centers: ((X[:, None] - centers).sum(axis=2) ** 2).argmin(axis=1),
        ),
        Mistake(
            "absolute_differences",
            "This adds up absolute differences. A straight-line distance adds up their squares.",
            lambda X, centers: abs(X[:, None] - centers).sum(axis=2).argmin(axis=1),
        ),
        Mistake(
            "tie_goes_to_last",
            "A tie has gone to the later centre. Change centre only for a smaller distance.",
            lambda X, centers: len(centers) - 1 - assign_clusters(X, centers[::-1]),
        ),
    ],
    also_right=lambda X, centers: [np.linalg.norm(centers - row, axis=1).argmin() for row in X],
)


def labelled(rng: Generator) -> Iterator[Case]:
    """Labels that owe nothing to the distances. In each generated case, one cluster is empty."""
    yield three_points() | {"labels": np.array([0, 0, 1])}
    for case in scattered(rng):
        used = rng.permutation(len(case["centers"]))[1:]
        yield case | {"labels": rng.permutation(np.resize(used, len(case["X"])))}


UPDATE_CENTERS = Exercise(
    update_centers,
    cases=labelled,
    hints=(
        "Start from a copy of the centres, and overwrite each one that has any rows.",
        "X[labels == j] is cluster j's rows. Their mean along axis 0 is (n,), the new centre.",
        """
        moved = centers.copy()
        for j in range(___):
            members = X[___]
            if len(members) > 0:
                moved[j] = ___
        return moved
        """,
    ),
    mistakes=[
        Mistake(
            "mean_of_nothing",
            "A cluster with no rows has no mean. Leave its centre where it was.",
            edited(update_centers, {"len(members) > 0": "True"}),
        ),
        Mistake(
            "empty_goes_to_zero",
            "A centre with no rows has jumped to zero. Start from a copy of centers, not zeros.",
            edited(update_centers, {"centers.copy()": "np.zeros_like(centers)"}),
        ),
        Mistake(
            "empty_dropped",
            "A cluster with no rows has vanished. Keep all k centres, that one unmoved.",
            edited(update_centers, {"return moved": "return moved[np.unique(labels)]"}),
        ),
        Mistake(
            "no_axis",
            "All the columns are averaged into one number. Take the mean with axis=0.",
            edited(update_centers, {"axis=0": ""}),
        ),
        Mistake(
            "sums",
            "These are the sums of each cluster's rows. Divide by how many there are.",
            edited(update_centers, {"members.mean": "members.sum"}),
        ),
    ],
    also_right=lambda X, labels, centers: [
        np.average(X, axis=0, weights=labels == j) if j in labels else center
        for j, center in enumerate(centers)
    ],
)


INERTIA = Exercise(
    inertia,
    cases=labelled,
    hints=(
        "Line up each row with its own centre, and the rest is a sum of squares.",
        "centers[labels] is (m, n), like X. Square the differences, and add up all of them.",
        "return np.sum((___ - ___[___]) ** 2)",
    ),
    mistakes=[
        Mistake(
            "not_squared",
            "This adds up the distances. Add up their squares: no square root is needed.",
            lambda X, labels, centers: np.linalg.norm(X - centers[labels], axis=1).sum(),
        ),
        Mistake(
            "mean_over_entries",
            "This is the mean of the squared differences. Inertia is their sum.",
            edited(inertia, {"np.sum": "np.mean"}),
        ),
        Mistake(
            "squares_the_row_sum",
            "Each row's differences are added before they are squared, so they can cancel. Square "
            "each one first.",
            edited(inertia, {" ** 2": ".sum(axis=1) ** 2"}),
        ),
        Mistake(
            "ignores_labels",
            "Each row is measured to its closest centre. Use the one that labels gives it.",
            edited(inertia, {"[labels]": "[assign_clusters(X, centers)]"}),
        ),
        Mistake(
            "every_center",
            "Each row is measured to every centre. Count only its own.",
            edited(inertia, {"[labels]": "[:, None]"}),
        ),
    ],
    also_right=lambda X, labels, centers: squared_distances(X, centers)[
        range(len(X)), labels
    ].sum(),
)


def journeys(rng: Generator) -> Iterator[Case]:
    """Centres that start huddled at one end of a long cloud, and so take a while to settle."""
    yield {"X": floats([[0], [2], [9]]), "centers": floats([[0], [3]]), "iters": 1}
    for m, n, k, iters in ((20, 2, 3, 2), (30, 3, 4, 3), (25, 2, 2, 1)):
        X = rng.normal(size=(m, n)).round(4)
        X[:, 0] += np.arange(m)
        yield {"X": X, "centers": X[:k].copy(), "iters": iters}


def recursive_kmeans(X: Matrix, centers: Matrix, iters: int) -> tuple[Matrix, Vector]:
    labels = squared_distances(centers, X).argmin(axis=0)
    if iters == 0:
        return centers, labels
    return recursive_kmeans(X, update_centers(X, labels, centers), iters - 1)


RUN_KMEANS = Exercise(
    run_kmeans,
    results=("centers", "labels"),
    cases=journeys,
    hints=(
        "Assign and update in turn. After the last update, the labels are out of date.",
        "Each pass: labels from the current centres, then new centres from those labels. Assign "
        "once more at the end.",
        """
        for _ in range(___):
            labels = ___
            centers = ___
        return centers, ___
        """,
    ),
    mistakes=[
        Mistake(
            "stale_labels",
            "The labels are from before the last update. Assign once more, to the final centres.",
            edited(run_kmeans, {"centers, assign_clusters(X, centers)": "centers, labels"}),
        ),
        Mistake(
            "centers_never_move",
            "The centres never move. Is the result of update_centers kept? And does "
            "assign_clusters return an array? On a list, labels == j picks no rows.",
            lambda X, centers, iters: (centers, ...),
        ),
        Mistake(
            "one_iteration",
            "The centres move only once. Is the return inside the loop, or does each pass start "
            "from the first centres or the first labels?",
            lambda X, centers, iters: (run_kmeans(X, centers, 1)[0], ...),
        ),
        Mistake(
            "one_too_few",
            "There is one update too few. Make exactly iters of them.",
            lambda X, centers, iters: (run_kmeans(X, centers, iters - 1)[0], ...),
        ),
        Mistake(
            "one_too_many",
            "There is one update too many. Make exactly iters of them.",
            lambda X, centers, iters: (run_kmeans(X, centers, iters + 1)[0], ...),
        ),
    ],
    also_right=recursive_kmeans,
)


def seedings(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[0], [1], [3]]), "centers": floats([[0]])}
    for case in scattered(rng):
        yield case | {"centers": rng.choice(case["X"], len(case["centers"]), replace=False)}


SEEDING_CHANCES = Exercise(
    seeding_chances,
    cases=seedings,
    hints=(
        "Find how badly each row is served by the centres so far, then turn that into shares.",
        "The smallest entry in each row of squared_distances(X, centers) gives D², of shape (m,). "
        "Divide by its sum.",
        """
        closest = squared_distances(X, centers).___(axis=___)
        return ___ / ___
        """,
    ),
    mistakes=[
        Mistake(
            "not_squared",
            "These follow the distance. They should follow its square.",
            edited(seeding_chances, {".min(axis=0)": ".min(axis=0) ** 0.5"}),
        ),
        Mistake(
            "squared_twice",
            "The distances are squared twice. squared_distances has already done it once.",
            edited(seeding_chances, {".min(axis=0)": ".min(axis=0) ** 2"}),
        ),
        Mistake(
            "not_normalized",
            "These are the squared distances. Divide by their sum, so that they add up to 1.",
            edited(seeding_chances, {" / closest.sum()": ""}),
        ),
        Mistake(
            "every_center",
            "The distances to all the centres count here. Only the closest one should.",
            edited(seeding_chances, {".min(": ".sum("}),
        ),
        Mistake(
            "divided_by_largest",
            "These are divided by the largest. Divide by their sum, so that they add up to 1.",
            edited(seeding_chances, {"closest.sum()": "closest.max()"}),
        ),
        Mistake(
            "farthest_center",
            "This uses each row's farthest centre. Use its closest.",
            edited(seeding_chances, {".min(": ".max("}),
        ),
        Mistake(
            "latest_center",
            "Only the last centre is considered. Take the closest of them all.",
            edited(seeding_chances, {".min(axis=0)": "[-1]"}),
        ),
    ],
    also_right=lambda X, centers: (
        ((X - centers[labels := assign_clusters(X, centers)]) ** 2).sum(axis=1)
        / inertia(X, labels, centers)
    ),
)


def centers_among_rows(rng: Generator) -> Iterator[Case]:
    yield three_points()
    yield from scattered(rng)


TYPICAL_ROWS = Exercise(
    typical_rows,
    cases=centers_among_rows,
    hints=(
        "It is the same table of distances as for assign_clusters, read the other way.",
        "squared_distances(X, centers) is (m, k), and the result is (k,): one row number a column.",
        "return squared_distances(X, centers).___(axis=___)",
    ),
    mistakes=[
        Mistake(
            "wrong_axis",
            "This is the closest centre to each row. Find the closest row to each centre.",
            edited(typical_rows, {"axis=0": "axis=1"}),
        ),
        Mistake(
            "farthest",
            "This is the farthest row from each centre. Take the smallest distance.",
            edited(typical_rows, {"argmin": "argmax"}),
        ),
        Mistake(
            "rows_for_numbers",
            "These are the rows themselves. Return their numbers, so that we can look up labels.",
            lambda X, centers: X[typical_rows(X, centers)],
        ),
        Mistake(
            "distance_for_index",
            "These are the smallest squared distances. argmin gives the row that has each.",
            edited(typical_rows, {"argmin": "min"}),
        ),
    ],
    also_right=lambda X, centers: assign_clusters(centers, X),
)

SETTLED_CLUSTERS = Quiz(
    "settled_clusters",
    right="d",
    options={
        "a": "Each step is the best for what the other holds fixed, yet the pair can stick far "
        "from the best. The unlucky start did just that.",
        "b": "The same labels give the same means, which give the same labels. Nothing will ever "
        "move again.",
        "c": "k-means settles for any k on any data, even when there are no groups at all.",
        "d": "It is a local minimum. So we run k-means from several starts, and keep the run "
        "with the lowest inertia.",
    },
    hints=["Play all three starts in the explorer to the end, and compare their inertias."],
)

LOWEST_INERTIA_K = Quiz(
    "lowest_inertia_k",
    right="b",
    options={
        "a": "Nothing in the inertia knows about species. A fourth centre lowers it further, as "
        "the curve shows.",
        "b": "With a centre on every bird the inertia is zero, and nothing has been learned. "
        "Inertia can compare runs only at the same k.",
        "c": "One centre has the highest inertia of all. The sum has one term for each bird, "
        "whatever k is.",
        "d": "The bend is where the curve flattens, but it goes on falling after that.",
    },
    hints=["Can a further centre ever leave a bird farther from its closest one?"],
)

CLUSTER_NUMBERS = Quiz(
    "cluster_numbers",
    right="a",
    options={
        "a": "Cluster 3 is just whichever centre was drawn fourth. Someone has to look at a "
        "cluster to give it a meaning.",
        "b": "Even perfect clusters would score like this, unless their numbers happened to "
        "match the digits.",
        "c": "All the pixels are in the same unit already, and no scaling could tell k-means "
        "which cluster to call 3.",
        "d": "More iterations move the centres, but never change which one has which number.",
    },
    hints=["Shuffle the starting centres. What changes about the clusters, and what does not?"],
)
