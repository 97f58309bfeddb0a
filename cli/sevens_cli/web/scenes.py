"""A view of the table as the JSON that the page draws.

Everything here is made from a `TableView`, so it can tell no more than that view's seat may know.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from sevens_env import BestHands, Hand, Rules, TableView, evaluate, parse_cards
from sevens_env.hands import values
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import card_set
from sevens_env.hands.low import LowRule
from sevens_env.histories import HandRecord
from sevens_env.rules.records import engine_rules
from sevens_env.views.best_hands import rank_names
from sevens_env.views.events import Moment, SeatDealt, hand_ended
from sevens_env.views.pots import winners
from sevens_env.views.wilds import combining_cards, is_wild, wild_combinations
from sevens_env.words.comparisons import name_among
from sevens_env.words.narration import narrate
from sevens_env.words.phrases import DECLARATIONS, last_bets, spoken_hand, stage_name
from sevens_env.words.pot_story import Contest, PotStory, is_out, outside_the_pots, pot_stories
from sevens_env.words.rulebook import most_composites, rulebook, wild_ranks
from sevens_env.words.sentences import Card, Part, Player, Sentence, Voice

YOU = "You"
Json = dict[str, Any]
Cards = tuple[str | None, ...]


class Scenes:
    """Draws views for the person at `seat`, with a name for each seat."""

    def __init__(self, names: Sequence[str], seat: int) -> None:
        self.names, self.seat = names, seat
        you = names.index(YOU) if YOU in names else None
        self._voice = Voice(names, you, spoken=True)

    def frame(self, moment: Moment) -> Json:
        """The narration leaves out the stacks and first cards, which the scene shows."""
        told = (event for event in moment.events if not isinstance(event, SeatDealt))
        said = narrate(told, moment.view, self._voice)
        return {"said": _all_drawn(said, moment.view.rules), "scene": self.scene(moment.view)}

    def scene(self, view: TableView) -> Json:
        bets, own = last_bets(view), view.seats[self.seat]
        return {
            "title": view.rules.title,
            "stage": stage_name(view).capitalize(),
            "pot": f"{view.money(view.pot - sum(pot.uncalled for pot in view.pots)):,}",
            "shared": _card(view.shared, view.rules) if view.shared else None,
            "you": self.seat,
            "seats": [self._seat(view, index, bets) for index in range(len(view.seats))],
            "best": _best_so_far((*own.cards, view.shared), view.rules),
            "combinations": [
                [_card(card, view.rules) for card in unit]
                for unit in wild_combinations(own.cards, view.rules)
            ],
            "passes": list(self._passes(view)),
            "result": self._result(view) if view.phase == "over" else None,
        }

    def _seat(self, view: TableView, index: int, bets: dict[int, str]) -> Json:
        seat, is_over = view.seats[index], view.phase == "over"
        combining = combining_cards(seat.cards, view.rules)
        fresh = seat.received[-1] if seat.received and view.is_picking else ()
        return {
            "name": self.names[index],
            "stack": f"{view.money(seat.stack):,}",
            "bet": f"{view.money(seat.bet):,}" if seat.bet else None,
            "net": f"{view.money(seat.net):+,}" if is_over else None,
            "status": _status(view, index, bets.get(index)),
            "dealer": index == view.dealer,
            "acting": index == view.actor and view.phase == "betting",
            "folded": seat.folded,
            "cards": [
                _card(card, view.rules)
                | {"up": is_up, "combines": card in combining, "received": card in fresh}
                if card
                else None
                for card, is_up in zip(seat.cards, seat.face_up, strict=True)
            ],
        }

    def _passes(self, view: TableView) -> Iterable[Json]:
        own = view.seats[self.seat]
        for number, (sent, received) in enumerate(zip(own.sent, own.received, strict=False)):
            target, source = view.rules.pass_partners(self.seat, number)
            yield {
                "sent": [_card(card, view.rules) for card in sent],
                "to": self.names[target],
                "received": [_card(card, view.rules) for card in received],
                "from": self.names[source],
            }

    def _result(self, view: TableView) -> Json:
        end, rules = hand_ended(view), view.rules
        return {
            "pots": [
                {
                    "title": story.title,
                    "outcome": drawn(story.outcome, rules),
                    "why": _all_drawn(story.reasons, rules),
                    "halves": [self._half(view, story, contest) for contest in story.contests],
                }
                for story in pot_stories(end, view, self._voice)
            ],
            "notes": _all_drawn(outside_the_pots(end, view, self._voice), rules),
        }

    def _half(self, view: TableView, story: PotStory, contest: Contest) -> Json:
        shares = dict(contest.side.shares)
        return {
            "side": contest.name.capitalize(),
            "players": [
                _hand(hand, view.rules, contest.hands.values())
                | {
                    "name": self.names[index],
                    "won": f"{view.money(shares[index]):,}" if index in shares else None,
                    "busted": is_out(index, story.pot),
                }
                for index, hand in contest.hands.items()
            ],
        }


def seat_names(hand: HandRecord) -> list[str]:
    names = hand.names or [""] * hand.rules.num_players
    return [name or f"Player {seat}" for seat, name in enumerate(names)]


def help_page(rules: Rules) -> Json:
    """The rules, and which of the marks on cards they can bring."""
    return {
        "title": rules.title,
        "sections": [
            {
                "heading": heading,
                "ranked": _all_drawn((line for line in lines if line.is_detail), rules),
                "lines": _all_drawn((line for line in lines if not line.is_detail), rules),
            }
            for heading, lines in rulebook(rules).items()
        ],
        "wild": next(iter(wild_ranks(rules)), None),
        "combines": bool(rules.groups or most_composites(rules)),
        "passes": bool(rules.passes),
    }


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, this keeps the capitals that follow."""
    return words[:1].upper() + words[1:]


