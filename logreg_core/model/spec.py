"""Every setting that changes a fit, with its default, its bounds and its help, stated once."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from logreg_core.maths.descent import OPTIMIZERS, Settings
from logreg_core.maths.objective import Penalty
from logreg_core.model.shapes import Shape
from logreg_core.notices import InputError, quoted

PenaltyName = Literal["l2", "l1", "elastic-net", "none", "firth"]
PENALTY_LABELS: dict[str, str] = {
    "l2": "L2",
    "l1": "L1",
    "elastic-net": "Elastic net",
    "none": "None",
    "firth": "Firth",
}

Value = TypeVar("Value")
# A value for each of some columns. It may be given as a dictionary, and is kept in sorted pairs.
ByColumn = Annotated[
    tuple[tuple[str, Value], ...],
    BeforeValidator(lambda given: tuple(given.items()) if isinstance(given, Mapping) else given),
    AfterValidator(lambda pairs: tuple(sorted(dict(pairs).items()))),
]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, spec: "_Part") -> Self:
        return cls.model_construct(**{name: getattr(spec, name) for name in cls.model_fields})


class TermSettings(_Part):
    """How columns become terms. What is said of a column that is not in use has no effect."""

    degree: int = Field(
        default=1,
        ge=1,
        le=10,
        title="Polynomial degree",
        description="Adds powers and products of the numeric columns, so the boundary can bend.",
    )
    scale: bool = Field(
        default=True,
        title="Scale the features",
        description="Standardizes each numeric column by its mean and spread in training.",
    )
    shapes: ByColumn[str] = Field(
        default=(),
        title="Shapes",
        description="A numeric column can enter as its logarithm, as a spline or in bins.",
    )
    interactions: tuple[tuple[str, str], ...] = Field(
        default=(),
        title="Interactions",
        description="Pairs of columns in which the effect of one depends on the other.",
    )
    gaps: ByColumn[Literal["indicator", "fill"]] = Field(
        default=(),
        title="Gaps",
        description="A numeric column's gaps get a term of their own if they predict the class.",
    )
    pool: ByColumn[Annotated[int, Field(ge=1)]] = Field(
        default=(),
        title="Pool rare levels",
        description="Levels with fewer training rows than this share one term.",
    )
    auto: bool = Field(
        default=False,
        title="Find curves and interactions",
        description="Learns a curve for each column, a few pairs, and how much to shrink each.",
    )

    @field_validator("shapes")
    @classmethod
    def _are_shapes(cls, shapes: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        bent = []
        for name, shape in shapes:
            try:
                bent += [(name, shape)] * (Shape.parse(shape) != Shape())
            except ValueError as error:
                raise ValueError(f"for {quoted([name])}, {error}") from error
        return tuple(bent)

    @field_validator("interactions")
    @classmethod
    def _are_pairs(cls, pairs: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        distinct: dict[frozenset[str], tuple[str, str]] = {}
        for pair in pairs:
            if pair[0] == pair[1]:
                raise ValueError(f"{quoted(pair[:1])} cannot interact with itself; give it a shape")
            distinct.setdefault(frozenset(pair), pair)
        return tuple(distinct.values())


class PenaltySettings(_Part):
    """What is minimized, beside the log-loss of the terms."""

    balanced: bool = Field(
        default=False,
        title="Weight the classes equally",
        description="Finds more of a rare class, but its probabilities then come out too high.",
    )
    penalty: PenaltyName = Field(
        default="l2",
        title="Regularization",
        description="L2 shrinks every weight, L1 sets some to zero, Firth corrects small samples.",
    )
    strength: float = Field(
        default=1.0,
        ge=0,
        le=1e9,
        title="Strength λ",
        description="How hard large weights are penalized; scikit-learn's C is 1/λ.",
    )
    l1_ratio: float = Field(
        default=0.5,
        ge=0,
        le=1,
        title="L1 ratio",
        description="The share of the penalty that is L1; the rest is L2.",
    )

    @property
    def has_strength(self) -> bool:
        return self.penalty not in ("none", "firth")

    @property
    def elastic_net(self) -> Penalty:
        if not self.has_strength:
            return Penalty()
        return Penalty(self.strength, {"l2": 0.0, "l1": 1.0}.get(self.penalty, self.l1_ratio))


class OptimizerSettings(_Part):
    """The watched run. None of these changes the optimum."""

    optimizer: str = Field(
        default="gd",
        title="Optimizer",
        description="The method that you watch on Train.",
    )
    learning_rate: float = Field(
        default=1.0,
        ge=1e-9,
        le=1e4,
        title="Learning rate",
        description="How far each step moves: too small crawls, too large overshoots.",
    )
    steps: int = Field(
        default=1000,
        ge=1,
        le=100_000,
        title="Steps",
        description="The most updates to make; a run that reaches the optimum stops sooner.",
    )
    batch_size: int = Field(
        default=32,
        ge=1,
        le=4096,
        title="Batch size",
        description="Rows used for each step; 1 is pure stochastic descent.",
    )
    momentum: float = Field(
        default=0.9,
        ge=0,
        le=0.99,
        title="Momentum",
        description="The share of the previous move that carries into the next.",
    )

    @field_validator("optimizer")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in OPTIMIZERS:
            raise ValueError(f"the ones to watch are {', '.join(OPTIMIZERS)}")
        return name


class SplitSettings(_Part):
    """Which rows are trained on, and which are held back."""

    missing: Literal["impute", "drop"] = Field(
        default="impute",
        title="Missing values",
        description="Impute uses the training median, or a level of its own; drop removes the row.",
    )
    test_size: float = Field(
        default=0.3,
        ge=0,
        le=0.9,
        title="Test share",
        description="The share of rows held back to judge the model; 0 trains on all of them.",
    )
    stratify: bool = Field(
        default=True,
        title="Stratify the split",
        description="Keeps the class shares the same in training and test rows.",
    )
    seed: int = Field(
        default=42,
        ge=0,
        le=2**32 - 1,
        title="Seed",
        description="Decides the split, the folds and the order of mini-batches.",
    )


class Spec(SplitSettings, OptimizerSettings, PenaltySettings, TermSettings):
    """The four parts together, written and read by their flat names."""

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise InputError(_refusal(error)) from error

    def but(self, /, **changes: object) -> "Spec":
        """A copy with changes. A new optimizer brings its own learning rate unless one is given."""
        optimizer = OPTIMIZERS.get(str(changes.get("optimizer")))
        if optimizer and changes["optimizer"] != self.optimizer:
            changes = {"learning_rate": optimizer.default_rate} | changes
        return Spec(**dict(self) | changes)

    def without(self, part: type[_Part]) -> "Spec":
        """With one part at its defaults, for work that does not read that part."""
        return self.model_copy(update=dict(part()))

    def for_columns(self, features: Collection[str], categorical: Collection[str]) -> "Spec":
        """Without the choices that wait for a column to be in use again, or to be numeric."""
        used = set(features)
        numeric = used - set(categorical)
        return self.but(
            shapes=[own for own in self.shapes if own[0] in numeric],
            gaps=[own for own in self.gaps if own[0] in numeric],
            pool=[own for own in self.pool if own[0] in used],
            interactions=[pair for pair in self.interactions if used.issuperset(pair)],
        )

    def fields_in_use(self, watched: bool) -> list[str]:
        """The settings that have any effect, given the others."""
        running = {"optimizer", "steps", *OPTIMIZERS[self.optimizer].settings} if watched else set()
        applies = {name: name in running for name in OptimizerSettings.model_fields} | {
            "strength": self.has_strength,
            "l1_ratio": self.penalty == "elastic-net",
            "stratify": self.test_size > 0,
        }
        if self.auto:
            learned = {*TermSettings.model_fields, *PenaltySettings.model_fields}
            applies |= dict.fromkeys(learned - {"auto", "balanced", "pool"}, False)
        return [name for name in Spec.model_fields if applies.get(name, True)]

    @property
    def pulls_in_wild(self) -> bool:
        """An unpenalized or unscaled fit takes the numbers as they are, as other packages do."""
        return self.auto or (self.scale and self.elastic_net.strength > 0)

    @property
    def optimizer_settings(self) -> Settings:
        return Settings(self.learning_rate, self.batch_size, self.momentum, self.seed)


def _refusal(error: ValidationError) -> str:
    first = error.errors()[0]
    name = str(first["loc"][0])
    if name not in Spec.model_fields:
        return f"There is no setting {quoted([name])}."
    cause = first["msg"].replace("Input should", "it must").removeprefix("Value error, ")
    if name == "interactions" and first["type"] != "value_error":
        cause = "they must be a list of pairs of columns"
    given = "used" if isinstance(first["input"], tuple | list | dict) else first["input"]
    return f"The {name.replace('_', ' ')} cannot be {given}: {cause}."
