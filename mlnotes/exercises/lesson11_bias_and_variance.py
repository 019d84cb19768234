"""Lesson 11: many models from one large sample, and where their error comes from."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.bias_variance import (
    bias_and_variance,
    collect_predictions,
    divide,
    estimate_truth,
    expected_error,
)
from mlnotes.checking import Case, Curve, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import floats, mean_learner, nearby_learner, nonzero


def large_samples(rng: Generator) -> Iterator[Case]:
    yield {"x": floats([1, 2, 3, 4, 5]), "y": floats([10, 20, 30, 40, 50]), "parts": 2}
    for m, parts in [(12, 3), (10, 4), (8, 3), (6, 6)]:
        yield {"x": nonzero(rng, m), "y": nonzero(rng, m), "parts": parts}


DIVIDE = Exercise(
    divide,
    cases=large_samples,
    hints=(
        "Cut x and y at the same places, then pair each piece of x with its piece of y.",
        "np.array_split(x, parts) is a list of `parts` arrays. The result is a list of `parts` "
        "pairs, (piece of x, piece of y).",
        "return list(zip(np.array_split(___, ___), ___))",
    ),
    mistakes=[
        Mistake(
            "not_paired",
            "This is all the pieces of x, then all the pieces of y. Pair them up, with zip.",
            lambda x, y, parts: (np.array_split(x, parts), np.array_split(y, parts)),
        ),
        Mistake(
            "drops_the_rest",
            "When m does not divide evenly, the rows left over are lost. np.array_split gives one "
            "each to the first parts.",
            lambda x, y, k: divide(x[: len(y) // k * k], y[: len(y) // k * k], k),
        ),
        Mistake(
            "rest_in_last",
            "The last part takes all the rows left over. Give one each to the first parts.",
            edited(divide, {"copy(), parts": "copy(), np.arange(1, parts) * (len(y) // parts)"}),
        ),
        Mistake(
            "dealt_like_cards",
            "The rows are dealt out in turn. Cut them into consecutive runs.",
            lambda x, y, parts: [(x[i::parts], y[i::parts]) for i in range(parts)],
        ),
        Mistake(
            "parts_as_size",
            "Each part has `parts` rows. That argument says how many parts there are.",
            edited(divide, {"copy(), parts": "copy(), range(parts, len(y), parts)"}),
        ),
        Mistake(
            "pair_reversed",
            "Each pair has y first. Put the piece of x first.",
            lambda x, y, parts: divide(y, x, parts),
        ),
    ],
    also_right=lambda x, y, parts: [
        (x[rows], y[rows]) for rows in np.array_split(range(len(y)), parts)
    ],
)


def small_samples(rng: Generator) -> Iterator[Case]:
    hand = [(floats([1, 2, 3]), floats([10, 20, 30])), (floats([4, 5]), floats([40, 50]))]
    yield {"learner": mean_learner, "samples": hand, "x_test": floats([0, 6, 9])}
    for parts, points in [(3, 2), (4, 5), (2, 3)]:
        samples = divide(nonzero(rng, 4 * parts), nonzero(rng, 4 * parts), parts)
        yield {"learner": nearby_learner, "samples": samples, "x_test": nonzero(rng, points)}


COLLECT_PREDICTIONS = Exercise(
    collect_predictions,
    cases=small_samples,
    hints=(
        "Loop over the samples. Each is a pair, which `for x, y in samples` unpacks.",
        "Row i is learner(x, y, x_test) for sample i. The result is (parts, points).",
        """
        rows = []
        for x, y in ___:
            rows.append(learner(___, ___, ___))
        return np.array(___)
        """,
    ),
    mistakes=[
        Mistake(
            "averaged",
            "This is the mean prediction. Keep every model's own row: we need their differences.",
            lambda *arguments: collect_predictions(*arguments).mean(axis=0),
        ),
        Mistake(
            "own_points",
            "Each model predicts at its own training x. To be compared, all must predict x_test.",
            lambda learner, samples, x_test: [learner(x, y, x) for x, y in samples],
        ),
    ],
    also_right=lambda learner, samples, x_test: [list(learner(*s, x_test)) for s in samples],
)


def repeated_points(rng: Generator) -> Iterator[Case]:
    yield {"x": floats([8, 9, 8, 8]), "y": floats([10, 50, 20, 60]), "x_test": floats([8, 9])}
    for points in (2, 3, 4):
        values = nonzero(rng, points + 1)
        x = rng.permutation(np.repeat(values, np.arange(points + 1) + 3))
        yield {"x": x, "y": nonzero(rng, len(x)), "x_test": values[:points]}


ESTIMATE_TRUTH = Exercise(
    estimate_truth,
    cases=repeated_points,
    curve=Curve("position in x_test", "truth", lambda case, got: (np.arange(len(got)), got)),
    hints=(
        "Take the test points one at a time. Pick out the y of the rows with that x.",
        "x == point is (m,), of True and False. y indexed with it holds the matching labels. The "
        "result has one mean for each entry of x_test.",
        "return np.array([np.mean(y[___]) for point in ___])",
    ),
    mistakes=[
        Mistake(
            "sums",
            "The matching labels are added up. Take their mean.",
            lambda x, y, x_test: [y[x == point].sum() for point in x_test],
        ),
        Mistake(
            "divides_by_all",
            "Each sum is divided by the number of all the rows. Divide by the number that match.",
            lambda x, y, x_test: [np.mean(y * (x == point)) for point in x_test],
        ),
        Mistake(
            "one_example",
            "This is one example's y, noise and all. Average all the examples with that x.",
            lambda x, y, x_test: [y[x == point][0] for point in x_test],
        ),
        Mistake(
            "median",
            "This is the median of the matching labels. Squared error calls for their mean.",
            lambda x, y, x_test: [np.median(y[x == point]) for point in x_test],
        ),
        Mistake(
            "every_value",
            "There is a mean for every value in x. Return one for each entry of x_test, in order.",
            lambda x, y, x_test: estimate_truth(x, y, np.unique(x)),
        ),
    ],
    also_right=lambda x, y, x_test: (x == x_test[:, None]) @ y / (x == x_test[:, None]).sum(1),
)


def prediction_tables(rng: Generator) -> Iterator[Case]:
    """One table is square, so that a wrong axis gives numbers to recognise, and not only errors."""
    yield {"predictions": floats([[1, 4], [3, 8], [5, 9]]), "truth": floats([2, 10])}
    for models, points in [(4, 3), (3, 5), (4, 4), (7, 2)]:
        truth = 2 * nonzero(rng, points)
        scatter = np.linspace(0.7, 2, points) * rng.normal(size=(models, points))
        yield {"predictions": (truth + nonzero(rng, points) + scatter).round(1), "truth": truth}


RESULTS = "float(bias_squared), float(variance)"  # what bias_and_variance returns

# Wrong formulas for each result, as name: (advice, formula). `center` is the mean prediction.
BIASES = {
    "bias_of_last_point": (
        "Only the last point's bias counts. In the loop over the points, add with +=, not =.",
        "(center - truth)[-1] ** 2 / len(truth)",
    ),
    "bias_of_each_model": (
        "The first result is each model's own squared distance from the truth, which holds the "
        "variance too. Average the models first, and compare that mean with the truth.",
        "np.mean((predictions - truth) ** 2)",
    ),
    "bias_of_first_model": (
        "The bias is measured from the first model alone. Use the mean of all the models.",
        "np.mean((predictions[0] - truth) ** 2)",
    ),
    "bias_of_last_model": (
        "The bias is measured from the last model alone. Use the mean of all the models.",
        "np.mean((predictions[-1] - truth) ** 2)",
    ),
    "bias_not_squared": (
        "The biases are averaged without being squared, so they cancel. Square each point's first.",
        "np.mean(center - truth)",
    ),
    "bias_reversed_not_squared": (
        "The biases are averaged without being squared, so they cancel. Square each point's first.",
        "-np.mean(center - truth)",
    ),
    "absolute_bias": (
        "The first result averages the absolute biases. It needs their squares.",
        "np.mean(abs(center - truth))",
    ),
    "bias_squared_late": (
        "The biases are averaged over the points and then squared, so too high here cancels too "
        "low there. Square each point's bias, then average.",
        "np.mean(center - truth) ** 2",
    ),
    "absolute_bias_squared_late": (
        "The absolute biases are averaged and then squared. Square each point's, then average.",
        "np.mean(abs(center - truth)) ** 2",
    ),
    "bias_squared_twice": (
        "The bias is squared twice. Square it once, at each point.",
        "np.mean((center - truth) ** 2) ** 2",
    ),
    "bias_doubled": (
        "Each bias is doubled, not squared. A power is written ** 2.",
        "np.mean((center - truth) * 2)",
    ),
    "one_mean_prediction": (
        "The mean prediction is one number for the whole table. Each point needs its own: axis=0.",
        "np.mean((predictions.mean() - truth) ** 2)",
    ),
    "mean_along_rows": (
        "The mean prediction is taken along each row. Models are rows, so average down each "
        "column, with axis=0, to get one for each point.",
        "np.mean((predictions.mean(axis=1) - truth) ** 2)",
    ),
    "errors_along_rows": (
        "The errors are averaged along each row, over the points. The bias at a point is the mean "
        "over the models: axis=0.",
        "np.mean((predictions - truth).mean(axis=1) ** 2)",
    ),
    "predictions_summed": (
        "The models' predictions are added up but not averaged. Divide by the number of models.",
        "np.mean((predictions.sum(axis=0) - truth) ** 2)",
    ),
    "predictions_over_points": (
        "The models' total is divided by the number of points. Divide by the number of models.",
        "np.mean((predictions.sum(axis=0) / len(truth) - truth) ** 2)",
    ),
    "median_prediction": (
        "The bias is measured from the median prediction. Use the mean.",
        "np.mean((np.median(predictions, axis=0) - truth) ** 2)",
    ),
    "truth_squared": (
        "Only the truth is squared. Put brackets round the difference: (mean − truth) ** 2.",
        "np.mean(center - truth ** 2)",
    ),
    "difference_of_squares": (
        "This is a difference of squares. Subtract first, then square.",
        "np.mean(center ** 2 - truth ** 2)",
    ),
    "one_truth": (
        "The truth is averaged into one number. Compare each point with its own truth.",
        "np.mean((center - truth.mean()) ** 2)",
    ),
    "column_against_flat": (
        "One of the mean prediction and the truth is a column and the other is flat, so "
        "subtracting pairs every point with every other. Keep both flat.",
        "np.mean((center - truth[:, None]) ** 2)",
    ),
    "variance_of_biases": (
        "The first result is the variance of the biases, which takes their mean off. Use the mean "
        "of their squares.",
        "np.var(center - truth)",
    ),
}

VARIANCES = {
    "variance_of_everything": (
        "The variance is taken over the whole table, so it also counts how the curve rises and "
        "falls from point to point. Take it down each column (axis=0), then average.",
        "predictions.var()",
    ),
    "variance_along_rows": (
        "The variance is taken along each row, over one model's points. It should compare the "
        "models at one point: axis=0.",
        "predictions.var(axis=1).mean()",
    ),
    "errors_vary_along_rows": (
        "The variance of the errors is taken along each row, over one model's points. It should "
        "compare the models at one point: axis=0.",
        "(predictions - truth).var(axis=1).mean()",
    ),
    "deviation_of_everything": (
        "The second result is the standard deviation of the whole table. Take the variance down "
        "each column (axis=0), then average.",
        "predictions.std()",
    ),
    "sample_variance": (
        "The variance divides by one less than the number of models. Divide by their number "
        "(ddof=0, numpy's default), or the error will not add up.",
        "predictions.var(axis=0, ddof=1).mean()",
    ),
    "standard_deviation": (
        "The second result averages standard deviations. The variance is their square: use var.",
        "predictions.std(axis=0).mean()",
    ),
    "deviation_squared_late": (
        "The standard deviations are averaged and then squared. Square each point's first.",
        "predictions.std(axis=0).mean() ** 2",
    ),
    "variance_squared": (
        "The variances are squared. A variance is a mean square already.",
        "np.mean(predictions.var(axis=0) ** 2)",
    ),
    "variance_around_truth": (
        "The scatter is measured around the truth, so it holds the bias too. Measure it around "
        "the models' own mean prediction.",
        "np.mean((predictions - truth) ** 2)",
    ),
    "bias_twice": (
        "The second result is the mean prediction's distance from the truth, which is bias² "
        "again. The variance compares each model with the mean prediction.",
        "np.mean((center - truth) ** 2)",
    ),
    "variance_of_the_mean": (
        "This is how much the mean prediction varies from point to point. The variance compares "
        "the models with each other, at each point.",
        "center.var()",
    ),
    "variance_of_model_means": (
        "Each model is averaged over its points before the models are compared. Compare them at "
        "each point, then average.",
        "predictions.mean(axis=1).var()",
    ),
    "variance_of_errors": (
        "The variance is taken over all the errors together, so it also counts how the bias "
        "differs from point to point. Take it down each column (axis=0), then average.",
        "(predictions - truth).var()",
    ),
    "variance_of_truth": (
        "The second result is the variance of the truth. It is the predictions' that we want.",
        "truth.var()",
    ),
    "squares_summed": (
        "The squared distances from the mean prediction are only added up. Take their mean.",
        "predictions.var(axis=0).mean() * predictions.size",
    ),
    "absolute_scatter": (
        "The second result averages absolute distances from the mean prediction. Square them.",
        "np.mean(abs(predictions - center))",
    ),
    "scatter_cancels": (
        "The variance comes out as 0. Distances from a mean always cancel, so square each model's "
        "distance from the mean prediction before any averaging.",
        "0.0",
    ),
    "not_centered": (
        "This is the mean of the squared predictions. Subtract the mean prediction first.",
        "np.mean(predictions ** 2)",
    ),
}

BIAS_AND_VARIANCE = Exercise(
    bias_and_variance,
    results=("bias_squared", "variance"),
    cases=prediction_tables,
    hints=(
        "Start with the mean prediction at each point. Bias compares it with the truth. Variance "
        "compares each model with it, and never looks at the truth.",
        "The mean down the columns of (models, points) is (points,). bias² is the mean of "
        "(that − truth)², and the variance is the mean of (predictions − that)².",
        """
        center = np.mean(predictions, axis=___)
        bias_squared = np.mean((___ - ___) ** 2)
        variance = np.mean((___ - ___) ** 2)
        return bias_squared, variance
        """,
    ),
    mistakes=[
        Mistake(
            "results_swapped",
            "Both numbers are right, in the wrong order. Return bias² first.",
            edited(bias_and_variance, {RESULTS: "variance, bias_squared"}),
        ),
        Mistake(
            "both_summed",
            "Both results are added up over the points. Take their means.",
            edited(
                bias_and_variance,
                {RESULTS: "np.sum((center - truth) ** 2), predictions.var(axis=0).sum()"},
            ),
        ),
        Mistake(
            "neither_averaged",
            "Both results have an entry for each point. Average each into one number.",
            edited(bias_and_variance, {RESULTS: "(center - truth) ** 2, predictions.var(axis=0)"}),
        ),
        Mistake(
            "results_added",
            "This is bias² plus variance. Return the two numbers apart, with a comma.",
            edited(bias_and_variance, {RESULTS: "bias_squared + variance"}),
        ),
        *(
            Mistake(name, advice, edited(bias_and_variance, {RESULTS: f"{formula}, ..."}))
            for name, (advice, formula) in BIASES.items()
        ),
        *(
            Mistake(name, advice, edited(bias_and_variance, {RESULTS: f"..., {formula}"}))
            for name, (advice, formula) in VARIANCES.items()
        ),
    ],
    also_right=lambda P, t: [
        sum((sum(column) / len(P) - true) ** 2 for column, true in zip(P.T, t)) / len(t),
        np.mean((P**2).mean(axis=0) - P.mean(axis=0) ** 2),
    ],
)


def noisy_tables(rng: Generator) -> Iterator[Case]:
    for case, sigma in zip(prediction_tables(rng), [3.0, 0.5, 1.5, 0.0, 4.0]):
        yield case | {"sigma": sigma}


EXPECTED_ERROR = Exercise(
    expected_error,
    cases=noisy_tables,
    hints=(
        "Your bias_and_variance gives two of the three terms. Which of the three is not yet a "
        "square?",
        "bias² + variance + σ². Each is one number, in the units of y squared.",
        """
        bias_squared, variance = bias_and_variance(___, ___)
        return ___ + ___ + ___
        """,
    ),
    mistakes=[
        Mistake(
            "noise_not_squared",
            "sigma is a standard deviation. The noise's share of the error is its square.",
            edited(expected_error, {"sigma**2": "sigma"}),
        ),
        Mistake(
            "no_noise",
            "This is the error against the truth. New examples have noise too: add σ².",
            edited(expected_error, {" + sigma**2": ""}),
        ),
        Mistake(
            "bias_squared_twice",
            "The bias is squared twice. bias_and_variance returns it squared already.",
            edited(expected_error, {"bias_squared +": "bias_squared**2 +"}),
        ),
        Mistake(
            "variance_squared",
            "The variance is squared. It is a mean of squares already.",
            edited(expected_error, {"+ variance": "+ variance**2"}),
        ),
        Mistake(
            "no_variance",
            "The variance is missing. This is the error of the mean prediction, not of one model.",
            edited(expected_error, {" + variance": ""}),
        ),
    ],
    also_right=lambda P, truth, sigma: np.mean((P - truth) ** 2) + sigma * sigma,
)

ONE_MISS = Quiz(
    "one_miss",
    right="d",
    options={
        "a": "Bias belongs to the mean of many models. One dart can land far from a centred group.",
        "b": "A tight group far from the bull would give this same miss, with almost no variance.",
        "c": "The miss is measured from the truth, which has the noise averaged out of it.",
        "d": "One dart cannot say whether the whole group is off centre or widely scattered. That "
        "is why we trained many models.",
    },
    hints=["Find a dart far from the bull on the boards above. On how many boards is there one?"],
)

WHAT_DATA_CURES = Quiz(
    "what_data_cures",
    right="b",
    options={
        "a": "With any amount of data, a line cannot bend to two rush hours. Its bias stays.",
        "b": "In a larger sample the accidents average out, so the fits agree more closely.",
        "c": "The noise is in each new hour that we predict. No training set can change that.",
        "d": "Compare the two lower dartboards: the groups differ in spread, not in their centres.",
    },
    hints=["Set the degree to 1 in the explorer, and watch each bar as the parts grow."],
)

RIDGE_TRADE = Quiz(
    "ridge_trade",
    right="a",
    options={
        "a": "Every fit is pulled towards the same flat model. The fits agree more, and their "
        "mean is further from the truth. Ridge wins when the first outweighs the second.",
        "b": "That is what a more flexible model does. The penalty makes a model less flexible.",
        "c": "Then the largest λ would be the best. But it predicts one price for every house.",
        "d": "The noise belongs to the data. No choice of model changes it.",
    },
    hints=["With an enormous λ, how alike are the fits from different samples? And how right?"],
)
