"""A Study as Train watches it: on a sample if it is long, and under other settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from time import thread_time

import numpy as np

from logreg_core.analysis.playback import Stack
from logreg_core.analysis.race import Racer, racer_names
from logreg_core.analysis.resampling import resampled
from logreg_core.data.rows import Rows
from logreg_core.data.splits import sample_positions
from logreg_core.model.problem import Problem, expand, penalize
from logreg_core.model.spec import OptimizerSettings, Spec, TermSettings
from logreg_core.model.terms.limits import size_at
from logreg_core.model.training import fit_exactly, watch, watched_trace
from logreg_core.notices import InputError, Notice
from logreg_core.progress import report, reporter
from logreg_core.study import Study

# More training rows than the first are watched through a sample of the second.
LONG_TABLE, SAMPLE_ROWS = 10_000, 3000
FEWEST_OF_A_CLASS = 3
# In rows × terms × steps, a second or two: a slower run is not made unless it is asked for.
MOST_UNASKED_WORK = 10**9


@dataclass(frozen=True)
class SampledStudy(Study):
    """The same seeded share of the training and of the test rows."""

    @property
    def share(self) -> float:
        return SAMPLE_ROWS / len(super().sides["training"])

    @property
    def sides(self) -> dict[str, Rows]:
        return self.cache(_samples, self.share, *super().sides.items())

    @property
    def problem(self) -> Problem:
        expansion = self.cache(expand, self.train, self.roles, TermSettings.of(self.spec))
        spec = _for_rows_of(self, self.spec.without(OptimizerSettings))
        return self.cache(penalize, expansion, self.roles, spec)

    @property
    def verdict(self) -> Notice:
        """Overfitting and separation may be the sample's alone, so it offers no cure for them."""
        found = self.diagnosis
        if found.kind in ("overfitting", "separation"):
            return replace(found, message=f"{found.message} All the rows may show no such thing.")
        return super().verdict

    @property
    def note(self) -> str:
        return f"A sample: {len(self.train):,} of {len(super().sides['training']):,} training rows"


def is_long(study: Study) -> bool:
    return len(study.train) > LONG_TABLE


def watchable(study: Study) -> Study:
    """The study itself, or if its table is long, the same on a sample."""
    if not is_long(study):
        return study
    choices = study.dataset, study.roles, study.spec, study.watched, study.threshold
    return SampledStudy(*choices, cache=study.cache)


def sample_note(study: Study) -> str:
    return study.note if isinstance(study, SampledStudy) else ""


def problem_at(study: Study, spec: Spec) -> Problem:
    """The study's rows under other settings. Its cache is left to the settings in use."""
    expansion, terms = study.problem.expansion, TermSettings.of(spec)
    # Without a penalty, the rows keep their wild values.
    train = replace(study, spec=spec).train
    if train is not study.train or terms != TermSettings.of(study.spec):
        expansion = expand(train, study.roles, terms)
    return penalize(expansion, study.roles, _for_rows_of(study, spec))


def racers_at(study: Study, specs: Sequence[Spec]) -> list[Racer]:
    objectives = [spec.without(OptimizerSettings) for spec in specs]
    optima = {spec: fit_exactly(problem_at(study, spec)) for spec in dict.fromkeys(objectives)}
    return [
        Racer(name, watch(optima[own], OptimizerSettings.of(spec)), optima[own], study.test)
        for name, spec, own in zip(racer_names(specs), specs, objectives, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Ending:
    """Where one run ends, and if they were asked for, the resampled optima of its problem."""

    model: Stack
    resamples: Stack | None


@dataclass(frozen=True, eq=False)
class Endings:
    """Where the run ends at each stop of one setting's slider, found a few at a time."""

    setting: str
    values: Sequence[float]
    resample: bool
    # By position. None where the model would be refused, or too slow.
    found: dict[int, Ending | None] = field(default_factory=dict)
    _finding: Lock = field(default_factory=Lock)

    @classmethod
    def of(cls, study: Study, setting: str, values: Sequence[float], resample: bool) -> "Endings":
        """They are the same wherever the slider stands, and at any threshold."""
        others = replace(study.but(**{setting: values[0]}), watched=True, decision=0.5)
        return study.cache(_endings, others, setting, tuple(values), resample)

    def find_more(self, study: Study, seconds: float) -> None:
        """Those nearest to the study's own value come first. It may take one run longer."""
        here = int(np.searchsorted(self.values, getattr(study.spec, self.setting)))
        deadline = thread_time() + seconds
        # Visitors who share these wait for each other's work, rather than repeat it.
        with self._finding:
            for position in sorted(self._missing, key=lambda position: abs(position - here)):
                report("Looking ahead", len(self.found) / len(self.values))
                spec = study.spec.but(**{self.setting: self.values[position]})
                self.found[position] = self._ending(study, spec)
                if thread_time() > deadline:
                    break

    @property
    def _missing(self) -> Iterable[int]:
        return set(range(len(self.values))) - self.found.keys()

    def _ending(self, study: Study, spec: Spec) -> Ending | None:
        if self.setting in OptimizerSettings.model_fields:
            terms: int | None = study.problem.objective.terms
        else:
            terms = size_at(study.problem.features, study.train, spec)
        work = len(study.train) * study.problem.objective.likelihood.columns * max(spec.steps, 1000)
        if terms is None or terms * work > MOST_UNASKED_WORK:
            return None
        try:
            problem = problem_at(study, spec)
        except InputError:
            return None
        trace = watched_trace(problem.objective, spec, reporter("Looking ahead"))
        model = Stack(problem, trace.params[-1:].copy())
        if not self.resample:
            return Ending(model, None)
        if spec.without(OptimizerSettings) == study.spec.without(OptimizerSettings):
            return Ending(model, study.cache(resampled, study.problem))
        return Ending(model, resampled(problem))


def _endings(others: Study, setting: str, values: Sequence[float], resample: bool) -> Endings:
    """`others` is there as the cache's key."""
    return Endings(setting, values, resample)


def _for_rows_of(study: Study, spec: Spec) -> Spec:
    """λ weighs against the sum over the rows, so a sample of them takes its share of λ."""
    if isinstance(study, SampledStudy):
        return spec.but(strength=spec.strength * study.share)
    return spec


def _samples(share: float, *sides: tuple[str, Rows]) -> dict[str, Rows]:
    return {name: _sample(rows, share) for name, rows in sides}


def _sample(rows: Rows, share: float) -> Rows:
    """Each class gives its share, and the two halves of a grouped row stay together."""
    if rows.grouped:
        numbers = rows.features.index.unique()
        drawn = numbers[sample_positions(len(numbers), max(round(share * len(numbers)), 1))]
        chosen = rows.features.index.isin(drawn)
    else:
        chosen = np.zeros(len(rows), dtype=bool)
    for label in range(len(rows.classes)):
        own = np.flatnonzero(rows.labels == label)
        if not chosen[own].any():
            count = max(round(share * len(own)), FEWEST_OF_A_CLASS)
            chosen[own[sample_positions(len(own), count)]] = True
    return rows.take(np.flatnonzero(chosen))
