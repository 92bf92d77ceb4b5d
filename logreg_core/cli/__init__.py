"""The `logreg` command. Each subcommand imports what it needs, so that it starts quickly."""

import atexit
import gc
import json
import runpy
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logreg_core import __version__
from logreg_core.cli import options
from logreg_core.cli.options import INPUT, OUTPUT
from logreg_core.cli.terminal import end_progress, note, refusal, say, show_progress
from logreg_core.files import atomic_file, check_distinct
from logreg_core.hosting import hosting_flags
from logreg_core.notices import InputError, Notice, counted, quoted

if TYPE_CHECKING:
    from logreg_core.data.dataset import Dataset, ReadOptions
    from logreg_core.study import Study


@click.group(invoke_without_command=True)
@click.version_option(__version__)
@click.pass_context
def logreg(context: click.Context) -> None:
    """Logistic Regression Explorer. With no command, it starts the app."""
    if context.invoked_subcommand is None:
        context.invoke(app, flags=())
    elif context.invoked_subcommand not in ("app", "host"):
        # Searching the imported modules for garbage, again and at exit, is a fifth of a short run.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        show_progress(context)


@logreg.command(context_settings={"ignore_unknown_options": True})
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def app(flags: Sequence[str]) -> None:
    """Start the app. FLAGS go to `streamlit run`."""
    package = Path(__file__).parents[1]
    # A wheel has the app inside the package, and a checkout beside it.
    script = package / "app" / "app.py" if (package / "app").is_dir() else package.parent / "app.py"
    sys.argv = ["streamlit", "run", str(script), *flags]
    runpy.run_module("streamlit", run_name="__main__")


@logreg.command()
@click.argument("names", nargs=-1, required=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8501, show_default=True)
@click.option("--path", default="", help="Serve under this path, as in NAME/PATH/.")
@click.option("--behind-proxy", is_flag=True, help="Listen only to a proxy on this machine.")
@click.option(
    "--upload-limit",
    type=click.IntRange(1),
    default=50,
    show_default=True,
    help="In MB, for each file.",
)
@click.pass_context
def host(context: click.Context, /, **given: Any) -> None:
    """Start the app for others, who reach this machine by one of these NAMES."""
    context.invoke(app, flags=hosting_flags(**given))


@logreg.command()
@click.argument("file", type=INPUT)
@click.option("--target", help="The column to predict. [default: a suggestion]")
@options.json_flag
@options.reading
def inspect(file: Path, target: str | None, as_json: bool, **given: Any) -> None:
    """Show how FILE is read, and audit it."""
    from logreg_core.export.summary import table_as_json, table_as_text
    from logreg_core.study import survey

    dataset = _read(file, given)
    found = dataset, *survey(dataset, target)
    say(json.dumps(table_as_json(*found), indent=1) if as_json else table_as_text(*found, _note))


@logreg.command()
@click.argument("file", type=INPUT)
@options.roles
@options.settings
@options.json_flag
@click.option("--save", type=OUTPUT, help="Write the model to this JSON file.")
@click.option("--report", type=OUTPUT, help="Write an HTML report to this file.")
@click.option(
    "--table", type=OUTPUT, help="Write the table for a paper to this .csv or .docx file."
)
@click.option(
    "--per",
    multiple=True,
    metavar="COL=AMOUNT",
    help="The units that an odds ratio in that table is for.",
)
@options.reading
def fit(
    file: Path,
    as_json: bool,
    save: Path | None,
    report: Path | None,
    table: Path | None,
    **given: Any,
) -> None:
    """Fit a model to FILE and print it."""
    check_distinct(file, save, report, table)
    if table and table.suffix.lower() not in (".csv", ".docx"):
        raise InputError(f"The table's name must end in .csv or .docx, and {table.name} does not.")
    from logreg_core import api
    from logreg_core.export.summary import fit_as_json, summarize

    dataset = _read(file, given)
    chosen = _among(given, given.keys() - set(api.READING))
    for name in chosen.keys() & {"references", "shapes", "gaps", "pool", "per"}:
        chosen[name] = dict(_pair(text, dataset) for text in chosen[name])
    per = api.amounts(chosen.pop("per", {}))
    study = api.fitted(dataset, chosen.pop("target"), api.tidied(chosen))
    result = json.dumps(fit_as_json(study), indent=1) if as_json else str(summarize(study, _note))
    contents = {save: study.model.to_json()} if save else {}
    if table:
        paper = study.table(dict(per))
        contents[table] = paper.csv() if table.suffix.lower() == ".csv" else paper.word()
    if report:
        from logreg_core.export.report import report_html

        contents[report] = report_html(study, per)
    _write(contents)
    say(result)
    for option in _idle_options(study) + ["--per"] * bool(per and not (table or report)):
        say(f"Note: {option} has no effect with the other options.", err=True)


