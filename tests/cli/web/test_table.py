"""An evening at the table, through the server's routes."""

import json
import threading
from pathlib import Path

import pytest

from sevens_agents.interactive.human_seat import HumanSeat
from sevens_cli.web import app
from sevens_cli.web.scenes import Scenes
from sevens_env import GAMES, Action, env
from sevens_env.histories.files import parse_entries
from sevens_env.views.table_view import table_view
from tests.cli.web.traffic import as_text, leaks

FORMATS = Path(__file__).parents[2] / "formats"


@pytest.mark.parametrize("game", GAMES)
def test_no_reply_holds_what_the_seat_cannot_see(player, game):
    person = player(game, against=("caller", "random"))
    for number in range(2):
        replies = person.finish_hand()
        assert leaks(person.room.played[number], [[reply] for reply in replies]) == []
        person.send("deal")


def test_the_check_on_replies_finds_a_planted_leak(player, monkeypatch):
    monkeypatch.setattr(HumanSeat, "_view", lambda s, t: table_view(t.records[0], s.rules, None))
    person = player(seed=2)
    replies = person.finish_hand()
    found = leaks(person.room.played[0], [[reply] for reply in replies])
    assert len({leak for leak in found if len(leak) == 2}) >= 42
    assert any("the declaration of seat" in leak for leak in found)
    assert "a declaration in words" in found


def test_stacks_carry_over_and_a_broke_seat_buys_in_again(player):
    person = player("stud", num_players=3, stack=2)
    person.finish_hand()
    log = person.send("deal")["table"]["log"]
    person.finish_hand()
    first, second = parse_entries(person.client.get("/api/hands.jsonl").data, ".jsonl")
    assert sorted(first.finishing_stacks) == [0, 0, 6]
    assert second.stacks == tuple(stack or 2 for stack in first.finishing_stacks)
    assert json.dumps(log).count("in again for 2") == 2
    assert person.state["table"]["net"] == f"{first.payoffs[0] + second.payoffs[0]:+}"


def test_a_hint_cannot_look_past_the_decision(player):
    """Playing a bet on the real table would turn up the next cards."""
    person = player(num_players=2)
    while person.decision["picks"]:
        whole = person.post("hint", actions=person.passive_move())
        assert "leaves nothing to choose" in whole.json["error"]
        person.send("move", actions=person.passive_move())
    assert "leaves nothing to choose" in person.post("hint", actions=["call"]).json["error"]


def test_a_hand_that_cannot_be_saved_is_reported_and_kept(player, caplog, tmp_path):
    person = player("stud", num_players=2)
    person.room._log.add = lambda _: (tmp_path / "gone" / "hands.jsonl").touch()
    person.finish_hand()
    assert "A hand could not be saved" in caplog.text
    assert "A hand could not be saved" in person.state["unsaved"]
    assert len(person.room.played) == 1


def test_a_reload_returns_to_the_same_decision(player):
    person = player()
    person.send("move", actions=person.passive_move())
    assert person.get("table") == person.state | {"frames": []}


def test_opponents_sit_where_they_were_put_and_a_new_table_keeps_the_hands(player):
    person = player("stud", num_players=2)
    person.finish_hand()
    seats = person.send("sit", game="spit", opponents=["random", "caller", "caller"])["table"][
        "scene"
    ]["seats"]
    assert person.state["table"]["hand"] == 2
    assert [seat["name"] for seat in seats] == ["You", "Random", "Caller 2", "Caller 3"]
    evening = person.room.evening(person.state["turn"])
    seated = {seat: evening.opponents[n] for seat, n in evening.person.opponents.items()}
    assert seated == {1: "random", 2: "caller", 3: "caller"}
    assert [hand["title"] for hand in person.get("hands")["played"]] == ["Seven-Card Stud"]


def test_a_replay_opens_the_cards_only_when_asked(player):
    person = player("stud8", num_players=2)
    person.finish_hand()
    path, hand = f"hands/{person.state['last_hand']}", person.room.played[0]

    def first_cards(query):
        seats = person.get(path + query)["frames"][0]["scene"]["seats"]
        return [seat["cards"][0] and seat["cards"][0]["card"] for seat in seats]

    assert first_cards("") == [hand.cards[0][0], None]
    assert first_cards("?seat=1") == [None, hand.cards[1][0]]
    assert first_cards("?all_open=true") == [hand.cards[0][0], hand.cards[1][0]]


