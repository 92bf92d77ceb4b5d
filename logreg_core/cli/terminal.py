"""What the command says, and how it says a fix that the page offers as a button."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from threading import Event, Thread
from time import monotonic
from typing import Any

import click

from logreg_core.notices import InputError, Notice
from logreg_core.progress import UNNAMED, reporting

MOST_WAYS, MOST_REPEATS = 3, 7
QUIET_SECONDS, REDRAW_SECONDS = 1.0, 0.2

_progress = ExitStack()


class _ProgressLine(Thread):
    """A thread draws it, so that its clock runs through work that reports nothing."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._began, self._latest, self._ended = monotonic(), UNNAMED, Event()

    def hear(self, doing: str, fraction: float) -> None:
        self._latest = doing, fraction

    def run(self) -> None:
        width = 0
        while not self._ended.wait(REDRAW_SECONDS if width else QUIET_SECONDS):
            doing, fraction = self._latest
            share = f" {fraction:.0%}" * (fraction > 0)
            line = f"{doing}...{share} ({monotonic() - self._began:.0f} s; Ctrl-C stops)"
            width = max(width, len(line))
            self._draw(line.ljust(width))
        if width:
            self._draw(" " * width)

    def end(self) -> None:
        self._ended.set()
        self.join()

    def _draw(self, line: str) -> None:
        # A line that wraps could not be drawn over.
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        click.echo(f"\r{line[: columns - 1]}\r", err=True, nl=False)


def show_progress(context: click.Context) -> None:
    """On a terminal, one line until the command says something or ends."""
    if sys.stderr.isatty():
        line = _ProgressLine()
        line.start()
        _progress.callback(line.end)
        _progress.enter_context(reporting(line.hear))
        context.call_on_close(end_progress)


def end_progress() -> None:
    _progress.close()


def say(message: str, err: bool = False) -> None:
    """Control characters in a table must not reach the terminal as commands."""
    end_progress()
    inert = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", message)
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(inert.encode(encoding, "replace").decode(encoding), err=err)


def note(notice: Notice, command: click.Command) -> str:
    return f"Note: {_with_options(notice.message, [f.keywords for f in notice.fixes], command)}"


def refusal(error: InputError, command: click.Command) -> str:
    changes = [fix.keywords for fix in error.fixes] + [{name: "COL"} for name in error.options]
    return _with_options(" ".join(str(error).split()), changes, command)


def _with_options(
    message: str, changes: Iterable[Mapping[str, Any]], command: click.Command
) -> str:
    """The sentence, ending in the options that make each change."""
    typed = (" ".join(filter(None, _typed(change, command))) for change in changes)
    ways = list(dict.fromkeys(filter(None, typed)))[:MOST_WAYS]
    return f"{message.removesuffix('.')} (use {' or '.join(ways)})." if ways else message


def _typed(change: Mapping[str, Any], command: click.Command) -> Iterator[str]:
    for option in command.params:
        if not isinstance(option, click.Option) or option.name not in change:
            continue
        flag, value = option.opts[0], change[option.name]
        if option.is_flag:
            turns_on = option.flag_value is not False
            yield flag if value == turns_on else "".join(option.secondary_opts)
        elif option.name == "encoding":
            yield f"{flag} NAME"  # the sentence lists them
        else:
            if "=" in (option.metavar or ""):
                value = [f"{name}={own}" for name, own in dict(value).items()]
            values = list(value) if option.multiple and not isinstance(value, str) else [value]
            for own in values[-MOST_REPEATS:]:
                yield shlex.join([flag, *map(_word, own if option.nargs > 1 else [own])])
            yield from ["…"] * (len(values) > MOST_REPEATS)


def _word(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
