"""The pages whose examples need an optional library."""

import pytest

from tests.test_docs import pages_with, run_page


@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize("page", pages_with(integration=True))
def test_all_the_examples_on_a_page_run(page):
    run_page(page, integration=True)