@logreg.command()
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.argument("file", type=INPUT)
@click.option("--output", type=OUTPUT, help="The CSV file to write. [default: standard output]")
@click.option("--reasons", is_flag=True, help="Add each row's top three reasons.")
@options.reading
def predict(model_file: Path, file: Path, output: Path | None, reasons: bool, **given: Any) -> None:
    """Write the rows of FILE with their predictions."""
    from logreg_core.model.model import Model
    from logreg_core.model.scoring import score_file

    check_distinct(model_file, file, output)
    scored = score_file(Model.load(model_file), file, options=_reading(given), reasons=reasons)
    if output is None:
        end_progress()
        scored.write(sys.stdout.buffer)
    else:
        with atomic_file(output) as sink:
            scored.write(sink)
        say(f"Wrote {counted(len(scored.probabilities), 'row')} to {output}.", err=True)
    for notice in scored.notices:
        say(_note(notice), err=True)


@logreg.command()
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.argument("file", type=INPUT)
@click.option("--by", metavar="COL", help="Repeat the scores for each value of this column.")
@options.json_flag
@options.reading
def evaluate(model_file: Path, file: Path, by: str | None, as_json: bool, **given: Any) -> None:
    """Judge a saved model on FILE, which has the outcome too."""
    from logreg_core.analysis.assessment import assess_file
    from logreg_core.export.evaluation import evaluation_as_json, evaluation_as_text
    from logreg_core.model.model import Model

    found = assess_file(Model.load(model_file), file, options=_reading(given))
    say(
        json.dumps(evaluation_as_json(found, by), indent=1)
        if as_json
        else evaluation_as_text(found, by)
    )


@logreg.command()
@click.argument("model_file", metavar="MODEL.json", type=INPUT)
@click.argument("output", metavar="OUT.sql", type=OUTPUT)
def export(model_file: Path, output: Path) -> None:
    """Write the model as one SELECT over a table named cases."""
    from logreg_core.export.sql import sql_text
    from logreg_core.model.model import Model

    check_distinct(model_file, output)
    if output.suffix.lower() not in (".sql", ""):
        raise InputError(f"The export is SQL, so name a file that ends in .sql, not {output.name}.")
    _write({output: sql_text(Model.load(model_file)).encode()})
    say(f"Wrote the query to {output}.", err=True)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        # Column names may hold * or $, which click would expand on Windows.
        logreg.main(arguments, "logreg", standalone_mode=False, windows_expand_args=False)
    except InputError as error:
        say(refusal(error, fit), err=True)
        sys.exit(2)
    except click.ClickException as error:
        say(refusal(InputError(error.format_message()), fit), err=True)
        sys.exit(2)
    except MemoryError:
        say("There is not enough memory for this table: use fewer rows or terms.", err=True)
        sys.exit(2)
    except click.Abort:
        sys.exit(130)


def _note(notice: Notice) -> str:
    return note(notice, fit)


def _write(contents: Mapping[Path, bytes]) -> None:
    """If one file cannot be written, none is."""
    with ExitStack() as files:
        for path, content in contents.items():
            files.enter_context(atomic_file(path)).write(content)


def _among(given: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: given[name] for name in names if given[name] not in (None, ())}


def _reading(given: Mapping[str, Any]) -> "ReadOptions":
    from logreg_core.data.dataset import ReadOptions

    return ReadOptions(**_among(given, ReadOptions.__dataclass_fields__))


def _read(file: Path, given: Mapping[str, Any]) -> "Dataset":
    from logreg_core.data.reading import read_table

    return read_table(file, options=_reading(given))


def _pair(text: str, dataset: "Dataset") -> tuple[str, str]:
    """COL=VALUE, where either may hold an equals sign itself."""
    names = [name for name in dataset.table.columns if text.startswith(f"{name}=")]
    if "=" not in text:
        raise InputError(f"{quoted([text])} needs the form COL=LEVEL, COL=SHAPE or COL=AMOUNT.")
    name = max(names, key=len, default=text.partition("=")[0])
    dataset.column(name)
    return name, text.removeprefix(f"{name}=")


def _idle_options(study: "Study") -> list[str]:
    from logreg_core.api import idle_keywords

    context, roles = click.get_current_context(), study.roles
    flags = {
        str(option.name): option.opts[0]
        for option in context.command.params
        if context.get_parameter_source(str(option.name)) is click.core.ParameterSource.COMMANDLINE
    }
    typed = [flags[name] for name in idle_keywords(study, flags)]
    return typed + [f"--categorical {n}" for n in roles.categorical if n not in roles.features]
