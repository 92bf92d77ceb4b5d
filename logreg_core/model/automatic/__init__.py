"""The automatic model: a curve for each column, a few pairs, and how much to shrink each."""

from logreg_core.model.automatic.learning import learn

__all__ = ["learn"]
