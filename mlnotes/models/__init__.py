"""The models of the course: `Model().fit(X, y).predict(X)`."""

from sklearn.exceptions import ConvergenceWarning as ConvergenceWarning
from sklearn.exceptions import NotFittedError as NotFittedError

from mlnotes.models.base import ScaleWarning as ScaleWarning
from mlnotes.models.bayesian import BayesianLinearRegression
from mlnotes.models.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from mlnotes.models.convnet import ConvNet
from mlnotes.models.forest import RandomForestClassifier, RandomForestRegressor
from mlnotes.models.kernel_regression import KernelRegression
from mlnotes.models.kmeans import KMeans
from mlnotes.models.lasso import Lasso
from mlnotes.models.linear import LinearRegression, Ridge
from mlnotes.models.logistic import LogisticRegression
from mlnotes.models.mlp import MLPClassifier
from mlnotes.models.naive_bayes import BernoulliNB, GaussianNB
from mlnotes.models.neighbors import KNeighborsClassifier
from mlnotes.models.svm import SVM
from mlnotes.models.tree import DecisionTreeClassifier, DecisionTreeRegressor

__all__ = [  # the models only
    "BayesianLinearRegression",
    "Lasso",
    "LinearRegression",
    "LogisticRegression",
    "Ridge",
    "SVM",
    "KNeighborsClassifier",
    "KernelRegression",
    "BernoulliNB",
    "GaussianNB",
    "KMeans",
    "ConvNet",
    "MLPClassifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
]
