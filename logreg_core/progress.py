"""How long work tells whoever is waiting. The listener is no argument, so no cache key holds it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import TypeVar

# Given what is being done and how far it is. It may raise to cancel the work.
Listener = Callable[[str, float], object]
Progress = Callable[[float], None]
T = TypeVar("T")

PULSE_SECONDS = 0.1
UNNAMED = ("Working", 0.0)


@dataclass
class _Audience:
    listener: Listener
    pulse_seconds: float
    latest: tuple[str, float] | None = None
    told_at: float = 0.0
    in_stage: bool = False

    def tell(self, doing: str, fraction: float) -> None:
        self.latest = doing, fraction
        self.listener(doing, fraction)
        self.told_at = monotonic()


_AUDIENCE: ContextVar[_Audience | None] = ContextVar("audience", default=None)


@contextmanager
def reporting(listener: Listener, pulse_seconds: float = PULSE_SECONDS) -> Iterator[None]:
    token = _AUDIENCE.set(_Audience(listener, pulse_seconds))
    try:
        yield
    finally:
        _AUDIENCE.reset(token)


def report(doing: str, fraction: float) -> None:
    if (audience := _AUDIENCE.get()) and not audience.in_stage:
        audience.tell(doing, fraction)
    else:
        pulse()


def reporter(doing: str) -> Progress:
    return partial(report, doing)


def pulse() -> None:
    """Repeats the latest report now and then, so that an inner loop can be canceled too."""
    audience = _AUDIENCE.get()
    if audience and audience.latest and monotonic() - audience.told_at > audience.pulse_seconds:
        audience.tell(*audience.latest)


@contextmanager
def stage(doing: str) -> Iterator[Progress]:
    """Names some work, and gives the way to say how far it is. Stages within it only pulse."""
    audience = _AUDIENCE.get()
    if audience is None or audience.in_stage:
        yield lambda fraction: pulse()
        return
    audience.tell(doing, 0.0)
    audience.in_stage = True
    try:
        yield partial(audience.tell, doing)
    finally:
        audience.in_stage, audience.latest = False, UNNAMED


def tracked(doing: str, items: Collection[T]) -> Iterator[T]:
    """The items of a loop that is one stage."""
    with stage(doing) as advance:
        for done, item in enumerate(items):
            advance(done / len(items))
            yield item
