"""The commands, with a language model as a policy."""

import json

import pytest

from sevens_cli.main import main

MODULE = """
from sevens_agents import TextPolicy

def answer(prompts):
    return ["[/red]\\x1b[2J" for _ in prompts]

policy = TextPolicy(answer)
"""


@pytest.mark.filterwarnings("ignore:a TextPolicy gave two")
def test_unusable_answers_are_counted_in_the_output(empty_folder, capsys):
    (empty_folder / "mute_model.py").write_text(MODULE)
    flags = ["--game", "mini", "--hands", "2", "--against", "caller"]
    main(["evaluate", "--policy", "mute_model:policy", *flags, "--json"])
    result = json.loads(capsys.readouterr().out)
    # Against a player that never bets: a pass, an order, a check and a declaration in each hand.
    assert [result[key] for key in ("answers", "unusable_answers", "passive_moves")] == [16, 16, 8]

    main(["compare", "mute_model:policy", "caller", *flags, "mute_model:policy"])
    printed = capsys.readouterr().out
    assert "A: mute_model:policy: 16 of 16 answers were unusable." in " ".join(printed.split())
    assert "B: caller:" not in printed
    assert "\x1b" not in printed
