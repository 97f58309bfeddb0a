"""A view of the table as the JSON that the page draws.

Everything here is made from a `TableView`, so it can tell no more than that view's seat may know.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from sevens_cli.web.guide import about_wilds
from sevens_cli.web.words import YOU, Sentence, hand_words, with_names
from sevens_env import BestHands, Hand, Rules, SeatView, TableView, evaluate, parse_cards
from sevens_env.hands import values
from sevens_env.hands.best import best_values
from sevens_env.hands.card_sets import card_set
from sevens_env.hands.low import LowRule
from sevens_env.histories import Frame
from sevens_env.histories.showdown_narration import explain_pot
from sevens_env.rules.records import engine_rules
from sevens_env.views.best_hands import rank_names
from sevens_env.views.phrases import DECLARATIONS, last_bets, net_chips, shown_hands, stage_name
from sevens_env.views.pots import PotSide, PotView
from sevens_env.views.wilds import is_wild, wild_combinations

Json = dict[str, Any]
Cards = tuple[str | None, ...]


class Scenes:
    """Draws views for the person at `seat`, with a name for each seat."""

    def __init__(self, names: Sequence[str], seat: int) -> None:
        self.names, self.seat = names, seat
        self._you = names.index(YOU) if YOU in names else None

    def frame(self, frame: Frame) -> Json:
        return {"said": self.said(frame), "scene": self.scene(frame.view)}

    def said(self, frame: Frame) -> list[Sentence]:
        """The narration, less what the table shows anyway: the title, stacks and first cards."""
        title = f"{frame.view.rules.title}: "
        kept = (line.removeprefix(title) for line in frame.sentences if " is dealt [" not in line)
        return self._sentences(kept)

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
            "combinations": _combinations(own.cards, view.rules),
            "passes": list(self._passes(view)),
            "result": [self._pot(view, pot) for pot in view.pots if pot.chips > pot.uncalled],
        }

    def pass_partners(self, view: TableView, number: int) -> tuple[int, int]:
        """The seat that gets the person's cards in this pass, and the seat that sends them some."""
        (_, distance), players = view.rules.passes[number], len(view.seats)
        return (self.seat + distance) % players, (self.seat - distance) % players

    def _seat(self, view: TableView, index: int, bets: dict[int, str]) -> Json:
        seat, is_over = view.seats[index], view.phase == "over"
        combining = {card for unit in _combinations(seat.cards, view.rules) for card in unit}
        fresh = seat.received[-1] if seat.received and view.phase != "betting" else ()
        return {
            "name": self.names[index],
            "stack": f"{view.money(seat.stack):,}",
            "bet": f"{view.money(seat.bet):,}" if seat.bet else None,
            "net": f"{view.money(net_chips(seat)):+,}" if is_over else None,
            "status": _status(seat, bets.get(index)),
            "dealer": index == view.dealer,
            "acting": index == view.actor and view.phase == "betting",
            "folded": seat.folded,
            "cards": [
                _card(card, view.rules)
                | {"up": is_up, "combines": card in combining}
                | {"received": card in fresh and view.phase in ("passing", "ordering")}
                if card
                else None
                for card, is_up in zip(seat.cards, seat.face_up, strict=True)
            ],
        }

    def _passes(self, view: TableView) -> Iterable[Json]:
        own = view.seats[self.seat]
        for number, (sent, received) in enumerate(zip(own.sent, own.received, strict=False)):
            target, source = self.pass_partners(view, number)
            yield {
                "sent": [_card(card, view.rules) for card in sent],
                "to": self.names[target],
                "received": [_card(card, view.rules) for card in received],
                "from": self.names[source],
            }

    def _pot(self, view: TableView, pot: PotView) -> Json:
        number, chips = view.pots.index(pot), f"{view.money(pot.chips - pot.uncalled):,}"
        title = f"Side pot {number}" if number else "The pot"
        if len(pot.players) == 1:
            verdict = f"player_{pot.players[0]} wins {chips}: nobody else is left in it"
            return {"title": title, "chips": chips, "halves": [], "why": self._sentences([verdict])}
        sides = [("high", pot.high), *([("low", pot.low)] * (view.rules.low != LowRule.NONE))]
        return {
            "title": title,
            "chips": chips,
            "halves": [self._half(view, pot, name, side) for name, side in sides],
            "why": self._sentences(explain_pot(pot, view)),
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
                _hand(shown[index], view.rules, is_low=name == "low")
                | {
                    "name": self.names[index],
                    "won": f"{view.money(shares[index]):,}" if index in shares else None,
                    "busted": index in pot.busted,
                }
                for index in ranked
            ],
        }

    def _sentences(self, sentences: Iterable[str]) -> list[Sentence]:
        return [with_names(sentence, self.names, self._you) for sentence in sentences]


def _status(seat: SeatView, last_bet: str | None) -> str | None:
    if seat.folded:
        return "folded"
    if seat.declared:
        return "Piggy bust" if seat.busted else DECLARATIONS[seat.declared]
    return "all-in" if seat.all_in else "bet" if last_bet == "opened" else last_bet


def _card(card: str, rules: Rules) -> Json:
    return {"card": card, "wild": is_wild(card, rules)}


def _hand(hand: Hand, rules: Rules, *, is_low: bool = False) -> Json:
    plays = [
        {
            "cards": [_card(card, rules) for card in play.cards],
            "as": play.plays_as[0] if play.wild else None,
        }
        for play in hand.plays
    ]
    return {"hand": hand_words(hand.category, hand.ranks, is_low=is_low), "plays": plays}


# A hand has many frames, and these are the slow parts of each.
_combinations = functools.lru_cache(maxsize=256)(wild_combinations)


@functools.lru_cache(maxsize=64)
def _best_so_far(cards: Cards, rules: Rules) -> list[Json]:
    """The best high, and in a game with lows the best low."""
    known = [card for card in cards if card]
    if not known:
        return []
    if len(known) >= values.HAND_SIZE:
        best: BestHands = evaluate(known, rules)
        high, low = _hand(best.high, rules), best.low and _hand(best.low, rules, is_low=True)
    else:
        value = best_values(card_set(parse_cards(known)), engine_rules(rules)[0])[0]
        words = hand_words(values.HIGH_CATEGORIES[values.category_of(value)], rank_names(value))
        high, low = {"hand": words, "plays": []}, None
    if rules.low == LowRule.NONE:
        return [high | {"side": "High"}]
    return [high | {"side": "High"}, (low or {"hand": "None", "plays": []}) | {"side": "Low"}]
