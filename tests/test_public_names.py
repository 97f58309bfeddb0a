"""Every name in the last release's user manual is still there, and still in the API reference."""

import importlib
import re
from pathlib import Path

import gymnasium
import pettingzoo
import pytest

ROOT = Path(__file__).parents[1]
# Set these from the manual at a release. To remove a name is a break, which the changelog lists.
EXPORTED = {
    "sevens_env": """GAMES NUM_ACTIONS Action BatchEnv BestHands Hand IllegalActionError
        ObservationLayout PotSide PotView PublicAction Rules SeatView SevensError Step TableView
        action_name card_name env evaluate features game_rules parallel_env parse_card parse_cards
        read_rules sample_worlds""",
    "sevens_env.histories": """Frame HandRecord narrate_action narrate_deal read_hands replay
        write_hands""",
    "sevens_agents": "ARCHETYPES Policy PolicyWithMemory Style advise load_policy",
    "sevens_agents.advice": "Advice Advisor Choice Decision advise decisions_of read_hand_text",
    "sevens_agents.neural": "Network RecurrentNetwork",
    "sevens_agents.search": "ChoiceValues action_values",
    "sevens_agents.single_seat": "SingleSeatEnv SingleSeatVectorEnv",
    "sevens_training": """Comparison Evaluation HomeGame SeatResult compare_policies evaluate_policy
        play_table start_workers""",
    "sevens_training.training": "Run TrainConfig read_config resume train",
}
# The API reference shows these one by one. Integration tests import `SingleSeatVecEnv`.
ALSO_IMPORTED = {
    "sevens_env": "SevensEnv SevensParallelEnv",
    "sevens_training.local_ray": "local_ray",
    "sevens_training.run_folder": "RunFolder",
}
GYMNASIUM_IDS = {
    "passing": "sevens/Passing-v0",
    "stud8": "sevens/Stud8-v0",
    "spit": "sevens/Spit-v0",
    "makes_it": "sevens/MakesIt-v0",
    "stud": "sevens/Stud-v0",
}


@pytest.mark.parametrize(("path", "names"), [*EXPORTED.items(), *ALSO_IMPORTED.items()])
def test_a_released_name_can_be_imported(path, names):
    module = importlib.import_module(path)
    assert [name for name in names.split() if not hasattr(module, name)] == []


@pytest.mark.parametrize("path", EXPORTED)
def test_an_exported_name_stays_exported_and_documented(path):
    assert set(EXPORTED[path].split()) <= set(importlib.import_module(path).__all__)
    reference = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/api/*.md"))
    assert path in re.findall(r"^::: (\S+)", reference, re.MULTILINE)


@pytest.mark.parametrize("game", GYMNASIUM_IDS)
def test_the_gymnasium_ids_make_their_games(game):
    name = f"sevens_agents:{GYMNASIUM_IDS[game]}"
    assert gymnasium.make(name).unwrapped.rules.game == game
    assert gymnasium.make_vec(name, num_envs=2).unwrapped.rules.game == game


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came with 1.27")
@pytest.mark.parametrize("kind", ["aec", "parallel"])
@pytest.mark.parametrize("game", GYMNASIUM_IDS)
def test_the_pettingzoo_ids_make_their_games(game, kind):
    importlib.import_module("sevens_env")
    assert pettingzoo.make(kind, f"sevens/{game}-v0").unwrapped.rules.game == game
