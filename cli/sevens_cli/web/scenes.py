"""A view of the table as the JSON that the page draws.

Everything here is made from a `TableView`, so it can tell no more than that view's seat may know.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from sevens_cli.web.guide import about_wilds
from sevens_env import BestHands, Hand, Rules, SeatView, TableView, evaluate, parse_cards
from sevens_env.hands import values
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import card_set
from sevens_env.hands.low import LowRule
from sevens_env.rules.records import engine_rules
from sevens_env.views.best_hands import rank_names
from sevens_env.views.events import Moment, SeatDealt, shown_hands
from sevens_env.views.pots import PotSide, PotView
from sevens_env.views.wilds import combining_cards, is_wild, wild_combinations
from sevens_env.words.narration import narrate
from sevens_env.words.phrases import DECLARATIONS, last_bets, spoken_hand, stage_name
from sevens_env.words.sentences import Card, Part, Player, Sentence, Voice
from sevens_env.words.showdown import explain_pot

YOU = "You"
Json = dict[str, Any]
Cards = tuple[str | None, ...]


class Scenes:
    """Draws views for the person at `seat`, with a name for each seat."""

    def __init__(self, names: Sequence[str], seat: int, *, explain: bool = False) -> None:
        self.names, self.seat = names, seat
        you = names.index(YOU) if YOU in names else None
        self._voice = Voice(names, you, spoken=True, explain=explain)

    def frame(self, moment: Moment) -> Json:
        """The narration leaves out the stacks and first cards, which the scene shows."""
        told = (event for event in moment.events if not isinstance(event, SeatDealt))
        said = narrate(told, moment.view, self._voice)
        return {"said": list(map(_sentence, said)), "scene": self.scene(moment.view)}

    def scene(self, view: TableView) -> Json:
        bets, own = last_bets(view), view.seats[self.seat]
        return {
            "title": view.rules.title,
            "wilds": about_wilds(view.rules),
            "stage": stage_name(view).capitalize(),
            "pot": f"{view.money(view.pot):,}",
            "shared": _card(view.shared, view.rules) if view.shared else None,
            "you": self.seat,
            "seats": [self._seat(view, index, bets) for index in range(len(view.seats))],
            "best": _best_so_far((*own.cards, view.shared), view.rules),
            "combinations": wild_combinations(own.cards, view.rules),
            "passes": list(self._passes(view)),
            "result": [self._pot(view, pot) for pot in view.pots if pot.chips > pot.uncalled],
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
            "status": _status(seat, bets.get(index)),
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

    def _pot(self, view: TableView, pot: PotView) -> Json:
        number = view.pots.index(pot)
        sides = [("high", pot.high), *([("low", pot.low)] * (view.rules.low != LowRule.NONE))]
        return {
            "title": f"Side pot {number}" if number else "The pot",
            "chips": f"{view.money(pot.chips - pot.uncalled):,}",
            "halves": [self._half(view, pot, *side) for side in sides if pot.players[1:]],
            "why": list(map(_sentence, explain_pot(pot, view, self._voice))),
        }

    def _half(self, view: TableView, pot: PotView, name: str, side: PotSide) -> Json:
        """Everyone who played for this half, from the best hand down."""
        shares, hands = dict(side.shares), {}
        for index in pot.players:
            best = shown_hands(view.seats[index], view)
            if view.seats[index].declared in (None, name, "both") or index in shares:
                hands[index] = best and (best.low if name == "low" else best.high)
        shown = {index: hand for index, hand in hands.items() if hand}
        ranked = sorted(shown, key=lambda index: shown[index].value, reverse=name == "high")
        return {
            "side": name.capitalize(),
            "players": [
                _hand(shown[index], view.rules)
                | {
                    "name": self.names[index],
                    "won": f"{view.money(shares[index]):,}" if index in shares else None,
                    "busted": index in pot.busted,
                }
                for index in ranked
            ],
        }


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, this keeps the capitals that follow."""
    return words[:1].upper() + words[1:]


def _sentence(sentence: Sentence) -> list[str | Json]:
    return list(map(_part, sentence.parts))


def _part(part: Part) -> str | Json:
    if isinstance(part, Player):
        return {"seat": part.seat, "name": part.name}
    return {"card": part.name} if isinstance(part, Card) else part


def _status(seat: SeatView, last_bet: str | None) -> str | None:
    if seat.folded:
        return "folded"
    if seat.declared:
        return "Piggy bust" if seat.busted else DECLARATIONS[seat.declared]
    return "all-in" if seat.all_in else "bet" if last_bet == "opened" else last_bet


def _card(card: str, rules: Rules) -> Json:
    return {"card": card, "wild": is_wild(card, rules)}


def _hand(hand: Hand, rules: Rules) -> Json:
    plays = [
        {
            "cards": [_card(card, rules) for card in play.cards],
            "as": play.plays_as[0] if play.wild else None,
        }
        for play in hand.plays
    ]
    return {"hand": capitalised(spoken_hand(hand.category, hand.ranks)), "plays": plays}


@functools.lru_cache(maxsize=64)
def _best_so_far(cards: Cards, rules: Rules) -> list[Json]:
    """The best high, and in a game with lows the best low."""
    known = [card for card in cards if card]
    if not known:
        return []
    if len(known) >= values.HAND_SIZE:
        best: BestHands = evaluate(known, rules)
        high, low = _hand(best.high, rules), best.low and _hand(best.low, rules)
    else:
        value = best_values(card_set(parse_cards(known)), engine_rules(rules)[0])[0]
        words = spoken_hand(values.HIGH_CATEGORIES[values.category_of(value)], rank_names(value))
        high, low = {"hand": capitalised(words), "plays": []}, None
    if rules.low == LowRule.NONE:
        return [high | {"side": "High"}]
    return [high | {"side": "High"}, (low or {"hand": "None", "plays": []}) | {"side": "Low"}]
