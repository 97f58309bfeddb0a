import numpy as np
import pytest

from sevens_agents import ARCHETYPES, Style, load_policy
from sevens_cli.main import main
from sevens_env import SevensError
from sevens_training.adaptive import make_adaptive
from sevens_training.adaptive.specialists import STEPS, rivals


@pytest.mark.slow
def test_one_command_makes_a_player_and_goes_on_after_a_stop(tmp_path):
    def stop(stage, share):
        if stage == "champion-v1":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        make_adaptive(tmp_path, effort=0.001, on_progress=stop)
    with pytest.raises(SevensError, match="another effort"):
        make_adaptive(tmp_path, effort=0.002)
    main(["adapt", "--run-dir", str(tmp_path), "--effort", "0.001"])
    made, shipped = (load_policy(each).repertoire for each in (tmp_path, "adaptive"))
    assert (made.kinds, made.gains.shape) == (shipped.kinds, shipped.gains.shape)
    with pytest.raises(SevensError, match="never overwritten"):
        make_adaptive(tmp_path, effort=0.001)


def test_it_never_meets_equity():
    assert all("equity" not in rivals(kind) for kind in STEPS)


def test_a_random_style_lies_between_an_archetype_and_any_style():
    rng = np.random.default_rng(0)
    assert {Style.random(rng, 0) for _ in range(40)} == set(map(Style.of, ARCHETYPES))
    bluffs = [Style.random(rng, 1).bluffs for _ in range(200)]
    assert np.quantile(bluffs, [0.1, 0.9]) == pytest.approx([0.1, 0.9], abs=0.06)
    with pytest.raises(SevensError, match="spread must be"):
        Style.random(rng, 2)
