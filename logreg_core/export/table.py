"""The table for a paper: each column described by outcome, with crude and adjusted odds ratios."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from itertools import groupby, product
from typing import Any

import numpy as np
import pandas as pd

from logreg_core.analysis.coefficients import Coefficients
from logreg_core.analysis.column_values import QUARTILES, Kinds
from logreg_core.analysis.inference import Inference, terms_with
from logreg_core.analysis.odds_ratios import (
    Amounts,
    Change,
    changes_of,
    crude_fit,
    crude_odds_ratios,
    odds_ratios,
    stated_kinds,
)
from logreg_core.analysis.wording import p_text, ratio_text
from logreg_core.data.writing import csv_bytes
from logreg_core.export.table_text import Description, described_texts, footnotes, methods
from logreg_core.maths.arrays import Floats
from logreg_core.model.problem import Problem
from logreg_core.model.reasons import group_name
from logreg_core.model.terms.choice import case_weights
from logreg_core.model.terms.scaling import quantiles
from logreg_core.notices import InputError
from logreg_core.progress import pulse, tracked

# With more classes than this, the rows are described all together.
MOST_DESCRIBED = 6
Logs = tuple[float, float, float]
NO_RATIO = (np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Line:
    """Of one kind: heading, reference, level, ratio, test (of an interaction) or term."""

    kind: str
    column: str
    term: str
    label: str
    indented: bool = False
    # One for each described class: n and percent, or median, q1 and q3.
    described: list[Description] = field(default_factory=list)
    # The log of each odds ratio, and of its limits.
    crude: Logs = NO_RATIO
    adjusted: Logs = NO_RATIO
    p: float = np.nan

    @property
    def cells(self) -> list[str]:
        ratios = [ratio_text(*self.crude), ratio_text(*self.adjusted)]
        if self.kind == "ratio":
            ratios = [text or "Not estimable" for text in ratios]
        return [*(["Reference"] * 2 if self.kind == "reference" else ratios), p_text(self.p)]


@dataclass(frozen=True, eq=False, repr=False)
class PaperTable:
    """`per` pairs a numeric column with the number of units that its odds ratio is for."""

    inference: Inference
    per: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        if not self.inference.coefficients.has_errors:
            cause = self.inference.notices[-1].message
            raise InputError(f"There is no table for a paper. {cause}")
        if not self._changes:
            raise InputError("There is no table for a paper, as no column varies in these rows.")

    def __repr__(self) -> str:
        cells = pd.DataFrame([texts for _, texts in self.printed])
        headings = [heading.replace("\n", " ") for heading in self.headings]
        return f"{self.title}\n{cells.to_string(header=headings, index=False)}"

    def _repr_html_(self) -> str:
        return f"{self.html()}<p><small>{escape(self.footnotes)}</small></p>"

    @property
    def title(self) -> str:
        return f"Crude and adjusted odds ratios for {self._problem.roles.target}"

    @property
    def headings(self) -> list[str]:
        """A second line follows a line break."""
        # A class called 1 or yes says nothing without its column.
        is_terse = len(self._described) > 1 and max(map(len, self._described)) <= 5
        target = f"{self._problem.roles.target}: " * is_terse
        sizes = [
            f"{target}{name}\n(n = {self._count(own):,.10g})"
            for name, own in self._described.items()
        ]
        return ["Characteristic", *sizes, "Crude OR\n(95% CI)", "Adjusted OR\n(95% CI)", "p"]

    @cached_property
    def blocks(self) -> dict[str, list[Line]]:
        """The lines of each weight vector, under the event whose odds they are about."""
        model = self.inference.fit.model
        return {
            model.family.event(model.classes, vector): [
                line
                for column in model.features.columns
                for line in self._lines(column.name, vector)
            ]
            for vector in range(len(model.vector_classes))
        }

    @property
    def printed(self) -> list[tuple[str, list[str]]]:
        """The style (block, main or indented) and the texts of each row below the headings."""
        rows, blank = [], [""] * len(self._described)
        dates = {column.name for column in self._problem.features.numeric if column.is_date}
        for event, lines in self.blocks.items():
            if len(self.blocks) > 1:
                rows.append(("block", [f"Odds of {event}", *blank, "", "", ""]))
            for line in lines:
                described = described_texts(line.described, line.column in dates)
                texts = [line.label, *(described or blank), *line.cells]
                rows.append(("indented" if line.indented else "main", texts))
        return rows

    @property
    def footnotes(self) -> str:
        return footnotes(self.inference, self._changes)

    @property
    def methods(self) -> str:
        return methods(self.inference)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Unrounded. Terms that the lines do not name, such as a spline's, follow them."""
        classes, records = self.inference.fit.model.vector_classes, []
        for label, lines in zip(classes, self.blocks.values(), strict=True):
            for line in [*lines, *self._term_lines[label]]:
                records.append(({"class": label} if label else {}) | self._record(line))
        return pd.DataFrame(records)

    def csv(self) -> bytes:
        return csv_bytes(self.frame)

    def html(self) -> str:
        """Each row has its style as its class."""
        head = "".join(f'<th scope="col">{escape(text)}</th>' for text in self.headings)
        body = "".join(
            f'<tr class="{style}">{"".join(f"<td>{escape(text)}</td>" for text in texts)}</tr>'
            for style, texts in self.printed
        )
        caption = f"<caption>{escape(self.title)}</caption>"
        return f"<table>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"

    def word(self) -> bytes:
        from logreg_core.export.table_word import word_document

        return word_document(self.title, self.headings, self.printed, self.footnotes, self.methods)

    @property
    def _problem(self) -> Problem:
        return self.inference.fit.problem

    @property
    def _amounts(self) -> Amounts:
        return dict(self.per)

    @cached_property
    def _changes(self) -> list[Change]:
        return changes_of(self._problem, self._amounts)

    @cached_property
    def _ratios(self) -> dict[tuple[str, int], list[tuple[Change, Line]]]:
        """By column and weight vector."""
        alone = crude_odds_ratios(self.inference.coefficients, self._changes).to_dict("records")
        together = odds_ratios(self.inference.coefficients, self._changes).to_dict("records")
        found: dict[tuple[str, int], list[tuple[Change, Line]]] = {}
        for first, second in zip(alone, together, strict=True):
            change = second["change"]
            ratios = _logs(first), _logs(second), second["p"]
            line = Line("ratio", change.column, change.term, change.words, True, [], *ratios)
            found.setdefault((change.column, second["vector"]), []).append((change, line))
        return found

    def _lines(self, name: str, vector: int) -> Iterator[Line]:
        pulse()
        ratios, features = self._ratios.get((name, vector), []), self._problem.features
        kinds = stated_kinds(self._problem, name, self._amounts)
        # The rows are described once, in the first block.
        medians = [] if kinds or vector else self._medians(name)
        plain = all(change.partner is None for change, _ in ratios)
        overall = self.inference.wald_test(features.terms_of[name], vector)
        if plain and not kinds and len(ratios) == 1 and overall.df <= 1:
            line = ratios[0][1]
            yield replace(line, label=f"{name}, {line.label}", indented=False, described=medians)
            return
        p = overall.p if overall.df > 1 else np.nan
        yield Line("heading", name, f"{name} (overall)", name, described=medians, p=p)
        by_level = {change.level: line for change, line in ratios if plain}
        shares = self._shares(kinds) if kinds and not vector else None
        for k, level in enumerate(kinds.labels if kinds else []):
            kind = "reference" if plain and not k else "level"
            line = by_level.get(level, Line(kind, name, f"{name}: {level}", level, True))
            yield replace(line, label=level, described=shares[k] if shares else [])
        for partner, own in groupby(ratios, lambda ratio: ratio[0].partner):
            if partner is not None or not kinds:
                yield from (line for _, line in own)
            if partner is not None:
                p = self.inference.wald_test(terms_with(features, (name, partner)), vector).p
                label = f"Interaction with {partner}"
                yield Line("test", name, group_name((name, partner)), label, True, p=p)

    @cached_property
    def _term_lines(self) -> dict[str | None, list[Line]]:
        """By the class of their weight vector, the terms that no line names."""
        model, adjusted = self.inference.fit.model, _by_term(self.inference.coefficients)
        named = {line.term for line in next(iter(self.blocks.values()))}
        found: dict[str | None, list[Line]] = {label: [] for label in model.vector_classes}
        for columns, positions in tracked("Listing the terms", model.features.groups.items()):
            terms = [term for k in positions if (term := model.features.names[k]) not in named]
            if keys := [key for key in product(found, terms) if key in adjusted]:
                crude = _by_term(crude_fit(self._problem, columns))
                for key in keys:
                    label, term = key
                    alone = _logs(crude[key]) if key in crude else NO_RATIO
                    ratios = alone, _logs(adjusted[key]), adjusted[key]["p"]
                    line = Line("term", group_name(columns), term, "per unit", False, [], *ratios)
                    found[label].append(line)
        return found

    def _record(self, line: Line) -> dict[str, object]:
        record: dict[str, object] = {
            k: getattr(line, k) for k in ("term", "column", "label", "kind")
        }
        for fit, logs in {"crude": line.crude, "adjusted": line.adjusted}.items():
            with np.errstate(over="ignore"):
                ratio, low, high = np.exp(logs)
            ratio = 1.0 if line.kind == "reference" else ratio
            record |= {f"{fit}_or": ratio, f"{fit}_low": low, f"{fit}_high": high}
        record["p"] = line.p
        for name, described in zip(self._described, line.described, strict=False):
            record |= {f"{statistic}_{name}": value for statistic, value in described.items()}
        return record

    @cached_property
    def _described(self) -> dict[str, np.ndarray]:
        """The positions of the rows that each descriptive column is about."""
        rows = self._problem.rows
        if len(rows.classes) > MOST_DESCRIBED:
            return {"All": np.arange(len(rows))}
        return {name: np.flatnonzero(rows.labels == k) for k, name in enumerate(rows.classes)}

    @cached_property
    def _counts(self) -> Floats:
        """What each row adds to an n: with sampling weights, itself and not those it stands for."""
        rows = self._problem.rows
        return np.ones(len(rows)) if rows.weights is None or rows.sampled else rows.weights

    def _count(self, positions: np.ndarray) -> float:
        return round(float(self._counts[positions].sum()), 2)

    def _medians(self, name: str) -> list[Description]:
        rows = self._problem.rows
        values, weights = rows.features[name].to_numpy(), case_weights(rows)
        found = []
        for own in self._described.values():
            counts = None if weights is None else weights[own]
            if counts is not None and rows.sampled:
                counts = counts / counts.mean()
            q1, median, q3 = quantiles(values[own], QUARTILES, counts).tolist()
            found.append({"median": median, "q1": q1, "q3": q3})
        return found

    def _shares(self, kinds: Kinds) -> list[list[Description]]:
        """For each level, its n and its percent of each class."""
        weights, found = self._problem.rows.weights, []
        for own in self._described.values():
            codes, size = kinds.codes[own], len(kinds.labels)
            counts = np.bincount(codes, self._counts[own], size)
            sums = np.bincount(codes, None if weights is None else weights[own], size)
            shares = zip(counts, 100 * sums / sums.sum(), strict=True)
            found.append([{"n": float(n), "percent": float(percent)} for n, percent in shares])
        return [list(own) for own in zip(*found, strict=True)]


def _by_term(coefficients: Coefficients) -> dict[tuple[str | None, str], dict[Any, Any]]:
    rows = coefficients.wald_table().to_dict("records")
    return {(row["class"], row["term"]): row for row in rows if row["role"] == "term"}


def _logs(row: dict[Any, Any]) -> Logs:
    return row["estimate"], row["low"], row["high"]
