"""How sure a fit is: covariance, Firth's method, separation and diagnostics."""

from logreg_core.maths.inference.covariance import covariance, sandwich_covariance
from logreg_core.maths.inference.diagnostics import (
    cooks_distances,
    proportional_odds_test,
    variance_inflation,
)
from logreg_core.maths.inference.firth import solve_firth, with_firth_prior
from logreg_core.maths.inference.intervals import Profile
from logreg_core.maths.inference.separation import Separation, find_separation
from logreg_core.maths.inference.subspace import minimize_along

__all__ = [
    "Profile",
    "Separation",
    "cooks_distances",
    "covariance",
    "find_separation",
    "minimize_along",
    "proportional_odds_test",
    "sandwich_covariance",
    "solve_firth",
    "variance_inflation",
    "with_firth_prior",
]
