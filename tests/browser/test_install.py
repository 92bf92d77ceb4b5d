import subprocess
import sys
import zipfile

import psutil
from playwright.sync_api import expect

from tests.browser.driver import ROOT, serving, visit


def test_the_wheels_command_serves_the_app_from_anywhere_on_loopback_only(page, tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        tmp_path,
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    start = (
        f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r}); import logreg_core.cli as "
        f"cli;assert cli.__file__.startswith(sys.path[0]); cli.main()"
    )
    command = [sys.executable, "-c", start, "app", "--server.baseUrlPath=tools/logreg"]
    with serving(command=command, base="/tools/logreg", cwd=tmp_path) as (address, process):
        for path in ("", "/evaluate"):
            visit(page, address + path)
            expect(page.locator(".js-plotly-plot .main-svg").first).to_be_visible()
        sockets = psutil.Process(process.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
