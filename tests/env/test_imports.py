"""What importing the package loads."""

import subprocess
import sys


def test_importing_the_environments_imports_no_torch():
    script = "import sys, sevens_env; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "sevens_env" in modules
    assert not modules & {"torch", "sevens_agents", "sevens_training", "matplotlib"}
