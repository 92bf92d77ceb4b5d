"""The probability field over a plane of two columns: nested translucent bands and the boundary."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from logreg_core.analysis.playback import Playback
from logreg_core.figures.regions import Regions, Span, grid_line
from logreg_core.figures.scene import Track, moving
from logreg_core.figures.theme import INK, Trace, class_color, line, scatter
from logreg_core.maths.arrays import Floats

# A class's color deepens as it gets this sure against its closest rival.
BAND_EDGES = (0.5, 0.7, 0.9, 0.99)
MOST_BANDS = 12
GRID_POINTS = 48


def field_traces(
    playback: Playback,
    columns: Sequence[str],
    spans: tuple[Span, Span],
    threshold: float,
    compact: bool,
) -> list[Trace]:
    problem = playback.run.problem
    classes = len(problem.rows.classes)
    flat = classes == 2 and not problem.features.products
    count = 4 if flat else GRID_POINTS if classes <= 3 else 36
    grid = np.meshgrid(*(grid_line(span, count) for span in spans))
    rows = problem.features.typical_rows(
        count**2, {name: values.ravel() for name, values in zip(columns, grid, strict=True)}
    )
    margins = _margins(playback, playback.products(problem.features.transform(rows)))
    regions = [Regions(margin.reshape(-1, count, count), *spans) for margin in margins]
    return region_traces(regions, threshold, compact)


def region_traces(regions: Sequence[Regions], threshold: float, compact: bool) -> list[Trace]:
    """From each class's log-odds against its closest rival."""
    edges = BAND_EDGES[:: 2 if compact or len(regions) > 2 else 1][
        : max(MOST_BANDS // len(regions), 1)
    ]
    bands, outlines = [], []
    for label, own in enumerate(regions):
        tracks = [own.above(float(logit(edge))) for edge in edges]
        bands += [_band(track, class_color(label, 0.42 / (len(edges) + 0.6))) for track in tracks]
        outlines.append(tracks[0])
    if len(regions) == 2 and threshold != BAND_EDGES[0]:
        outlines[1] = regions[1].above(float(logit(np.clip(threshold, 1e-9, 1 - 1e-9))))
    # Every border has a later class on one side, so the first class needs no outline.
    stroke = line(color=INK, width=2 if len(regions) == 2 else 1.4, hoverinfo="skip")
    return bands + [moving(stroke, track) for track in outlines[1:]]


def _band(track: Track, color: str) -> Trace:
    band = scatter(mode="none", fill="toself", fillcolor=color, hoverinfo="skip")
    return moving(band, track)


def _margins(playback: Playback, products: Floats) -> list[Floats]:
    """For each class, its log-odds against its closest rival: (frames, points)."""
    problem, intercepts = playback.run.problem, playback.unpacked[1]
    if problem.rows.family == "ordinal":
        chances = problem.objective.likelihood.probabilities(products, intercepts)
        scores = list(np.log(np.moveaxis(chances, -1, 0) + 1e-300))
    else:
        scores = [products[:, :, k] + intercepts[:, k, None] for k in range(products.shape[2])]
        if len(problem.rows.classes) == 2:
            return [-scores[0], scores[0]]
        scores[:0] = [np.zeros_like(scores[0])] * (len(problem.rows.classes) - len(scores))
    best, second = scores[0], np.full_like(scores[0], -np.inf)
    for score in scores[1:]:
        best, second = np.maximum(best, score), np.maximum(second, np.minimum(best, score))
    return [score - np.where(score == best, second, best) for score in scores]