def drawn(sentence: Sentence, rules: Rules) -> list[str | Json]:
    return [_part(part, rules) for part in sentence.parts]


def _all_drawn(sentences: Iterable[Sentence], rules: Rules) -> list[list[str | Json]]:
    return [drawn(sentence, rules) for sentence in sentences]


def _part(part: Part, rules: Rules) -> str | Json:
    if isinstance(part, Player):
        return {"seat": part.seat, "name": part.name}
    return _card(part.name, rules) if isinstance(part, Card) else part


def _status(view: TableView, index: int, last_bet: str | None) -> str | None:
    seat = view.seats[index]
    if seat.folded:
        return "folded"
    if seat.declared:
        is_bust = seat.busted and index not in winners(view.pots)
        return "Piggy bust" if is_bust else DECLARATIONS[seat.declared]
    return "all-in" if seat.all_in else "bet" if last_bet == "opened" else last_bet


def _card(card: str, rules: Rules) -> Json:
    return {"card": card, "wild": is_wild(card, rules)}


def _hand(hand: Hand, rules: Rules, rivals: Iterable[Hand] = ()) -> Json:
    plays = [
        {
            "cards": [_card(card, rules) for card in play.cards],
            "as": play.plays_as[0] if play.wild else None,
        }
        for play in hand.plays
    ]
    return {"hand": capitalised(name_among(hand, [*rivals])), "plays": plays}


@functools.lru_cache(maxsize=64)
def _best_so_far(cards: Cards, rules: Rules) -> list[Json]:
    """The best high, and in a game with lows the best low."""
    known = [card for card in cards if card]
    if not known:
        return []
    if len(known) >= min(values.HAND_SIZE, rules.hand_size):
        best: BestHands = evaluate(known, rules)
        high, low = _hand(best.high, rules), best.low and _hand(best.low, rules)
    else:
        value = best_values(card_set(parse_cards(known)), engine_rules(rules)[0])[0]
        words = spoken_hand(values.HIGH_CATEGORIES[values.category_of(value)], rank_names(value))
        high, low = {"hand": capitalised(words), "plays": []}, None
    if rules.low == LowRule.NONE:
        return [high | {"side": "High"}]
    return [high | {"side": "High"}, (low or {"hand": "None", "plays": []}) | {"side": "Low"}]
