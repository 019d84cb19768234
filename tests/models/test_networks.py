import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate
from sklearn import datasets
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from mlnotes.descent import DivergenceWarning, numerical_gradient
from mlnotes.models import ConvergenceWarning, ConvNet, MLPClassifier, layers
from mlnotes.models.backprop import Layer, backpropagate, forward

STEPS = [
    (layers.dense, [(3, 4), (4, 2), (2,)]),
    (layers.relu, [(3, 4)]),
    (layers.tanh, [(3, 4)]),
    (layers.pad, [(2, 3, 2, 2)]),
    (layers.convolve, [(2, 5, 4, 2), (3, 2, 2, 3), (3,)]),
    (layers.max_pool, [(2, 5, 4, 2)]),
    (layers.flatten, [(2, 3, 2, 2)]),
]


def finite_differences(cost, array):
    """The slope of cost() along each entry of an array that it reads."""

    def nudged(values):
        array.flat = values
        return cost()

    start = array.flatten()
    slopes = numerical_gradient(nudged, start, 1e-6)
    array.flat = start
    return slopes.reshape(array.shape)


@pytest.mark.parametrize("step, shapes", STEPS)
def test_each_derivative_agrees_with_finite_differences(step, shapes):
    rng = np.random.default_rng(0)
    X, *parameters = arrays = [rng.normal(size=shape) for shape in shapes]
    grad = rng.normal(size=step(*arrays).shape)
    for array, slope in zip(arrays, Layer(step, *parameters).backward(X, grad), strict=True):
        expected = finite_differences(lambda: np.sum(step(*arrays) * grad), array)
        np.testing.assert_allclose(slope, expected, atol=1e-6)


@pytest.mark.parametrize("model", [MLPClassifier((4, 3), "tanh"), MLPClassifier(5), ConvNet(2, 3)])
def test_backpropagation_agrees_with_finite_differences(model):
    X, y = np.random.default_rng(0).normal(size=(6, 16)), np.arange(6) % 3
    network = next(model.staged_fit(X, y))
    stack, inputs = network.layers_, network._inputs(X)
    loss, gradients = backpropagate(stack, inputs, y)
    assert loss == pytest.approx(log_loss(y, network.predict_proba(X)))
    parameters = [parameter for layer in stack for parameter in layer.parameters]
    for parameter, slope in zip(parameters, gradients, strict=True):
        expected = finite_differences(
            lambda: layers.cross_entropy(forward(stack, inputs)[-1], y), parameter
        )
        np.testing.assert_allclose(slope, expected, atol=1e-6)


@given(st.integers(1, 4), st.integers(1, 4), st.integers(1, 3))
def test_convolve_equals_scipy(p, q, channels):
    rng = np.random.default_rng(0)
    image, kernel = rng.normal(size=(4, 6, channels)), rng.normal(size=(p, q, channels))
    ours = layers.convolve(image[None], kernel[..., None], [2])[0]
    np.testing.assert_allclose(ours, correlate(image, kernel, "valid") + 2)


def test_a_tie_in_pooling_passes_the_slope_once():
    slopes = layers.max_pool_backward(np.ones((1, 2, 2, 1)), [[[[5]]]])
    assert slopes.ravel().tolist() == [5, 0, 0, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind, least", [(MLPClassifier, 0.96), (ConvNet, 0.97)])
@pytest.mark.parametrize("split", [0, 1])
def test_held_out_digits(kind, least, split):
    digits = datasets.load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(*digits, random_state=split)
    assert kind().fit(X, y).score(X_test, y_test) >= least


@pytest.mark.filterwarnings("error")
def test_unscaled_columns_fit_well():
    X, y = datasets.load_wine(return_X_y=True)
    assert MLPClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.94


@pytest.mark.filterwarnings("error")
def test_four_rows_are_enough_to_learn_xor():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert MLPClassifier().fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize(
    "settings, category",
    [
        ({"max_iter": 3}, ConvergenceWarning),
        ({"learning_rate_init": 1e-7}, ConvergenceWarning),
        ({"learning_rate_init": 100}, DivergenceWarning),
    ],
)
def test_bad_training_says_so(settings, category):
    with pytest.warns(category) as caught:
        MLPClassifier(**settings).fit(*datasets.make_moons(200, noise=0.3, random_state=0))
    assert [warning.filename for warning in caught] == [__file__]


def test_training_that_overflows_leaves_no_model():
    with pytest.raises(ValueError, match="diverged"):
        MLPClassifier(learning_rate_init=1e200).fit([[0], [1]], [0, 1])


def test_stages_are_snapshots_that_end_in_the_fit():
    X, y = datasets.load_iris(return_X_y=True)
    stages, whole = list(MLPClassifier().staged_fit(X, y)), MLPClassifier().fit(X, y)
    assert [stage.n_iter_ for stage in stages] == list(range(1, len(whole.loss_curve_) + 1))
    assert log_loss(y, stages[4].predict_proba(X)) == pytest.approx(whole.loss_curve_[5])
    np.testing.assert_array_equal(stages[-1].predict_proba(X), whole.predict_proba(X))


def test_images_may_be_flat_or_oblong():
    images, y = np.random.default_rng(0).normal(size=(12, 5, 4)), np.arange(12) % 2
    model = ConvNet(n_filters=6).fit(images, y)
    assert model.score(images, y) == model.score(images.reshape(12, 20), y) == 1
    maps, scaled = model.feature_maps(images), (images[0] - model.mean_) / model.scale_
    assert maps.shape == (12, 6, 5, 4)
    fired = correlate(scaled, model.filters_[2], "same") + model.layers_[1].parameters[1][2]
    np.testing.assert_allclose(maps[0, 2], np.maximum(fired, 0))
    with pytest.raises(ValueError, match=r"\(4, 5\), but the fit had \(5, 4\)"):
        model.predict(images.transpose(0, 2, 1))
    with pytest.raises(ValueError, match="if square"):
        ConvNet().fit(images.reshape(12, 20), y)
