"""A study's figures by name, for the report and for notebooks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from logreg_core.analysis.assessment import Assessment
from logreg_core.analysis.effects import Ranking, effect, ranking
from logreg_core.analysis.evaluation import Evaluation
from logreg_core.analysis.odds_ratios import changes_of, odds_ratios
from logreg_core.analysis.thresholds import Goal
from logreg_core.export.animation import about_run, animation_cell
from logreg_core.figures import effects, evaluation
from logreg_core.figures.boundary import View
from logreg_core.figures.decision import decision_panels
from logreg_core.figures.player.scene import Panel
from logreg_core.figures.runs import training_scene
from logreg_core.maths.arrays import Floats
from logreg_core.notices import InputError, quoted
from logreg_core.study import Study
from logreg_core.watching import watchable


def fairest_assessment(study: Study) -> Assessment:
    """On the test rows; without any, by cross-validation, since training scores flatter."""
    tested = study.before_refit or study
    try:
        found = tested.evaluation("test" if tested.test else "cross-validated")
    except InputError:
        found = tested.evaluation("training")
    return Assessment(tested.fit.model.at(study.threshold), study.dataset, found)


@dataclass(frozen=True)
class Gallery:
    study: Study
    # The column or pair whose effect is drawn; with none, the one that matters most.
    columns: tuple[str, ...] = ()
    per: tuple[tuple[str, float], ...] = ()

    def panel(self, name: str) -> Panel:
        if name not in FIGURES:
            raise InputError(
                f"There is no figure {quoted([name])}; the figures are "
                f"{quoted(FIGURES, most=len(FIGURES))}."
            )
        return FIGURES[name](self)

    @cached_property
    def evaluation(self) -> Evaluation:
        return fairest_assessment(self.study).evaluation

    @property
    def _confusion(self) -> Floats:
        return self.evaluation.predictions.confusion(self.study.threshold)

    @property
    def _ranked(self) -> Evaluation:
        if not self.evaluation.sweeps:
            raise InputError("This figure needs rows of two classes, and these rows have one.")
        return self.evaluation

    def confusion(self) -> Panel:
        found = self.evaluation.predictions
        return evaluation.confusion_panel(self._confusion, found.classes, found.source, rates=False)

    def probabilities(self) -> Panel:
        return evaluation.histogram_panel(self.evaluation.predictions, self.study.threshold)

    def sweep(self, place: int) -> Panel:
        found = self._ranked
        return evaluation.sweep_panels(found.predictions, found.sweeps, self._confusion)[place]

    def calibration(self) -> Panel:
        return evaluation.calibration_panel(self._ranked.predictions, self._ranked.deciles)

    def decision(self, place: int) -> Panel:
        if place and len(self.study.rows.classes) > 2:
            raise InputError("This figure is about a threshold, which needs two classes.")
        goal = self.study.decision
        miss_cost = goal.amount if isinstance(goal, Goal) and goal.kind == "cost" else 1.0
        return decision_panels(self._ranked, self.study.threshold, miss_cost)[place]

    @property
    def _ranking(self) -> Ranking:
        return self.study.cache(ranking, self.study.fit)

    def importance(self) -> Panel:
        return effects.ranking_panel(self._ranking)

    def effect(self) -> Panel:
        study = self.study
        names = self.columns or next(iter(self._ranking.sizes), study.roles.features)[:2]
        if len(names) > 2 or not len(set(names) & set(study.roles.features)) == len(names):
            raise InputError(f"An effect is of one or two of {quoted(study.roles.features)}.")
        return effects.effect_panel(effect(study.coefficients, names))

    def odds_ratios(self) -> Panel:
        inference = self.study.inference
        if not inference.coefficients.has_errors:
            raise InputError(f"There are no odds ratios. {inference.notices[-1].message}")
        changes = changes_of(inference.fit.problem, dict(self.per))
        return effects.forest_panel(odds_ratios(inference.coefficients, changes))

    def training(self, place: int) -> Panel:
        return training_scene(watchable(self.study), View()).panels[place]


FIGURES: dict[str, Callable[[Gallery], Panel]] = {
    "confusion": Gallery.confusion,
    "probabilities": Gallery.probabilities,
    "roc": lambda gallery: gallery.sweep(0),
    "precision_recall": lambda gallery: gallery.sweep(1),
    "calibration": Gallery.calibration,
    "gains": lambda gallery: gallery.decision(0),
    "cost": lambda gallery: gallery.decision(1),
    "net_benefit": lambda gallery: gallery.decision(2),
    "importance": Gallery.importance,
    "effect": Gallery.effect,
    "odds_ratios": Gallery.odds_ratios,
    "boundary": lambda gallery: gallery.training(0),
    "loss": lambda gallery: gallery.training(1),
}


def animation_of(study: Study) -> str:
    watched = watchable(study)
    return animation_cell(training_scene(watched, View()), study.dataset.name, about_run(watched))
