"""One process serves everyone, so pages take turns, and previews get the time that they leave.

Threads that compute side by side fight over Python's lock, and need up to three times the time.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from math import inf
from threading import Condition, Lock, get_ident
from time import monotonic

from logreg_core.progress import reporting

# A page that takes longer is doing long work, and goes on beside the others.
TURN_SECONDS = 0.3
POLL_SECONDS = 0.02

# When each page's turn began, by its thread, in order of arrival. Infinity while it waits.
_pages: dict[int, float] = {}
_page_ended = Condition()
_previewing = Lock()


@contextmanager
def in_turn() -> Iterator[None]:
    own = get_ident()
    with _page_ended:
        _pages[own] = inf
        while _any_has_priority(takewhile(own.__ne__, _pages)):
            _page_ended.wait(POLL_SECONDS)
        _pages[own] = monotonic()
    try:
        yield
    finally:
        with _page_ended:
            del _pages[own]
            _page_ended.notify_all()


@contextmanager
def in_spare_time(stop_if_replaced: Callable[[], object]) -> Iterator[None]:
    """Work waits wherever it reports progress, so a result that is cached comes at once."""
    has_turn = False

    def wait(doing: str, fraction: float) -> None:
        nonlocal has_turn
        stop_if_replaced()
        while not has_turn:
            if has_turn := _previewing.acquire(timeout=POLL_SECONDS):
                held.callback(_previewing.release)
            stop_if_replaced()
        while not _pages_are_done():
            stop_if_replaced()

    # A pulse may come inside a cached_property, whose lock Python 3.11 shares with every page.
    with ExitStack() as held, reporting(wait, pulse_seconds=inf):
        yield


def _pages_are_done() -> bool:
    with _page_ended:
        return _page_ended.wait_for(lambda: not _any_has_priority(_pages), POLL_SECONDS)


def _any_has_priority(threads: Iterable[int]) -> bool:
    return any(_pages[thread] > monotonic() - TURN_SECONDS for thread in threads)
