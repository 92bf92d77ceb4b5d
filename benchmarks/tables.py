"""Seeded tables of each shape that is timed: `python -m benchmarks.tables NAME FILE.csv`."""

import sys

import numpy as np
import pandas as pd

# Rows, numeric columns, categorical columns, classes.
SHAPES = {
    "300": (300, 12, 4, 2),
    "100k": (100_000, 12, 4, 2),
    "1M": (1_000_000, 12, 4, 2),
    "wide": (5_000, 500, 0, 2),
    "classes": (20_000, 30, 2, 20),
}


def make_table(rows, numeric, categorical, classes):
    rng = np.random.default_rng(rows + numeric)
    values = rng.normal(size=(rows, numeric)) + 0.6 * rng.normal(size=(rows, 1))
    scores = values @ rng.normal(0, 1.5 / numeric**0.5, (numeric, classes))
    table = pd.DataFrame((values * rng.uniform(1, 9, numeric)).round(2)).add_prefix("measure_")
    table["measure_0"] = table["measure_0"].mask(rng.random(rows) < 0.03)
    for number, levels in enumerate([3, 5, 8, 12][:categorical]):
        codes = rng.integers(0, levels, rows)
        scores += rng.normal(0, 0.4, (levels, classes))[codes]
        table[f"kind_{number}"] = pd.Categorical.from_codes(
            codes, [f"type {k}" for k in range(levels)]
        )
    labels = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return table.assign(target=pd.Categorical.from_codes(labels, [f"c{k}" for k in range(classes)]))


if __name__ == "__main__":
    make_table(*SHAPES[sys.argv[1]]).to_csv(sys.argv[2], index=False)
