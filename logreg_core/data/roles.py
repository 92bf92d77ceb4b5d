"""What each column of a table is for."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict

from logreg_core.notices import Fix, quoted

# The parts that only one column can play.
SINGLE_PARTS = ("weights", "group", "time")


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

    def part_of(self, name: str, is_numeric: bool) -> str:
        """One of numeric, categorical, ignored, weights, group and time."""
        if name in self.features:
            return "numeric" if is_numeric and name not in self.categorical else "categorical"
        return next((part for part in SINGLE_PARTS if getattr(self, part) == name), "ignored")

    def giving(self, name: str, part: str) -> "Roles":
        """With a column in another part. A split is by group or by time, so one ends the other."""
        features = [other for other in self.features if other != name]
        if part in ("numeric", "categorical"):
            features = list(dict.fromkeys([*self.features, name]))
        vacated = [own for own in SINGLE_PARTS if getattr(self, own) == name]
        singles: dict[str, str | None] = dict.fromkeys(vacated)
        if part in SINGLE_PARTS:
            singles |= (
                {part: name} if part == "weights" else {"group": None, "time": None, part: name}
            )
        return self.but(
            features=features,
            categorical=[n for n in self.categorical if n != name]
            + [name] * (part == "categorical"),
            references=[pair for pair in self.references if pair[0] != name],
            **singles,
        )


def leave_out(names: Sequence[str], features: Iterable[str]) -> Fix:
    kept = tuple(name for name in features if name not in names)
    return Fix(f"Leave out {quoted(names, most=2)}", roles={"features": kept})
