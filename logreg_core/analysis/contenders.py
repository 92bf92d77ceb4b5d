"""The models that enter a comparison: their choices, and what to call them."""

from dataclasses import dataclass, field

from logreg_core.data.roles import SINGLE_PARTS, Roles
from logreg_core.model.spec import (
    PENALTY_LABELS,
    OptimizerSettings,
    PenaltySettings,
    Spec,
    SplitSettings,
    TermSettings,
)
from logreg_core.notices import counted, quoted

PLAIN, AUTOMATIC, TREES = "Plain model", "Automatic model", "Boosted trees"


@dataclass(frozen=True)
class Contender:
    """Two are equal if they would be fitted alike on the same rows, whatever their names."""

    name: str = field(compare=False)
    roles: Roles
    spec: Spec
    watched: bool = False
    # Boosted trees take the columns from `roles`, and are no model of ours.
    is_trees: bool = False

    @classmethod
    def of(cls, name: str, roles: Roles, spec: Spec, watched: bool = False) -> "Contender":
        """Without the split, and without the settings that have no effect."""
        watched = watched and spec.penalty != "firth"
        used = set(spec.fields_in_use(watched)) - SplitSettings.model_fields.keys() | {"missing"}
        effective = Spec(**{field: getattr(spec, field) for field in used})
        return cls(name, roles, effective.for_columns(roles.features, roles.categorical), watched)

    @property
    def description(self) -> str:
        """What sets it apart from the plain model, or else the number of its columns."""
        spec = self.spec
        parts = ["Automatic"] * spec.auto + [f"degree {spec.degree}"] * (spec.degree > 1)
        parts += [f"{shape} of {name}" for name, shape in spec.shapes]
        parts += [" × ".join(pair) for pair in spec.interactions]
        if not spec.has_strength:
            parts.append("Firth" if spec.penalty == "firth" else "no penalty")
        elif spec.elastic_net != Spec().elastic_net:
            parts.append(f"{PENALTY_LABELS[spec.penalty]} at λ = {spec.strength:g}")
        parts += ["balanced"] * spec.balanced + ["complete rows"] * (spec.missing == "drop")
        parts += [f"{counted(spec.steps, 'step')} of {spec.optimizer}"] * self.watched
        return ", ".join(parts or ["Plain", counted(len(self.roles.features), "column")])

    def objection(self, roles: Roles) -> str | None:
        """Why its scores could not stand beside those of a model with these roles."""
        if self.roles.target != roles.target:
            return f"it predicts {quoted([self.roles.target])}"
        if self.roles.outcome != roles.outcome:
            return f"it defines the classes of {quoted([roles.target])} in another way"
        parts = (*SINGLE_PARTS, "weight_kind")
        if any(getattr(self.roles, part) != getattr(roles, part) for part in parts):
            return "it has other weights, groups or times"
        return None


def yardsticks(roles: Roles, spec: Spec) -> list[Contender]:
    """On the same columns: the default model, the automatic one, and boosted trees."""
    plain = spec.without(TermSettings).without(PenaltySettings).without(OptimizerSettings)
    return [
        Contender.of(PLAIN, roles, plain),
        Contender.of(AUTOMATIC, roles, plain.but(auto=True)),
        Contender(TREES, roles, Spec(), is_trees=True),
    ]
