"""`sevens compile`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sevens_cli.main import main

ROOT = Path(__file__).parents[2]


@pytest.mark.exhaustive
def test_nothing_is_left_to_compile(tmp_path):
    def sevens(words):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-m", "sevens_cli", *words.split()]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {path.name for path in (tmp_path / "cache").glob("*.kernel")}

    files = sevens("compile")
    sources = [path for top in ("sevens_env", "agents") for path in (ROOT / top).rglob("*.py")]
    code = "".join(path.read_text("utf-8") for path in sources if "openspiel" not in path.parts)
    kernels = re.findall(r"^@(?:atomic_)?kernel\ndef (\w+)", code, re.MULTILINE)
    assert {name.partition("-")[0] for name in files} == set(kernels)
    for words in (
        "train --steps 1 --eval-hands 70",
        "train --method ppo --steps 1 --eval-hands 0",
        "evaluate --policy equity --against champion-v1 --hands 7",
        "advise As 2h 3d 7c 8h Qs Kc --policy reader",
    ):
        assert (words, sevens(words) - files) == (words, set())


def test_a_cache_that_cannot_be_written_is_refused_at_once(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    with pytest.raises(SystemExit, match=r"cannot write in .*set NUMBA_CACHE_DIR"):
        main(["compile"])
