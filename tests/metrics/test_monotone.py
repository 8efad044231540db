import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from reportgen.metrics.monotone import rising_rates


def test_rising_rates_match_scipy():
    rng = np.random.default_rng(0)
    mass, rates = rng.uniform(1, 50, 200), np.linspace(0, 0.5, 200) + rng.uniform(0, 0.5, 200)
    assert rising_rates(rates * mass, mass) == pytest.approx(isotonic_regression(rates, weights=mass).x)
