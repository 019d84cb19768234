import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate
from sklearn import datasets
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import check_estimator

from mlnotes.descent import DivergenceWarning, numerical_gradient
from mlnotes.models import ConvergenceWarning, ConvNet, MLPClassifier, NotFittedError, convnet, mlp

STEPS = [  # a forward step, its slopes along each argument, and the arguments' shapes
    (mlp.dense, mlp.dense_backward, [(3, 4), (4, 2), (2,)]),
    (mlp.relu, lambda *given: [mlp.relu_backward(*given)], [(3, 4)]),
    (convnet.pool_image, lambda *given: [convnet.pool_image_backward(*given)], [(5, 4, 2, 3)]),
    (
        convnet.convolve_image,
        lambda *given: [convnet.image_gradient(*given), convnet.filter_gradient(*given)],
        [(5, 4), (3, 2)],
    ),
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


@pytest.mark.parametrize("step, backward, shapes", STEPS)
def test_each_derivative_agrees_with_finite_differences(step, backward, shapes):
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=shape) for shape in shapes]
    grad = rng.normal(size=step(*arrays).shape)
    for array, slope in zip(arrays, backward(*arrays, grad), strict=True):
        expected = finite_differences(lambda: np.sum(step(*arrays) * grad), array)
        np.testing.assert_allclose(slope, expected, atol=1e-6)


@pytest.mark.parametrize("model", [MLPClassifier((4, 3), "tanh"), MLPClassifier(5), ConvNet(2, 3)])
def test_backpropagation_agrees_with_finite_differences(model):
    X, y = np.random.default_rng(0).normal(size=(6, 16)), np.arange(6) % 3
    network = next(model.staged_fit(X, y))
    cost, slopes = network._backward(X, y)
    assert cost == pytest.approx(log_loss(y, network.predict_proba(X)))
    for part, slope in zip(network.net_, slopes, strict=True):
        expected = finite_differences(lambda: mlp.cross_entropy(network._forward(X), y), part)
        np.testing.assert_allclose(slope, expected, atol=1e-6)


@given(st.integers(1, 4), st.integers(1, 4), st.integers(2, 4))
def test_one_hidden_layer_gives_the_lessons_gradients(n, width, k):
    rng = np.random.default_rng(0)
    X, y, net = rng.normal(size=(5, n)), rng.integers(k, size=5), mlp.random_net([n, width, k], rng)
    _, _, slopes = mlp.backpropagate(X, y, net, "relu")
    for slope, expected in zip(slopes, mlp.network_gradients(X, y, *net), strict=True):
        np.testing.assert_allclose(slope, expected)


@given(st.floats(1e-3, 1e6), st.sampled_from([-1, 1]))
def test_adams_first_step_is_one_step_size_downhill(size, sign):
    part = np.zeros(1)
    moved = mlp.Adam(part).step(part, np.array([sign * size]), 0.5)
    assert moved[0] == pytest.approx(-sign * 0.5, rel=1e-3)


@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 3), st.integers(1, 3))
def test_a_stack_gives_what_each_image_and_filter_give_alone(p, q, m, k):
    rng = np.random.default_rng(0)
    images, filters = rng.integers(3, size=(4, 6, m)), rng.integers(-1, 2, (p, q, k))  # many ties
    maps = convnet.convolve_image(images, filters)
    pooled = convnet.pool_image(maps)
    grad = rng.normal(size=pooled.shape)
    slopes = convnet.pool_image_backward(maps, grad)
    for i, j in np.ndindex(k, m):
        alone = correlate(images[..., j], filters[..., i], "valid")
        np.testing.assert_allclose(maps[..., i, j], alone)
        np.testing.assert_allclose(pooled[..., i, j], convnet.pool_image(alone))
        expected = convnet.pool_image_backward(alone, grad[..., i, j])
        np.testing.assert_allclose(slopes[..., i, j], expected)


def test_a_tie_in_pooling_passes_the_slope_once():
    assert convnet.pool_image_backward(np.ones((2, 2)), [[5]]).ravel().tolist() == [5, 0, 0, 0]


class ConvNetForTables(ConvNet):
    """scikit-learn's checks feed tables of any width. Here each number is drawn as 2 × 2 pixels."""

    def _rows(self, X, reset):
        return MLPClassifier._rows(self, X, reset)

    def _make_net(self, X):
        self.image_shape_ = (2, 2 * X.shape[1])
        super()._make_net(X)

    def _stack(self, X):
        return super()._stack(np.tile(X.repeat(2, axis=1), 2))


@pytest.mark.filterwarnings("ignore")
def test_convnet_passes_scikit_learns_estimator_checks_on_rows_drawn_as_images():
    model = ConvNetForTables(8, 16, batch_size=200, learning_rate_init=0.02, max_iter=15)
    results = check_estimator(model)
    assert sum(each["status"] == "passed" for each in results) > 30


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
def test_repeated_constant_and_offset_columns_do_no_harm():
    X, y = datasets.load_wine(return_X_y=True)
    X = np.c_[np.tile(X, 40) + 1.7e9, np.ones(len(X))]
    assert MLPClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.94


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_training_does_not_stop_at_the_best_straight_line(seed):
    model = MLPClassifier(seed=seed).fit(*datasets.make_moons(200, noise=0.25, random_state=seed))
    assert model.score(*datasets.make_moons(2000, noise=0.25, random_state=99)) > 0.9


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
    moons = datasets.make_moons(200, noise=0.3, random_state=0)
    with pytest.warns(category) as caught:
        MLPClassifier(**settings).fit(*moons)
        list(MLPClassifier(**settings).staged_fit(*moons))
    assert [warning.filename for warning in caught] == [__file__, __file__]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_training_that_overflows_leaves_no_model():
    model = MLPClassifier(learning_rate_init=1e200)
    with pytest.raises(ValueError, match="diverged"):
        model.fit([[0], [1]], [0, 1])
    with pytest.raises(NotFittedError):
        model.predict([[0]])


def test_stages_that_nobody_asks_for_leave_no_model():
    model = MLPClassifier()
    model.staged_fit([[0], [1]], [0, 1])
    with pytest.raises(NotFittedError):
        model.predict([[0]])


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
    fired = correlate(scaled, model.filters_[2], "same")
    np.testing.assert_allclose(maps[0, 2], np.maximum(fired, 0))
    with pytest.raises(ValueError, match=r"\(4, 5\), but the fit had \(5, 4\)"):
        model.predict(images.transpose(0, 2, 1))
    with pytest.raises(ValueError, match="if square"):
        ConvNet().fit(images.reshape(12, 20), y)
