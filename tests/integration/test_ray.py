"""Two real Ray workers give what this process gives, even when they are killed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.isolation import loopback_only


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder, root = tmp_path_factory.mktemp("ray"), Path(__file__).parents[2]
    command = loopback_only([sys.executable, "-m", "tests.integration.on_ray", folder])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(root), *sys.path])}
    subprocess.run(command, cwd=root, env=environment, check=True, timeout=400)
    return json.loads((folder / "found.json").read_text())


def test_killed_workers_lose_and_repeat_nothing(found):
    (local_kills, local), (kills, on_ray) = found["local"], found["ray"]
    assert (local_kills, kills) == (0, 2)
    assert on_ray == local


def test_the_command_plays_on_a_cluster_at_an_address(found):
    assert found["cluster command"] == found["local command"]
    assert found["cluster jobs"] == 2


def test_a_policy_with_an_array_as_its_memory_scores_the_same_on_workers(found):
    assert found["ray memory"] == found["local memory"]


def test_only_rays_processes_have_the_temporary_home_and_a_tilde_is_never_it(found):
    assert found["home during"] == found["home before"]
    assert found["daemon homes"] == [True]
    assert found["worker homes"] == [[found["home before"][0], True]] * 4


def test_ray_starts_a_second_time_in_one_process(found):
    assert found["homes after a second start"] == found["worker homes"][:1]
