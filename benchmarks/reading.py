"""Time and memory from a CSV file to its audit: `python benchmarks/reading.py`.

Each measurement runs in a fresh process, after the imports. The best of three is shown.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from logreg_core.analysis.audit import audit
from logreg_core.data.reading import read_table
from logreg_core.data.selection import select_rows
from logreg_core.data.suggest import suggest_roles

CASES = [(100_000, "plain"), (1_000_000, "plain"), (1_000_000, "gaps"), (1_000_000, "commas")]


def write_table(path: Path, rows: int, style: str) -> None:
    """Twelve numeric columns, four categorical ones and a target."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 12)).round(3)).add_prefix("x")
    is_positive = table["x0"] + random.logistic(size=rows) > 0
    for number in range(4):
        table[f"c{number}"] = random.choice(["north", "south", "east", "west", "mid"], rows)
    if style == "gaps":
        table = table.mask(random.random(table.shape) < 0.05)
    separator, decimal = (";", ",") if style == "commas" else (",", ".")
    table = table.assign(y=is_positive.astype(int))
    table.to_csv(path, sep=separator, decimal=decimal, na_rep="NA", index=False)


def measure(path: str) -> dict[str, float]:
    read_table(b"x,y\n1,2\n")
    start = time.perf_counter()
    dataset = read_table(path)
    read = time.perf_counter()
    rows, _ = select_rows(dataset, suggest_roles(dataset))
    selected = time.perf_counter()
    test, train = np.split(np.arange(len(rows)), [len(rows) * 3 // 10])
    audit(rows.take(train), rows.take(test), terms=28)
    end = time.perf_counter()
    seconds = {"read": read - start, "roles": selected - read, "audit": end - selected}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return seconds | {"total": end - start, "peak MB": peak}


def in_own_process(*arguments: object) -> bytes:
    """A child inherits its parent's peak of memory, so the parent never holds a table."""
    return subprocess.check_output([sys.executable, __file__, *map(str, arguments)])


def main() -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for rows, style in CASES:
            in_own_process(path, rows, style)
            runs = [json.loads(in_own_process(path)) for _ in range(3)]
            best = min(runs, key=lambda run: run["total"])
            results.append({"rows": rows, "style": style, "MB": path.stat().st_size / 1e6} | best)
    print(pd.DataFrame(results).round(2).to_string(index=False))


if __name__ == "__main__":
    match sys.argv[1:]:
        case [file, size, spelling]:
            write_table(Path(file), int(size), spelling)
        case [file]:
            print(json.dumps(measure(file)))
        case _:
            main()
