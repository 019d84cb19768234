"""Random regression problems, for property-based tests."""

import numpy as np
from hypothesis import strategies as st

generators = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def regressions(draw):
    """X, y and theta. X has a column of ones, then independent columns on different scales."""
    rng, n = draw(generators), draw(st.integers(1, 5))
    m = n + draw(st.integers(6, 40))
    X = np.column_stack([np.ones(m), rng.normal(1, 1, (m, n)) * 10 ** rng.uniform(-1, 1, n)])
    return X, X @ rng.normal(size=n + 1) + rng.normal(size=m), rng.normal(size=n + 1)
