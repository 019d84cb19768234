"""The reference implementations, checks and hints of the mlnotes course."""

import importlib
from typing import Any

from mlnotes.baseline import majority_label, word_evidence
from mlnotes.basics import center_columns, feature_means, price_per_area, weighted_totals
from mlnotes.bias_variance import (
    bias_and_variance,
    bias_variance_experiment,
    collect_predictions,
    divide,
    estimate_truth,
    expected_error,
    model_bias_variance,
)
from mlnotes.cost import (
    best_on_grid,
    compute_cost,
    compute_gradient,
    cost_grid,
    explain_gap,
    predict,
)
from mlnotes.descent import (
    DivergenceWarning,
    descent_step,
    gradient_descent,
    minibatch_epoch,
    numerical_gradient,
    repaired_descent,
    steps_to_settle,
)
from mlnotes.features import (
    add_intercept,
    interactions,
    one_hot,
    page_features,
    polynomial_features,
    quadratic_features,
)
from mlnotes.least_squares import (
    back_substitute,
    fit_polynomial,
    normal_equation,
    parameter_wobble,
    predict_polynomial,
    qr_solve,
    residual_products,
)
from mlnotes.losses import (
    classify,
    hinge_loss,
    logistic_loss,
    margin,
    minimize_loss,
    sigmoid,
    softmax,
    squared_loss,
    total_loss,
)
from mlnotes.regularization import (
    l1_penalty,
    l2_penalty,
    lasso_step,
    ridge_cost,
    ridge_gradient,
    ridge_solve,
    soft_threshold,
)
from mlnotes.scaling import (
    apply_scaling,
    mean_normalize,
    scaled_descent,
    standardize,
    unscale_theta,
)
from mlnotes.validation import (
    accuracy,
    confusion_counts,
    cross_validated_error,
    k_folds,
    learning_curve,
    mean_squared_error,
    precision_and_recall,
    r_squared,
    rmse,
    split_by_time,
    standard_error,
    train_test_split,
)

# These load on first use, so that `import mlnotes` costs little more than `import numpy`.
_PACKAGES = ("datasets", "models", "plots")
_LATER = {
    "CheckFailed": "checking",
    "check": "exercises.session",
    "hint": "exercises.session",
    "progress": "course.progress",
    "yours": "exercises.session",
}


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"mlnotes.{name}")
    if name in _LATER:
        return getattr(importlib.import_module(f"mlnotes.{_LATER[name]}"), name)
    raise AttributeError(f"module 'mlnotes' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_PACKAGES, *_LATER})
