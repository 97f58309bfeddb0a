"""A client for the server's routes, with no socket."""

import pytest

from sevens_cli.web import lobby
from sevens_cli.web.app import create_app
from sevens_cli.web.coach import Coach
from sevens_cli.web.lobby import Lobby
from sevens_cli.web.room import Room
from sevens_env import GAMES, game_rules
from sevens_env.histories.hand_log import HandLog


class Player:
    """Does what the page does."""

    def __init__(self, game, against, seed, **options):
        self.room = Room(Lobby(game_rules(game, **options), against), seed, HandLog())
        coach = Coach(dict.fromkeys(GAMES, "caller"), self.room.lobby)
        self.client, self.game = create_app(self.room, coach).test_client(), game
        self.state = self.get("table")

    def get(self, path):
        reply = self.client.get(f"/api/{path}")
        assert reply.status_code == 200, reply.text
        return reply.json

    def post(self, path, **body):
        return self.client.post(f"/api/{path}", json={"turn": self.state["turn"], **body})

    def send(self, path, **body):
        reply = self.post(path, **body)
        assert reply.status_code == 200, reply.text
        self.state = reply.json
        return self.state

    def sit(self):
        (game,) = (each for each in self.get("lobby")["games"] if each["game"] == self.game)
        return self.send("sit", game=self.game, opponents=game["seating"][: game["size"] - 1])

    @property
    def decision(self):
        return self.state["table"]["decision"]

    def passive_move(self):
        if picks := self.decision["picks"]:
            return [face["card"] for face in self.state["table"]["scene"]["seats"][0]["cards"]][
                :picks
            ]
        actions = [choice["action"] for choice in self.decision["choices"]]
        return ["call" if "call" in actions else "high"]

    def finish_hand(self):
        """Returns the reply that led to each decision."""
        replies = []
        while self.decision:
            replies.append(self.state)
            self.send("move", actions=self.passive_move())
        return replies


@pytest.fixture
def player(monkeypatch):
    monkeypatch.setattr(lobby, "BUILT_IN", ("caller", "random"))  # The others are slow to load.

    def seated(game="passing", against=("caller",), seed=1, **options):
        person = Player(game, against, seed, **options)
        person.sit()
        return person

    return seated
