import json

import pytest

from sevens_cli.main import main

MATCHES = ["--game", "mini", "--match-hands", "6", "--hands", "100"]


def test_evaluate_gives_the_winnings_at_each_hand(capsys):
    main(["evaluate", "--policy", "reader", *MATCHES, "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["hands"], result["deals"], result["rules"]["hands"]) == (108, 9, 6)
    assert sum(result["by_hand"]) / 6 == pytest.approx(result["tokens_per_hand"])
    main(["evaluate", "--policy", "reader", *MATCHES])
    assert "3 to 6" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["compare", "tournament"])
def test_the_other_scores_say_that_they_are_of_matches(command, capsys):
    main([command, "reader", "caller", *MATCHES])
    assert "in matches of 6" in " ".join(capsys.readouterr().out.split())
