"""`fit`: the command's options as keywords, and a Study that shows itself in a notebook."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from logreg_core.data.dataset import Dataset, ReadOptions, hint, level_name
from logreg_core.data.reading import read_table
from logreg_core.data.roles import Roles
from logreg_core.data.suggest import suggest_roles
from logreg_core.export.summary import Summary, summarize
from logreg_core.model.spec import Spec
from logreg_core.notices import InputError, quoted
from logreg_core.study import Study

if TYPE_CHECKING:
    from logreg_core.export.table import PaperTable

READING = [field.name for field in fields(ReadOptions)]
# The command's repeated options, by the keywords that take them all at once.
PLURALS = {"feature": "features", "reference": "references", "shape": "shapes"}
PLURALS |= {"interaction": "interactions"}
_LISTS = ("features", "categorical", "positive", "order")
_BY_COLUMN = ("shapes", "gaps", "pool")


@dataclass(frozen=True)
class Html:
    """A notebook shows it, and a terminal only names it."""

    name: str
    markup: str

    def __repr__(self) -> str:
        return f"<{self.name}: it shows in a notebook>"

    def _repr_html_(self) -> str:
        return self.markup


class NotebookStudy(Study):
    def summary(self) -> Summary:
        """What `logreg fit` prints."""
        return summarize(self)

    def figure(self, name: str, *columns: object) -> Any:
        """A Plotly figure; `columns` are for an effect. A wrong name lists the right ones."""
        from logreg_core.export.gallery import Gallery
        from logreg_core.figures.player.standalone import plotly_figure

        return plotly_figure(Gallery(self, tuple(map(level_name, columns))).panel(name))

    def animation(self) -> Html:
        """The player, with a run of the Spec's optimizer."""
        from logreg_core.export.gallery import animation_of

        return Html("animation", animation_of(self))

    def table(self, per: Mapping[Any, Any] | None = None) -> "PaperTable":
        """The table for a paper, with `.frame`, `.csv()` and `.word()`."""
        from logreg_core.export.table import PaperTable

        return PaperTable(self.inference, amounts(per or {}))

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def fit(data: pd.DataFrame | Dataset | str | Path, target: object, **options: Any) -> NotebookStudy:
    """Fit a model of `target` to a DataFrame or a file, as `logreg fit` would.

    The keywords are the command's options, with its defaults: `features=["age", "plan"]`,
    `shapes={"age": "spline"}`, `interactions=[("plan", "age")]`, `auto=True`, `penalty="none"`,
    `strength="auto"`, `test_size=0`, and so on.
    """
    given = tidied(options)
    study = fitted(data, target, given)
    if idle := idle_keywords(study, given):
        warnings.warn(f"No effect with the other options: {quoted(idle)}.", stacklevel=2)
    return study


def idle_keywords(study: Study, given: Iterable[str]) -> list[str]:
    """Those that were given, and that the others leave without effect."""
    spec = study.spec
    idle = dict(spec).keys() - {*spec.fields_in_use(study.watched), "stratify", "optimizer"}
    idle |= {"threshold"} if len(study.rows.classes) > 2 else set()
    idle |= set() if study.roles.weights else {"weight_kind"}
    return [name for name in given if name in idle]


def fitted(data: object, target: object, given: Mapping[str, Any]) -> NotebookStudy:
    """As `fit`, from options that are `tidied`, and without its warning."""
    tune = given.get("strength") == "auto"
    watched = given.get("optimizer", "exact") != "exact"
    unset = ["strength"] * tune + ["optimizer"] * (not watched)
    spec = Spec().but(**_subset(given, [name for name in Spec.model_fields if name not in unset]))
    if tune and "strength" not in spec.fields_in_use(watched):
        cause = "the automatic model" if spec.auto else f"the penalty {spec.penalty}"
        raise InputError(f"A strength of auto has nothing to tune with {cause}.")

    with _keywords_noted():
        dataset = _dataset(data, _subset(given, READING))
        roles = suggest_roles(dataset, level_name(target), **_subset(given, Roles.KEYWORDS))
        study = NotebookStudy(dataset, roles, spec, watched, given.get("threshold", 0.5))
        _check_columns(study)
        study = study.tuned() if tune else study
        _ = study.fit  # so that bad input is refused here, and not at first use
    return study


