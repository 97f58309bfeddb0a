"""The pages whose examples need an optional library."""

import pytest
from sb3_contrib import MaskablePPO

from tests.test_docs import pages_with, run_page


@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize("page", pages_with(integration=True))
def test_all_the_examples_on_a_page_run(page, monkeypatch):
    learn = MaskablePPO.learn  # One rollout is enough here: test_examples.py checks that it learns.
    monkeypatch.setattr(MaskablePPO, "learn", lambda model, _, **how: learn(model, 1, **how))
    run_page(page, integration=True)
