"""Summary scores with 95% intervals. These take the model as fixed and the rows as a sample."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from logreg_core.analysis.predictions import Predictions, accuracy_of, as_samples
from logreg_core.maths.arrays import Floats

Z = float(ndtri(0.975))
RESAMPLES = 1000


class Score(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan


def decision_scores(confusion: Floats, ordinal: bool) -> dict[str, Score]:
    """The scores that move with the threshold."""
    from sklearn.metrics import matthews_corrcoef  # slow to import

    actual = confusion.sum(axis=1)
    hits, present = np.diag(confusion)[actual > 0], actual[actual > 0]
    recalls = np.array([proportion(k / n, n) for k, n in zip(hits, present, strict=True)])
    # Each class's Wilson interval gives its variance on that side, and the variances add.
    below, above = np.linalg.norm(recalls[:, 1:] - recalls[:, :1], axis=0) / len(recalls)
    balanced = recalls[:, 0].mean()
    scores = {
        "Accuracy": proportion(accuracy_of(confusion), confusion.sum()),
        "Balanced accuracy": Score(balanced, balanced - below, balanced + above),
        "MCC": Score(matthews_corrcoef(**as_samples(confusion)), *_mcc_interval(confusion)),
    }
    if ordinal:
        distance = np.abs(np.subtract(*np.indices(confusion.shape)))
        scores["Mean classes off"] = _mean(distance.ravel(), confusion.ravel())
    return scores


def probability_scores(predictions: Predictions) -> dict[str, Score]:
    """The scores that need no threshold. Several classes are each ranked against the rest."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    probabilities, weights = predictions.probabilities, predictions.weights
    truth = predictions.labels[:, None] == np.arange(len(predictions.classes))
    given = np.maximum(probabilities[truth], np.finfo(float).eps)
    squared = np.square(probabilities - truth).sum(axis=1) / (2 if truth.shape[1] == 2 else 1)
    scores = {"Log-loss": _mean(-np.log(given), weights), "Brier score": _mean(squared, weights)}
    judged = ranked_classes(predictions)
    if not judged:
        return scores
    pairs = [(truth[:, k], probabilities[:, k]) for k in judged]
    auc = float(np.mean([roc_auc_score(*pair, sample_weight=weights) for pair in pairs]))
    influence = np.mean([_auc_influence(*pair, weights) for pair in pairs], axis=0)
    precisions = np.array([average_precision_score(*pair, sample_weight=weights) for pair in pairs])
    precisions = precisions.clip(0, 1)
    variance = np.sum(precisions * (1 - precisions) / predictions.class_counts[judged])
    return {
        "AUC": _on_logit_scale(auc, np.sqrt(weights @ influence**2)),
        "Average precision": _on_logit_scale(precisions.mean(), np.sqrt(variance) / len(judged)),
    } | scores


def ranked_classes(predictions: Predictions) -> list[int]:
    """The classes that have a ROC curve: it needs rows both in and outside the class."""
    present = np.flatnonzero(predictions.class_counts).tolist()
    if len(present) < 2:
        return []
    return [1] if len(predictions.classes) == 2 else present


def score_table(scores: dict[str, Score], baseline: dict[str, Score]) -> pd.DataFrame:
    table = pd.DataFrame(scores.values(), pd.Index(list(scores), name="score"))
    table.columns = pd.Index(["value", "95% low", "95% high"])
    return table.assign(baseline=[baseline[name].value for name in scores])


def proportion(share: float, count: float) -> Score:
    """With Wilson's interval."""
    shrink = 1 + Z**2 / count
    middle = (share + Z**2 / (2 * count)) / shrink
    half = Z * np.sqrt(max(share * (1 - share), 0) / count + (Z / (2 * count)) ** 2) / shrink
    return Score(share, max(middle - half, 0), min(middle + half, 1))


def _mean(values: Floats, weights: Floats) -> Score:
    total = weights.sum()
    mean = float(weights @ values / total)
    if total <= 1:
        return Score(mean)
    half = Z * np.sqrt(weights @ (values - mean) ** 2 / (total - 1) / total)
    return Score(mean, max(mean - half, 0), mean + half)


def _on_logit_scale(value: float, error: float) -> Score:
    if not 1e-12 < value < 1 - 1e-12:
        return Score(value)
    half = Z * error / (value * (1 - value))
    return Score(value, float(expit(logit(value) - half)), float(expit(logit(value) + half)))


def _auc_influence(truth: np.typing.NDArray[np.bool_], values: Floats, weights: Floats) -> Floats:
    """How much one case of each row moves the AUC: DeLong's placements, centered and scaled."""
    rank = np.unique(values, return_inverse=True)[1]
    influence = np.empty(len(values))
    for own, sign in ((truth, 1), (~truth, -1)):
        others = np.bincount(rank, weights * ~own)
        placement = ((np.cumsum(others) - others / 2) / others.sum())[rank[own]]
        centered = placement - np.average(placement, weights=weights[own])
        influence[own] = sign * centered / weights[own].sum()
    return influence


def _mcc_interval(confusion: Floats) -> tuple[float, float]:
    """Percentiles over resampled confusion matrices, all at once."""
    shares = np.zeros((RESAMPLES, *confusion.shape))
    filled = confusion > 0
    shares[:, filled] = np.random.default_rng(0).dirichlet(confusion[filled], RESAMPLES)
    actual, predicted = shares.sum(axis=2), shares.sum(axis=1)
    agreement = np.einsum("rkk->r", shares) - (actual * predicted).sum(axis=1)
    spread = (1 - (actual**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
    low, high = np.quantile(agreement / np.sqrt(np.maximum(spread, 1e-12)), [0.025, 0.975])
    return (low, high) if high - low > 1e-6 else (np.nan, np.nan)