@pytest.mark.parametrize("query", ["", "?all_open=true"])
def test_a_replay_gives_the_step_of_each_decision(player, query):
    person = player(num_players=2)
    scenes = [reply["table"]["scene"] for reply in person.finish_hand()]
    replay = person.get(f"hands/{person.state['last_hand']}{query}")
    shown = [replay["frames"][step]["scene"] for step in dict.fromkeys(replay["decisions"])]
    assert [(s["stage"], s["pot"]) for s in shown] == [(s["stage"], s["pot"]) for s in scenes]


def test_a_move_is_answered_while_a_file_is_being_read(player, monkeypatch):
    person, moves = player("stud"), []

    def parse(data, ending):
        move = threading.Thread(target=lambda: moves.append(person.post("move", actions=["call"])))
        move.start()
        move.join(60)  # Only so that a deadlock fails.
        assert [reply.status_code for reply in moves] == [200]
        return []

    monkeypatch.setattr(app, "parse_entries", parse)
    assert person.client.post("/api/open/jsonl", data="x").status_code == 200


def test_a_faulty_hand_in_a_file_is_named_and_renumbers_no_other(player):
    person = player("mini")
    person.finish_hand()
    line = person.client.get("/api/hands.jsonl").data
    reply = person.client.post("/api/open/jsonl", data=line + b"{}\n" + line).json
    assert [hand["number"] for hand in reply["opened"]] == [1, 3]
    assert "hand 2" in reply["notes"][0]
    assert person.get(f"hands/{reply['opened'][1]['id']}")["names"] == ["You", "Caller"]


@pytest.mark.parametrize("name", ["hands_v1.jsonl", "hands_v2.jsonl", "hand.phh"])
def test_a_recorded_file_opens_and_replays_to_its_result(player, name):
    person, data, ending = player("stud"), (FORMATS / name).read_bytes(), Path(name).suffix
    listed = person.client.post(f"/api/open/{ending[1:]}", data=data).json["opened"]
    for entry, hand in zip(listed, parse_entries(data, ending), strict=True):
        seats = person.get(f"hands/{entry['id']}")["frames"][-1]["scene"]["seats"]
        assert [int(seat["net"].replace(".", "").replace(",", "")) for seat in seats] == list(
            hand.payoffs
        )


def test_the_showdown_says_who_won_each_half_with_what_and_why():
    table = env("passing", num_players=6, passes=())
    cards = ["Ks Kh Kd 7c 8c 2d Qh", "As 2h 3d 4c 6s Jd Js", "Ah Ad 9c 2s 3c 4d 5h"]
    table.reset(seed=1, options={"cards": cards, "dealer": 5})
    declarations = {0: Action.HIGH, 1: Action.LOW, 2: Action.BOTH}
    while (view := table.view("player_0")).phase != "over":
        mask = table.observe(table.agent_selection)["action_mask"]
        if view.phase == "betting":
            is_bet = view.round == 0 and view.actor == 0
            table.step(Action.RAISE if is_bet else Action.CALL if view.actor < 3 else Action.FOLD)
        else:
            table.step(declarations[view.actor] if view.phase == "declaring" else mask.argmax())
    (pot,) = Scenes(["You", "Bob", "Cy", "D", "E", "F"], 0).scene(view)["result"]["pots"]
    high, low = (
        [(each["name"], each["hand"], each["won"], each["busted"]) for each in half["players"]]
        for half in pot["halves"]
    )
    assert high == [("You", "Five kings", "30", False), ("Cy", "Six-high straight", None, True)]
    assert sorted(low) == [("Bob", "6-4-3-2-A", "30", False), ("Cy", "6-4-3-2-A", None, True)]
    plays = pot["halves"][0]["players"][0]["plays"]
    assert [(play["cards"][0]["card"], play["as"]) for play in plays[3:]] == [
        ("7c", "K"),
        ("8c", "K"),
    ]
    assert as_text(pot["why"][1]) == (
        "Cy went both ways and busts: it loses high to You, and ties low with Bob"
    )


@pytest.mark.slow
def test_the_adaptive_opponent_learns_its_table_over_the_evening(player):
    person = player(against=("adaptive", "archetypes"))
    for _ in range(6):
        person.finish_hand()
        person.send("deal")
    adaptive = person.room.evening(person.state["turn"]).person._loop.policies[0]._policy
    assert adaptive.beliefs(0, 1)["scripted"] > 0.7
