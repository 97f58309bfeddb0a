"""PyTorch takes seconds to import, so only what needs a network loads it. The README says which."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys
import sevens_agents, sevens_agents.single_seat, sevens_env, sevens_env.histories, sevens_training
from sevens_cli.main import main

sevens_training.evaluate_policy("reader", "archetypes", game="stud8", hands=70)
main(["evaluate", "--policy", "equity", "--game", "stud8", "--hands", "14"])
main(["hand", "As 2h 3d 7c 8h Qs Kc"])
assert "torch" not in sys.modules
sevens_agents.load_policy("champion")
assert "torch" in sys.modules
"""


@pytest.mark.slow
def test_the_packages_and_the_scripted_players_run_without_loading_torch():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
