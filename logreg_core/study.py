"""One table, its roles and a Spec: split and fit, and hand out what follows from them."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from logreg_core.analysis.audit import audit
from logreg_core.analysis.coefficients import Coefficients
from logreg_core.analysis.diagnosis import diagnose_run
from logreg_core.analysis.evaluation import Evaluation, cross_validate, evaluate
from logreg_core.analysis.inference import Inference
from logreg_core.analysis.scores import Score
from logreg_core.analysis.thresholds import Choice, Goal, meet_goal
from logreg_core.analysis.tuning import Tuning
from logreg_core.analysis.verdict import fit_notices, verdict
from logreg_core.cache import Cache
from logreg_core.data.dataset import Dataset
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.data.selection import select_rows
from logreg_core.data.splits import split
from logreg_core.data.suggest import suggest_roles
from logreg_core.data.unfit import left_out
from logreg_core.data.wild import pull_in_wild
from logreg_core.model.model import Model
from logreg_core.model.problem import Problem, expand, penalize
from logreg_core.model.scoring import concern_notices, concerns_about
from logreg_core.model.spec import OptimizerSettings, Spec, TermSettings
from logreg_core.model.terms.notices import preparation_notices
from logreg_core.model.training import Fit, fit_exactly, watch
from logreg_core.notices import Fix, InputError, Notice, quoted


@dataclass(frozen=True, repr=False)
class Study:
    """Each part is derived when first asked for. Equal choices make equal studies."""

    dataset: Dataset
    roles: Roles
    spec: Spec = field(default_factory=Spec)
    # Whether `fit` is the watched run rather than the optimum.
    watched: bool = False
    # The threshold, or the goal that chooses it.
    decision: float | Goal = 0.5
    cache: Cache = field(default_factory=Cache, compare=False)
    # After a refit on all rows, the study whose test rows judged the model before it.
    before_refit: "Study | None" = None

    def __post_init__(self) -> None:
        if not isinstance(self.decision, Goal) and not 0 <= self.decision <= 1:
            raise InputError(f"The threshold must be from 0 to 1, not {self.decision}.")

    def __repr__(self) -> str:
        rows, features = len(self.dataset.table), len(self.roles.features)
        return f"<Study of {self.roles.target!r}: {rows:,} rows, {features:,} features>"

    def but(self, **settings: Any) -> Self:
        return replace(self, spec=self.spec.but(**settings), before_refit=None)

    def fixed(self, fix: Fix) -> Self:
        """As it is after a fix. One that reads the file again is for whoever holds the file."""
        return replace(
            self.but(**fix.spec),
            roles=self.roles.but(**fix.roles),
            watched=self.watched if fix.watched is None else fix.watched,
            decision=Goal.model_validate(fix.goal) if fix.goal else self.decision,
        )

    def tuned(self) -> Self:
        """With the λ that does best in cross-validation on the training rows."""
        tuning = self.tuning
        return self.but(penalty=tuning.penalized.penalty, strength=tuning.strength_curve.best)

    def refitted(self) -> Self:
        """Fitted on every row. It keeps the threshold, and the test scores from before."""
        if self.test is None:
            return self
        return replace(self.but(test_size=0), decision=self.threshold, before_refit=self)

    def for_inference(self) -> Self:
        """The exact, unpenalized fit on all complete rows that a statistics package would make."""
        penalty = "firth" if self.spec.penalty == "firth" else "none"
        terms = dict(TermSettings.of(self.spec)) | {"auto": False}
        spec = Spec(**terms, penalty=penalty, missing="drop", test_size=0)
        return replace(self, spec=spec, watched=False)

    @property
    def rows(self) -> Rows:
        return self._selection[0]

    @property
    def split_rows(self) -> tuple[Rows, Rows | None]:
        """The training and the test rows, with any wild values as the table has them."""
        spec = self.spec
        return self.cache(split, self.rows, spec.test_size, spec.seed, spec.stratify)

    @property
    def sides(self) -> dict[str, Rows]:
        train, test = self._training[0], self.split_rows[1]
        return {"training": train} | ({"test": test} if test else {})

    @property
    def train(self) -> Rows:
        return self.sides["training"]

    @property
    def test(self) -> Rows | None:
        return self.sides.get("test")

    @property
    def problem(self) -> Problem:
        expansion = self.cache(expand, self.train, self.roles, TermSettings.of(self.spec))
        return self.cache(penalize, expansion, self.roles, self.spec.without(OptimizerSettings))

    @property
    def optimum(self) -> Fit:
        return self.cache(fit_exactly, self.problem)

    @property
    def run(self) -> Fit:
        return self.cache(watch, self.optimum, OptimizerSettings.of(self.spec))

    @property
    def fit(self) -> Fit:
        return self.run if self.watched else self.optimum

    @property
    def choice(self) -> Choice | None:
        """How the goal was met. It rests while there are more than two classes."""
        if not isinstance(self.decision, Goal) or len(self.rows.classes) > 2:
            return None
        return self.cache(meet_goal, self.decision, self.fit, self.cache)

    @property
    def threshold(self) -> float:
        if not isinstance(self.decision, Goal):
            return self.decision
        return choice.threshold if (choice := self.choice) else 0.5

    @property
    def model(self) -> Model:
        """The model to take away, with its threshold and its scores on the test rows."""
        tested = self.before_refit or self
        scores = {k: float(s.value) for k, s in tested.scores().items()} if tested.test else None
        return replace(self.fit.model, threshold=self.threshold, test_scores=scores, spec=self.spec)

    @property
    def coefficients(self) -> Coefficients:
        return self.cache(Coefficients, self.fit)

    @property
    def sources(self) -> list[str]:
        """The rows that are predicted without a refit, the more honest first."""
        return list(reversed(self.sides))

    def evaluation(self, source: str = "test") -> Evaluation:
        """On the test, training or cross-validated rows."""
        source = "training" if source == "train" else source
        if source == "cross-validated":
            return self.cache(cross_validate, self.fit)
        if source in self.sides:
            return self.cache(evaluate, self.fit, self.sides[source], source)
        if source == "test":
            raise InputError("There are no test rows, as the test share is 0.")
        raise InputError(
            f"The rows must be “test”, “training” or “cross-validated”, not {quoted([source])}."
        )

    def scores(self, source: str = "test") -> dict[str, Score]:
        return self.evaluation(source).scores(self.threshold)

    @property
    def inference(self) -> Inference:
        return self.cache(Inference, self.for_inference().coefficients, len(self.dataset.table))

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.problem, self.cache)

    def losses(self, fit: Fit) -> dict[str, float]:
        """The log-loss of the run or the optimum, on each side of the split."""
        return {source: fit.mean_loss(rows) for source, rows in self.sides.items()}

    @property
    def diagnosis(self) -> Notice:
        """How the watched run went."""
        # One wild test cell can make the loss enormous, and that is not overfitting.
        test = self.test and self.cache(pull_in_wild, self.test)[0]
        test_loss = self.cache(Fit.mean_loss, self.run, test) if test else None
        return diagnose_run(self.run, test_loss)

    @property
    def verdict(self) -> Notice:
        """The diagnosis with its remedies, which take a few more runs to find."""
        return self.cache(verdict, self.diagnosis, self.run, self.tuning)

    @property
    def row_notices(self) -> tuple[Notice, ...]:
        return self._selection[1] + self._training[1]

    @property
    def left_out(self) -> tuple[Notice, ...]:
        return self.cache(left_out, self.dataset, self.roles)

    @property
    def audit(self) -> tuple[Notice, ...]:
        # The automatic model shrinks its terms to what the rows can bear, however many they are.
        terms = 0 if self.spec.auto else self.problem.objective.terms
        found = self.cache(audit, self.train, self.test, terms, self.dataset, self.roles)
        is_handled = self.spec.balanced or self.decision != 0.5
        return tuple(n for n in found if not (is_handled and n.kind == "imbalance"))

    @property
    def fit_notices(self) -> list[Notice]:
        """What a reader of this model's numbers has to know about how it was fitted."""
        return self.cache(fit_notices, self.fit, self.optimum)

    @property
    def notices(self) -> list[Notice]:
        """Everything, the gravest first."""
        features = self.problem.features
        in_test = [] if self.test is None else concerns_about(features, self.test.features)
        return [
            *self.fit_notices,
            *self.audit,
            *self.left_out,
            *self.row_notices,
            *self.dataset.notices,
            *self.problem.expansion.notices,
            *preparation_notices(features, self.train.features, self.spec),
            *concern_notices(in_test, "test row"),
        ]

    @property
    def _selection(self) -> tuple[Rows, tuple[Notice, ...]]:
        return self.cache(select_rows, self.dataset, self.roles, self.spec.missing == "drop")

    @property
    def _training(self) -> tuple[Rows, tuple[Notice, ...]]:
        train = self.split_rows[0]
        return self.cache(pull_in_wild, train) if self.spec.pulls_in_wild else (train, ())


def survey(dataset: Dataset, target: str | None) -> tuple[Roles, list[Notice]]:
    """The default roles and the audit of a table, with no fit."""
    study = Study(dataset, suggest_roles(dataset, target))
    try:
        about_rows = [*study.audit, *study.row_notices]
    except InputError as error:
        about_rows = [Notice("cannot_fit", str(error), (study.roles.target,))]
    return study.roles, [*about_rows, *study.left_out, *dataset.notices]
