"""Seeded tables of each shape that is timed: `python -m benchmarks.tables NAME FILE.csv`."""

import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd

# Rows, numeric columns, categorical columns, classes.
SHAPES = {
    "300": (300, 12, 4, 2),
    "600k": (600_000, 12, 4, 2),
    "100MB": (1_030_000, 12, 4, 2),
    "wide": (5_000, 500, 0, 2),
    "classes": (20_000, 30, 2, 20),
    # Nothing was profiled or tuned on these two.
    "labels": (150_000, 3, 14, 2),
    "middle": (60_000, 70, 3, 4),
}


def make_table(rows, numeric, categorical, classes):
    rng = np.random.default_rng(rows + numeric)
    values = rng.normal(size=(rows, numeric)) + 0.6 * rng.normal(size=(rows, 1))
    scores = values @ rng.normal(0, 1.5 / numeric**0.5, (numeric, classes))
    table = pd.DataFrame((values * rng.uniform(1, 9, numeric)).round(2)).add_prefix("measure_")
    table["measure_0"] = table["measure_0"].mask(rng.random(rows) < 0.03)
    for number, levels in enumerate(islice(cycle([3, 5, 8, 12, 40]), categorical)):
        codes = rng.integers(0, levels, rows)
        scores += rng.normal(0, 0.4, (levels, classes))[codes]
        table[f"kind_{number}"] = pd.Categorical.from_codes(
            codes, [f"type {k}" for k in range(levels)]
        )
    labels = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return table.assign(target=pd.Categorical.from_codes(labels, [f"c{k}" for k in range(classes)]))


def for_each_shape(measure):
    """Print what `measure(file)` finds, for the shapes that the command line names or for all."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for shape in [name for name in SHAPES if name in sys.argv] or SHAPES:
            file = Path(folder) / "table.csv"
            # In another process: a child's peak of memory starts at its parent's.
            subprocess.run([sys.executable, __file__, shape, file], check=True)
            found[shape] = {"File (MB)": f"{file.stat().st_size / 1e6:.2f}"} | measure(file)
            print(shape, found[shape], file=sys.stderr)
    print(f"| Seconds | {' | '.join(found)} |\n|---|{'--:|' * len(found)}")
    for name in dict.fromkeys(name for own in found.values() for name in own):
        print(f"| {name} | {' | '.join(own.get(name, '') for own in found.values())} |")


if __name__ == "__main__":
    make_table(*SHAPES[sys.argv[1]]).to_csv(sys.argv[2], index=False)
