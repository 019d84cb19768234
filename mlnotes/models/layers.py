"""Lesson 20's steps, under the module name that stored notebooks import. See mlp.py."""

from mlnotes.models.mlp import cross_entropy as cross_entropy
from mlnotes.models.mlp import cross_entropy_backward as cross_entropy_backward
from mlnotes.models.mlp import dense as dense
from mlnotes.models.mlp import dense_backward as dense_backward
from mlnotes.models.mlp import relu as relu
from mlnotes.models.mlp import relu_backward as relu_backward
