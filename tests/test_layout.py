"""A package's folder listing shows its layers, and is not buried in loose modules."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ["sevens_env", "agents/sevens_agents", "training/sevens_training", "cli/sevens_cli"]


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_has_at_most_six_loose_modules(package):
    modules = sorted(path.name for path in (ROOT / package).glob("*.py"))
    assert "__init__.py" in modules
    assert len(modules) <= 6, modules
