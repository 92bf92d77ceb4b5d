"""What each column of a table is for."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict

from logreg_core.notices import Fix, quoted


class Roles(BaseModel):
    """The target, its classes and the part that each column plays. Unnamed columns are ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    target: str
    features: tuple[str, ...]
    # Numeric features that are to be read as categories.
    categorical: tuple[str, ...] = ()
    # (column, level) pairs. For the target, the level is the multinomial baseline.
    references: tuple[tuple[str, str], ...] = ()
    # These labels against the rest. Empty leaves the choice to `selection.select_rows`.
    positive: tuple[str, ...] = ()
    # Every label from lowest to highest, which makes the model ordinal.
    order: tuple[str, ...] = ()
    # A numeric target becomes two classes: below this value, and at or above it.
    cut: float | None = None
    weights: str | None = None
    group: str | None = None
    time: str | None = None

    def but(self, **changes: object) -> "Roles":
        return Roles.model_validate(self.model_dump() | changes)


def leave_out(names: Sequence[str], features: Iterable[str]) -> Fix:
    kept = tuple(name for name in features if name not in names)
    return Fix(f"Leave out {quoted(names, most=2)}", roles={"features": kept})
