"""Ways from a fit without standard errors to one with them. Each is tried before it is offered."""

from collections.abc import Callable, Iterator

from logreg_core.analysis.coefficients import Coefficients
from logreg_core.model.training import Fit
from logreg_core.notices import Fix, InputError, quoted
from logreg_core.progress import stage

RARE_LEVEL = 10
# So many columns are left out one at a time; after that, all that separate go at once.
SINGLE_STEPS, MOST_STEPS = 12, 20

Refit = Callable[[Fix], Coefficients]


@stage("Looking for a way to a table")
def ways_to_a_table(fit: Fit, refit: Refit) -> tuple[Fix, ...]:
    """`refit` gives the unpenalized fit as it is after a fix."""

    def tried(fix: Fix) -> Coefficients | None:
        try:
            return refit(fix)
        except InputError:
            return None

    found = [fix for fix in _other_settings(fit) if (after := tried(fix)) and after.has_errors]
    return (*found, *_fewer_columns(fit, tried))


def separating_columns(fit: Fit) -> list[str]:
    """Those with the most separating terms first."""
    terms = fit.problem.features.terms
    names = [
        name for k in (fit.separation.terms if fit.separation else ()) for name in terms[k].columns
    ]
    return sorted(dict.fromkeys(names), key=lambda name: -names.count(name))


def _other_settings(fit: Fit) -> Iterator[Fix]:
    spec, features = fit.problem.spec, fit.problem.features
    if spec.penalty == "firth":
        yield Fix("Use no penalty", spec={"penalty": "none"})
    elif fit.problem.family.supports_firth and not Coefficients(fit).is_robust:
        yield Fix("Use Firth's method", spec={"penalty": "firth"})
    if spec.degree > 1:
        yield Fix("Use degree 1", spec={"degree": 1})
    named = separating_columns(fit)
    if pairs := [pair for pair in spec.interactions if set(pair) <= set(named)]:
        others = [pair for pair in spec.interactions if pair not in pairs]
        label = f"Leave out {quoted(' × '.join(pair) for pair in pairs)}"
        yield Fix(label, spec={"interactions": others})
    if rare := [column.name for column in features.categorical if column.name in named]:
        pool = dict.fromkeys(rare, RARE_LEVEL) | {k: v for k, v in spec.pool if v > RARE_LEVEL}
        if (pool := dict(spec.pool) | pool) != dict(spec.pool):
            yield Fix(f"Pool levels of under {RARE_LEVEL} rows", spec={"pool": pool})


def _fewer_columns(fit: Fit, tried: Callable[[Fix], Coefficients | None]) -> list[Fix]:
    """Separating columns go until there is a table. Then those that did no harm come back."""
    features, gone = fit.problem.roles.features, list[str]()

    def without(names: list[str]) -> Fix:
        left = tuple(name for name in features if name not in names)
        return Fix(f"Leave out {quoted(names)}", roles={"features": left})

    for step in range(MOST_STEPS):
        named = separating_columns(fit)
        gone += named[:1] if step < SINGLE_STEPS else named
        if not named or len(gone) == len(features) or (after := tried(without(gone))) is None:
            break
        if after.has_errors:
            for name in gone[:-1][:SINGLE_STEPS]:
                fewer = [other for other in gone if other != name]
                if (after := tried(without(fewer))) and after.has_errors:
                    gone = fewer
            return [without(gone)]
        fit = after.fit
    return []
