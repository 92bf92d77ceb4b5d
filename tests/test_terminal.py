import os
import sys

import pytest

from logreg_core.cli import main, terminal
from logreg_core.model import training
from tests.tables import mixed_table


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_line_of_progress_that_ctrl_c_clears(monkeypatch, tmp_path):
    screen, device = os.openpty()
    shown = bytearray()

    def solve_until_interrupted(objective, start, progress):
        progress(0.4)
        while b"Solving... 40%" not in shown:
            shown.extend(os.read(screen, 4096))
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "solve", solve_until_interrupted)
    monkeypatch.setattr(terminal, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(terminal, "REDRAW_SECONDS", 0.01)
    monkeypatch.chdir(tmp_path)
    mixed_table().to_csv("table.csv", index=False)
    with os.fdopen(device, "w") as errors, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", errors)
        with pytest.raises(SystemExit, match="130"):
            main(["fit", "table.csv", "--target", "passed", "--save", "model.json"])
        while b"\n" not in shown:
            shown.extend(os.read(screen, 4096))
    os.close(screen)
    *_, last, blank = filter(None, shown.decode().rstrip("\r\n").split("\r"))
    assert last.startswith(("Solving", "Working"))
    assert blank == " " * len(last)
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
