import sys

import pytest
from playwright.sync_api import expect

from logreg_core.hosting import hosting_flags
from logreg_core.notices import InputError
from tests.browser.driver import free_port, serving, visit

PLOTLY_FETCHES = """performance.getEntriesByType('resource')
    .filter((entry) => entry.name.endsWith('/plotly.min.js')).map((entry) => entry.initiatorType)"""


def test_a_hosted_app_answers_to_its_names_and_explains_another(browser):
    """A browser takes any name that ends in .localhost for this machine."""
    port = free_port()
    command = [sys.executable, "-c", "from logreg_core.cli import main; main()", "host"]
    command += ["class.localhost", "--behind-proxy", "--path=logreg", f"--port={port}"]
    with serving(command=command, base="/logreg", port=port), browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://other.localhost:{port}/logreg/")
        expect(page.locator("body")).to_contain_text("logreg host other.localhost")
        for name in ("class.localhost", "localhost"):
            visit(page, f"http://{name}:{port}/logreg/learn-sigmoid")
            expect(page.get_by_role("slider", name="Weight w")).to_be_visible()
            page.wait_for_selector(".main-svg")
            # The script that the page asks for is the one that was fetched ahead of it.
            assert page.evaluate(PLOTLY_FETCHES) == ["link"]


@pytest.mark.parametrize("name", ["http://a.example", "a.example:80", "a.example/b", "*", ""])
def test_what_is_no_host_name_is_refused(name):
    with pytest.raises(InputError, match="is not a host name"):
        hosting_flags([name], 8501, "", False, 50)
