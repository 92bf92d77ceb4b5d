"""Which pairs of columns would explain most of what the model has missed: all in one product."""

from collections.abc import Sequence

import numpy as np

from logreg_core.maths.arrays import Floats, chunks
from logreg_core.maths.objective import Objective
from logreg_core.model.automatic.evidence import free_share, row_derivatives
from logreg_core.model.automatic.groups import Group, Values
from logreg_core.model.automatic.priors import PAIR_PARTS, Offer

MOST_PAIRS = 30
# A pair is shown as a finding, so the odds against it are never taken as less than this.
LEAST_ODDS = 3
FUNCTIONS_A_COLUMN = 10
# A pair is tried with each of these variances, in squared log-odds.
VARIANCES = np.geomspace(0.01, 2.56, 5)
# An effect of this size, in log-odds, is as good as none.
NEGLIGIBLE = 0.05


class PairScreen:
    def __init__(self, offers: Sequence[Offer], values: Values, singles: Sequence[Group]) -> None:
        factors, owners, profiles = [], [], []
        for column, offer in enumerate(offers):
            profile = np.mean([offer.profile(part) for part in PAIR_PARTS], axis=0)
            best = np.argsort(-profile, kind="stable")[:FUNCTIONS_A_COLUMN]
            for function in best[profile[best] > 0]:
                factors.append((offer.factors[function],))
                owners.append(column)
                profiles.append(profile[function])
        self._values = np.ascontiguousarray(values.of(factors).T)  # (rows, functions)
        self._profiles = np.outer(profiles, profiles)
        self._owned = np.equal.outer(np.arange(len(offers)), owners).astype(float)
        flexible = self._owned.any(axis=1)
        self._open = np.triu(np.outer(flexible, flexible), 1)
        # The log odds against a k-th pair, if every number of pairs is as likely as any other.
        possible = int(self._open.sum())
        k = np.arange(1, possible + 1)
        self.hurdles = np.log(np.maximum((possible - k + 1) / k, LEAST_ODDS))
        self.hurdles[MOST_PAIRS:] = np.inf
        # Columns that matter by themselves are the likelier to interact. These are log odds.
        squares = [group.mean_squares @ (group.weights**2).mean(axis=1) for group in singles]
        leanings = (np.array(squares) + NEGLIGIBLE**2) ** 0.25
        leanings = np.log(leanings / leanings[flexible].mean()) if possible else 0 * leanings
        self.head_starts = np.add.outer(leanings, leanings)

    def most_promising(
        self, objective: Objective, params: Floats, count: int
    ) -> dict[tuple[int, ...], float]:
        """Pairs that are not yet tried, each with the variance that suits its parts.

        Each product of two functions is judged as if it were the only term added, from its score
        and its information. That is rough, and only decides which pairs get a real fit.
        """
        priors = VARIANCES[:, None, None] * self._profiles
        gains = np.zeros_like(priors)
        first, second = row_derivatives(objective, params)
        share = free_share(second)
        curvatures = second.by_products.diagonal().T / share
        for residuals, curvature in zip(first.by_products.T, curvatures, strict=True):
            scores, informations = self._sums(residuals, curvature)
            narrowing = 1 + priors * informations
            gains += (scores**2 * priors / narrowing - share * np.log(narrowing)) / 2
        gains = self._owned @ gains @ self._owned.T
        promise = gains.max(axis=0) + self.head_starts
        pairs = [(j, k) for j, k in np.argwhere(self._open).tolist()]
        best = sorted(pairs, key=lambda pair: -promise[pair])[:count]
        for pair in best:
            self._open[pair] = False
        return {(j, k): VARIANCES[gains[:, j, k].argmax()] / len(PAIR_PARTS) for j, k in best}

    def _sums(self, residuals: Floats, curvatures: Floats) -> tuple[Floats, Floats]:
        """The score and the information of every product of two functions."""
        functions, precision = self._values.shape[1], self._values.dtype
        scores, informations = np.zeros((2, functions, functions))
        # A matrix times itself takes half the work, so the rows are taken by their sign.
        for sign, own in ((1, residuals >= 0), (-1, residuals < 0)):
            positions = np.flatnonzero(own)
            for some in chunks(len(positions), functions, least=2048):
                rows = positions[some]
                values = self._values[rows]
                rooted = values * np.sqrt(np.abs(residuals[rows, None])).astype(precision)
                scores += sign * (rooted.T @ rooted)
                rooted = values**2 * np.sqrt(curvatures[rows, None]).astype(precision)
                informations += rooted.T @ rooted
        return scores, informations
