"""scikit-learn's boosted trees, as a yardstick of the accuracy that a table allows."""

import numpy as np

from logreg_core.data.rows import Rows
from logreg_core.data.splits import split
from logreg_core.maths.arrays import Floats
from logreg_core.model.spec import TermSettings
from logreg_core.model.terms import Column
from logreg_core.model.terms.choice import case_weights, fit_columns
from logreg_core.notices import InputError
from logreg_core.progress import pulse

# Trees are added until the loss on this share of the training rows has stopped falling.
STOPPING_SHARE = 0.15
SETTINGS = {"learning_rate": 0.05, "max_leaf_nodes": 15, "n_iter_no_change": 20, "random_state": 0}
MOST_TREES, TREES_WITHOUT_STOPPING = 1000, 50
CASES_IN_A_LEAF = 20


def boosted_trees(train: Rows, held: Rows) -> tuple[Floats, None]:
    """A Learner: the probabilities of the held-out rows, and never a fault."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    class Trees(HistGradientBoostingClassifier):  # type: ignore[misc]
        def _should_stop(self, scores: list[float]) -> bool:
            """It is asked after each round, and nothing public is."""
            pulse()
            return bool(super()._should_stop(scores))

    try:
        # Our own split, as it keeps a group whole and lets time run forward.
        train, stopping = split(train, STOPPING_SHARE, seed=0, stratify=True)
    except InputError:
        stopping = None
    columns = [
        column
        for column in fit_columns(train, {}, TermSettings())
        if train.features[column.name].notna().any()
    ]
    cases = len(train) if train.sampled else max(train.total, len(train))
    trees = Trees(
        max_iter=MOST_TREES if stopping else TREES_WITHOUT_STOPPING,
        early_stopping=bool(stopping),
        # The trees count rows, and a row of a frequency table is many cases.
        min_samples_leaf=max(1, round(CASES_IN_A_LEAF * len(train) / cases)),
        categorical_features=[column.kind == "categorical" for column in columns],
        **SETTINGS,
    )
    to_stop_by = stopping and {
        "X_val": _numbers(stopping, columns),
        "y_val": stopping.labels,
        "sample_weight_val": case_weights(stopping),
    }
    # On a server that others are using, threads mostly wait for each other.
    with threadpool_limits(1, "openmp"):
        trees.fit(_numbers(train, columns), train.labels, case_weights(train), **to_stop_by or {})
        return trees.predict_proba(_numbers(held, columns)), None


def _numbers(rows: Rows, columns: list[Column]) -> Floats:
    """Levels as codes. The gaps in numbers stay, as trees learn where to send them."""
    cells = rows.features
    return np.column_stack(
        [c.encode(cells[c.name]) if c.kind == "categorical" else cells[c.name] for c in columns]
    )
