"""Requests that must be refused, with a reason and with nothing changed."""

import json
import mimetypes
import signal
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from sevens_cli.main import main
from sevens_cli.web.app import MAX_UPLOAD_BYTES, listen
from sevens_env.histories import read_hands
from tests.integration.processes import finish, start


class Fails:
    """Plays the lowest legal action until it is told to fail."""

    now = False

    def act(self, observation, action_mask, rng):
        if Fails.now:
            raise RuntimeError("a fault in /home/me/mine.py")
        return action_mask.argmax(axis=1)


@pytest.fixture
def person(player):
    """At the first pass. Afterwards, checks that nothing has changed."""
    person = player()
    before = person.get("table"), person.get("hands")
    yield person
    assert (person.get("table"), person.get("hands")) == before


def refusal(reply):
    return f"{reply.status_code} {reply.json['error']}"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "localhost.example.invalid", "Origin": "http://localhost.example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_other_sites_can_neither_read_nor_play(person, headers):
    move = {"turn": person.state["turn"], "actions": person.passive_move()}
    expected = "is not trusted" if "Host" in headers else "403 this table answers only its own page"
    assert expected in refusal(person.client.get("/api/table", headers=headers))
    assert expected in refusal(person.client.post("/api/move", json=move, headers=headers))


def test_a_move_that_is_sent_twice_is_played_once(player):
    person = player("stud", num_players=2)
    first, second = (person.post("move", actions=["call"]) for _ in range(2))
    assert refusal(second).startswith("409 the table had already moved on")
    assert person.get("table") == first.json | {"frames": []}
    for path, body in [("deal", {}), ("sit", {"game": "stud", "opponents": ["caller"]})]:
        assert person.post(path, **body).status_code == 409


def test_malformed_requests(person):
    cards, post = person.passive_move(), person.post
    refused = {
        "give 3 cards, not 2": post("move", actions=cards[:2]),
        "give 3 cards, not 0": post("move", actions=[]),
        f"{cards[0]} is given twice": post("move", actions=[cards[0], *cards[:2]]),
        "'fold' is not a card": post("move", actions=["fold"]),
        "actions.0: Input should be a valid string": post("move", actions=[3]),
        "actions: Field required": post("move"),
        "the hand is not over yet": post("deal"),
        "the game must be one of": post("sit", game="../x", opponents=["caller"]),
        "the players must be": post("sit", game="stud", opponents=[]),
        "a:b is not among this server's opponents": post("sit", game="stud", opponents=["a:b"]),
        "opponents.0: Input should be a valid string": post("sit", game="stud", opponents=[0]),
        "too small for 3 hands": post("sit", game="mini", opponents=["caller"] * 2),
        "policy: Extra inputs": post(
            "sit", game="stud", opponents=["caller"], policy="mine.safetensors"
        ),
        "its body: Invalid JSON": person.client.post("/api/move", data="[" * 1500),
        "413 this request may have at most 10,000 bytes": post("move", actions=["x" * 10_000]),
        "411 the request must have a body": person.client.post("/api/move"),
        "no hand has been finished": person.client.get("/api/hands.jsonl"),
        "409 that hand is no longer open": person.client.get("/api/hands/old/1"),
        "404 ": person.client.get("/static/../app.py"),
    }
    for expected, reply in refused.items():
        assert expected in refusal(reply)


def test_bad_uploads(person):
    refused = {
        "413 this request may have at most 4,000,000": ("jsonl", b"\n" * (MAX_UPLOAD_BYTES + 1)),
        "line 2: each line must be one hand in JSON": ("jsonl", b"\n{oops"),
        "is not UTF-8": ("jsonl", "{}".encode("utf-16")),
        "no hands": ("JSONL", b"\n"),
        "the file is empty": ("phh", b" "),
        "the file's ending must be one of": ("py", b"print()"),
    }
    for expected, (ending, data) in refused.items():
        assert expected in refusal(person.client.post(f"/api/open/{ending}", data=data))


def test_an_opponent_that_fails_leaves_the_decision_to_be_made_again(player, monkeypatch):
    person = player(against=(f"{__name__}:Fails",))
    before = person.get("table")
    with monkeypatch.context() as patch:
        patch.setattr(Fails, "now", True)
        reply = person.post("move", actions=person.passive_move())
    assert refusal(reply) == "500 RuntimeError: see the terminal that runs the server"
    assert person.get("table") == before
    person.finish_hand()
    assert person.get(f"hands/{person.state['last_hand']}")["frames"]  # The record still replays.


def test_the_page_may_load_nothing_from_elsewhere(person):
    with person.client.get("/") as reply:
        assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
        assert "<title>Sevens</title>" in reply.text


def test_the_page_works_where_the_system_calls_scripts_plain_text(player):
    for ending in (".js", ".css"):
        mimetypes.add_type("text/plain", ending)
    client = player("mini").client
    for path, expected in {"js/main.js": "text/javascript", "css/page.css": "text/css"}.items():
        with client.get(f"/static/{path}") as reply:
            assert reply.mimetype == expected


@pytest.mark.slow
def test_a_hand_is_saved_unasked_and_ctrl_c_says_where(tmp_path):
    def post(path, **body):
        data = json.dumps({"turn": state["turn"], **body}).encode()
        with build_opener(ProxyHandler({})).open(f"{address}api/{path}", data) as reply:
            return json.load(reply)

    command = [sys.executable, "-m", "sevens_cli", "serve", "--port", "0", "--game", "mini"]
    server = start([*command, "--rules", "deck=As 2c 7c Kc Kd Qh"], SEVENS_DATA_DIR=tmp_path)
    try:
        address, state = server.stdout.readline().split()[4], {"turn": ""}
        path = Path(server.stdout.readline().partition(" saved to ")[2].strip())
        state = post("sit", game="mini", opponents=["caller"])
        while decision := state["table"]["decision"]:
            card = state["table"]["scene"]["seats"][0]["cards"][0]["card"]
            action = card if decision["picks"] else decision["choices"][0]["action"]
            state = post("move", actions=[action])
    finally:
        server.send_signal(signal.SIGINT)
        out, _ = finish(server)
    assert out == f"Saved 1 finished hand to {path}\n"
    assert path.is_relative_to(tmp_path)
    (hand,) = read_hands(path)
    assert (hand.names, hand.policies) == (("You", "Caller"), ("", "caller"))


def test_the_command_listens_on_loopback_and_refuses_what_cannot_work():
    with listen(0) as taken:
        address, port = taken.getsockname()
        assert address == "127.0.0.1"
        with pytest.raises(SystemExit, match=f"cannot listen on port {port}"):
            main(["serve", "--port", str(port)])
    with pytest.raises(SystemExit, match="--port must be a whole number from 0 to 65,535"):
        main(["serve", "--port", "70000"])
    with pytest.raises(SystemExit, match="there is no policy 'absent'"):
        main(["serve", "--port", "0", "--against", "absent"])
