"""Print the oldest version of each dependency that pyproject.toml allows, as pip requirements."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
for requirement in map(Requirement, project["project"]["dependencies"]):
    if requirement.marker is None:  # A line for one platform only adds a ceiling.
        (floor,) = (limit.version for limit in requirement.specifier if limit.operator == ">=")
        print(f"{requirement.name}=={floor}")