@contextmanager
def _keywords_noted() -> Iterator[None]:
    """Adds to a refusal the keywords that get past it."""
    try:
        yield
    except InputError as error:
        ways = [", ".join(f"{k}={v!r}" for k, v in fix.keywords.items()) for fix in error.fixes]
        if ways := [*filter(None, ways), *(f"{name}=..." for name in error.options)]:
            error.add_note(f"Use {' or '.join(ways)}.")
        raise


def amounts(per: Mapping[Any, Any]) -> tuple[tuple[str, float], ...]:
    try:
        return tuple((level_name(name), float(amount)) for name, amount in per.items())
    except (TypeError, ValueError) as error:
        listed = quoted(map(str, per.values()))
        raise InputError(f"Each “per” amount must be a number, and these are {listed}.") from error


def tidied(options: Mapping[str, Any]) -> dict[str, Any]:
    """Names and labels as text, as a frame's may be numbers, and one name as a list of one."""
    given = {PLURALS.get(name, name): value for name, value in options.items() if value is not None}
    known = [*Spec.model_fields, *Roles.KEYWORDS, *READING, "threshold"]
    for name, value in given.items():
        if name not in known:
            raise InputError(f"There is no option {quoted([name])}{hint(name, known)}")
        try:
            if name in _LISTS:
                given[name] = _texts(value)
            elif name == "references":
                given[name] = [_texts(pair) for pair in dict(value).items()]
            elif name == "interactions":
                given[name] = [_texts(pair) for pair in value]
            elif name in _BY_COLUMN:
                given[name] = {level_name(column): own for column, own in dict(value).items()}
            elif name in Roles.KEYWORDS and name != "cut":
                given[name] = level_name(value)
            elif name == "threshold":
                given[name] = float(value)
        except (TypeError, ValueError) as error:
            raise InputError(f"The option {quoted([name])} cannot be {value!r}.") from error
    return given


def _texts(value: Any) -> list[str]:
    return [level_name(item) for item in (value if pd.api.types.is_list_like(value) else [value])]


def _subset(given: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


def _dataset(data: object, reading: Mapping[str, Any]) -> Dataset:
    if isinstance(data, str | Path):
        return read_table(data, options=ReadOptions(**reading))
    if not isinstance(data, pd.DataFrame | Dataset):
        raise InputError(f"The table must be a DataFrame or a path, not {type(data).__name__}.")
    if reading:
        raise InputError(f"{quoted(reading)} can only apply to a file, and this table is read.")
    return data if isinstance(data, Dataset) else Dataset.from_frame(data)


def _check_columns(study: Study) -> None:
    """A Spec ignores what it says of unused columns. Here that is more likely a slip."""
    spec = study.spec
    wanted = [(name, "numeric", "a shape") for name, _ in spec.shapes]
    wanted += [(name, "numeric", "a term for its gaps") for name, _ in spec.gaps]
    wanted += [(name, "categorical", "its levels pooled") for name, _ in spec.pool]
    wanted += [(name, "", "an interaction") for pair in spec.interactions for name in pair]
    for name, kind, what in wanted:
        study.dataset.column(name)
        if name not in study.roles.features:
            raise InputError(
                f"{quoted([name])} is not a feature, so it cannot have {what}: list it among the "
                "features.",
                options=["features"],
            )
        found = "numeric" if study.rows.features[name].dtype.kind == "f" else "categorical"
        if kind not in ("", found):
            raise InputError(f"{quoted([name])} is {found}, so it cannot have {what}.")
