"""What a model has learned: comparable weights, effect curves, and what moved one case."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from logreg_core.data.splits import sample_positions
from logreg_core.maths.arrays import Floats
from logreg_core.model.model import Model, decide
from logreg_core.model.training import Fit

SPREAD_CELLS = 4_000_000
EFFECT_ROWS = 200
EFFECT_POINTS = 40


def comparable_weights(fit: Fit) -> pd.DataFrame:
    """The change in score for one standard deviation of each term, on the training rows."""
    model, rows = fit.model, fit.problem.rows
    drawn = sample_positions(len(rows), SPREAD_CELLS // max(len(model.weights), 1))
    terms = fit.problem.objective.design.take(drawn).dense()
    weights = None if rows.weights is None else rows.weights[drawn]
    centered = terms - np.average(terms, axis=0, weights=weights)
    spread = np.sqrt(np.average(centered**2, axis=0, weights=weights))
    return pd.DataFrame(
        model.weight_matrix * spread[:, None],
        pd.Index(model.features.terms, name="term"),
        [label or "weight" for label in model.vector_classes],
    )


def effect_curve(fit: Fit, name: str) -> pd.DataFrame:
    """Mean probability of each class if every training row had the value in the index."""
    model, rows = fit.model, fit.problem.rows
    rows = rows.take(sample_positions(len(rows), EFFECT_ROWS))
    column = next(column for column in model.features.columns if column.name == name)
    values: pd.Index
    if column.kind == "numeric":
        values = pd.Index(
            np.linspace(column.low, column.high, 2 if column.two_valued else EFFECT_POINTS)
        )
    else:
        values = pd.CategoricalIndex(column.levels[:EFFECT_POINTS])
    copies = rows.features.take(np.tile(np.arange(len(rows)), len(values)))
    copies[name] = values.repeat(len(rows))
    probabilities = model.probabilities(copies).reshape(len(values), len(rows), -1)
    means = np.average(probabilities, axis=1, weights=rows.weights)
    return pd.DataFrame(means, values.rename(name), list(model.classes))


@dataclass(frozen=True, eq=False)
class Pushes:
    """A case's log-odds, as the intercept plus one push for each column and product term."""

    scale: str
    # What a case is like whose terms are all zero.
    origin: str
    intercept: float
    pushes: pd.Series


def pushes(model: Model, case: pd.DataFrame) -> Pushes:
    features = model.features
    weights, intercept, scale = _direction(model, model.probabilities(case)[0])
    by_term = features.transform(case).dense()[0] * weights
    first_product = len(by_term) - len(features.products)
    by_column = [
        sum(by_term[k] for k in own if k < first_product) for own in features.terms_of.values()
    ]
    moves = pd.Series(
        [*by_column, *by_term[first_product:]],
        [*features.terms_of, *features.labels[first_product:]],
    )
    origin = ["average numbers" if model.spec.scale else "zeros"] * bool(features.numeric)
    origin += ["reference levels"] * bool(features.categorical)
    return Pushes(scale, " and ".join(origin), intercept, moves)


def _direction(model: Model, probabilities: Floats) -> tuple[Floats, float, str]:
    """The one log-odds that best explains this prediction: its weights, intercept and name."""
    weights, classes = model.weight_matrix, model.classes
    if model.family == "binary":
        return weights[:, 0], model.intercepts[0], f"log-odds of “{classes[1]}”"
    if model.family == "ordinal":
        level = max(int(decide(probabilities, model.threshold)), 1)
        return (
            weights[:, 0],
            -model.intercepts[level - 1],
            f"log-odds of “{classes[level]}” or higher",
        )
    first, second = np.argsort(-probabilities, kind="stable")[:2]
    sign = np.zeros(len(classes))
    sign[[first, second]] = 1, -1
    sign = sign[-weights.shape[1] :]  # a pinned first class has no weights
    name = f"log-odds of “{classes[first]}” against “{classes[second]}”"
    return weights @ sign, float(np.dot(model.intercepts, sign)), name
