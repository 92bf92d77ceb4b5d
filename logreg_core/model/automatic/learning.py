"""From training rows to plain terms, each with the strength of its own L2 penalty."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from logreg_core.data.rows import Rows
from logreg_core.maths.arrays import Floats, Ints
from logreg_core.maths.objective import Objective, Penalty
from logreg_core.maths.solver import solve
from logreg_core.model.automatic.groups import Values
from logreg_core.model.automatic.priors import Offer, offer
from logreg_core.model.automatic.screening import screen, searched_rows
from logreg_core.model.automatic.search import Cases, Search
from logreg_core.model.families import FAMILIES
from logreg_core.model.terms import Basis, Column, Contrasts, Curves, Factor, FeatureMap, Term
from logreg_core.model.terms.limits import MAX_WEIGHTS
from logreg_core.notices import Notice
from logreg_core.progress import pulse, stage, tracked

# With one weight vector. A step's work grows with the vectors, and with the cube of the terms.
MOST_TERMS = 1000


class Learned(NamedTuple):
    features: FeatureMap
    # Of each term's L2 penalty, beside the summed loss.
    strengths: Floats
    # Parameters close to the optimum.
    start: Floats
    notices: tuple[Notice, ...] = ()


def learn(rows: Rows, columns: tuple[Column, ...]) -> Learned:
    likelihood = FAMILIES[rows.family].likelihood(len(rows.classes), penalized=True)
    # A wide table needs room for a line in each column too.
    most_terms = int(MOST_TERMS / likelihood.columns ** (1 / 3)) + min(len(columns), MOST_TERMS)
    most_terms = min(most_terms, MAX_WEIGHTS // likelihood.columns)
    some = rows.take(searched_rows(rows.labels))
    weights = np.ones(len(some)) if some.effective_weights is None else some.effective_weights
    used, notices = screen(columns, some, weights, most=min(MOST_TERMS, 2 * most_terms // 3))
    offers = [
        offer(column, some.features[column.name], weights, used[column.name])
        for column in tracked("Placing the knots", columns)
        if column.name in used
    ]
    offers = [own for own in offers if own.factors]
    intercepts = likelihood.intercepts_for(rows.class_counts)
    if not offers:
        return Learned(FeatureMap(columns, ()), np.zeros(0), intercepts, tuple(notices))

    cases = Cases(some.features, some.labels, weights, likelihood)
    if some.groups is not None:
        cases = replace(cases, weights=weights / _design_effect(cases, offers, some.groups))
    search = Search(cases, offers, most_terms)
    with stage("Finding curves and interactions") as advance:
        search.run(advance)

    # The final fit's weights may overstate what its rows tell. Its penalty grows to match.
    overstated = (len(some) if some.sampled else some.total) / cases.weights.sum()
    # Other class frequencies than those of the search move only the intercepts.
    intercepts += search.intercepts - likelihood.intercepts_for(some.class_counts)
    terms = _trimmed(search.terms)
    start = np.concatenate([search.weights, intercepts], axis=None)
    return Learned(FeatureMap(columns, terms), overstated / search.prior, start, tuple(notices))


def _design_effect(cases: Cases, offers: Sequence[Offer], groups: Ints) -> float:
    """How many cases tell as much as one independent case, given that a group's are alike.

    It is the variance of a simple model's scores when they are summed by group, over their
    variance case by case (Rao and Scott).
    """
    values = Values(cases.features).of([(own.factors[0],) for own in offers]).T.astype(float)
    objective = Objective(values, cases.labels, cases.likelihood, Penalty(1.0), cases.weights)
    residuals = objective.residuals(solve(objective, precise=False).params)
    values -= objective.shares @ values
    apart = cases.weights @ ((values**2).sum(axis=1) * (residuals**2).sum(axis=1))
    together = 0.0
    for own, residual in product(values.T, residuals.T):
        pulse()
        together += np.square(np.bincount(groups, cases.weights * own * residual)).sum()
    return max(1.0, float(together / apart))


def _trimmed(terms: list[tuple[Factor, ...]]) -> tuple[Term, ...]:
    """The same terms, on bases that end at their last function in use."""
    widths: dict[int, int] = {}
    bases: dict[int, Basis] = {}
    for basis, function in (factor for term in terms for factor in term):
        widths[id(basis)] = max(widths.get(id(basis), 0), function + 1)
        bases[id(basis)] = basis
    for key, basis in bases.items():
        if isinstance(basis, Curves | Contrasts):
            bases[key] = replace(basis, heights=basis.heights[: widths[key]])
    return tuple(Term.of(*((bases[id(basis)], k) for basis, k in term)) for term in terms)
