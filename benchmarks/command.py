"""Whole processes: each command and `logreg_core.fit`, beside a well-written script.

python -m benchmarks.command [features] [SHAPE ...]
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.tables import for_each_shape

LOGREG = [sys.executable, "-c", "from logreg_core.cli import main; main()"]
PEER = [sys.executable, str(Path(__file__).with_name("peer_scripts.py"))]
IN_PYTHON = """
import sys, time, pandas, logreg_core.api
frame = pandas.read_csv(sys.argv[1], engine="pyarrow")

def timed(work):
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start)
    return result

def summarized(**options):
    study = logreg_core.fit(frame, "target", **options)
    study.summary()
    return study

study = timed(summarized)
timed(lambda: study.model.predict(frame))
timed(lambda: study.table().word())
timed(lambda: study.figure("effect"))
timed(study.animation)
timed(lambda: summarized(auto=True))
"""
CALLS = (
    *("fit(frame).summary()", "model.predict(frame)", "table().word()"),
    *('figure("effect")', "animation()", "fit(frame, auto=True).summary()"),
)
REPEATS = 5


def seconds_and_megabytes(command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def against_the_script(file):
    """The best of interleaved repeats. The script gets the better of two solvers."""
    model, theirs, output = (file.with_name(name) for name in ("m.json", "m.pickle", "p.csv"))
    pairs = {
        "fit": (
            [*LOGREG, "fit", file, "--target", "target", "--save", model],
            *([*PEER, "fit", file, theirs, solver] for solver in ("lbfgs", "newton-cholesky")),
        ),
        "predict": (
            [*LOGREG, "predict", model, file, "--output", output],
            [*PEER, "predict", theirs, file, output],
        ),
    }
    found = {}
    for name, commands in pairs.items():
        runs = [list(map(seconds_and_megabytes, commands)) for _ in range(REPEATS)]
        ours, *peers = map(min, zip(*runs, strict=True))
        found[f"`logreg {name}`"] = "{:.2f} ({:,.0f} MB)".format(*ours)
        found[f"script: {name}"] = "{:.2f} ({:,.0f} MB)".format(*min(peers))
        found[f"lead: {name}"] = f"{min(peers)[0] / ours[0]:.1f}x"
    return found


def features(file):
    """Once each."""
    model, output = file.with_name("m.json"), file.with_name("p.csv")
    fit = [*LOGREG, "fit", file, "--target", "target"]
    shaped = ["--shape", "measure_1=spline", "--interaction", "measure_1", "measure_2"]
    commands = {
        "`inspect`": [*LOGREG, "inspect", file],
        "`fit --auto`": [*fit, "--auto"],
        "`fit --strength auto`": [*fit, "--strength", "auto"],
        "`fit --table`": [*fit, "--table", file.with_name("t.docx")],
        "`fit --report`": [*fit, "--report", file.with_name("r.html")],
        "`fit --shape --interaction`": [*fit, *shaped, "--save", model],
        "`predict --reasons`": [*LOGREG, "predict", model, file, "--reasons", "--output", output],
        "`evaluate --by`": [*LOGREG, "evaluate", model, file, "--by", "measure_1"],
        "`export`": [*LOGREG, "export", model, file.with_name("m.sql")],
    }
    found = {
        name: "{:.1f} ({:,.0f} MB)".format(*seconds_and_megabytes(command))
        for name, command in commands.items()
    }
    printed = subprocess.check_output([sys.executable, "-c", IN_PYTHON, file]).split()
    timed = zip(CALLS, printed, strict=True)
    return found | {f"Python: `{call}`": f"{float(text):.2f}" for call, text in timed}


if __name__ == "__main__":
    for_each_shape(features if "features" in sys.argv else against_the_script)
