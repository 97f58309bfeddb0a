"""Reading PHH. The cards are gathered first, as the engine deals ahead; then the play is judged."""

import tomllib
from dataclasses import replace
from typing import Any

from sevens_env.actions import CALL, FOLD, RAISE
from sevens_env.cards import NO_CARD
from sevens_env.compiled.bitsets import has
from sevens_env.errors import SevensError, one_of, whole_number
from sevens_env.histories.error_context import located, quoted
from sevens_env.histories.jsonl import check_version
from sevens_env.histories.phh.actions import UP_CARDS, Event, gather_cards, parse_events
from sevens_env.histories.phh.fields import (
    OUR_FIELD,
    STANDARD_OPTIONS,
    VARIANTS,
    OurField,
    StudHand,
    Variant,
    seat_labels,
    seats_in_order,
)
from sevens_env.histories.replayer import Replayer
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import MAX_CHIPS, Rules
from sevens_env.views.hand_record import UNKNOWN, HandRecord, cards_dealt

_GAMES = {variant: game for game, variant in VARIANTS.items()}
_BETS = {"f": FOLD, "pb": CALL, "cc": CALL, "cbr": RAISE}


def parse_phh(text: str) -> list[HandRecord]:
    return [_parse_hand(_toml(text))]


def parse_phhs(text: str) -> list[HandRecord]:
    hands = []
    for heading, fields in _toml(text).items():
        with located(f"hand {quoted(heading)}"):
            if not isinstance(fields, dict):
                raise SevensError("each hand of a .phhs file needs a heading such as [1]")
            hands.append(_parse_hand(fields))
    return hands


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SevensError(f"PHH is TOML, and this is not: {error}") from None


def _parse_hand(fields: dict[str, Any]) -> HandRecord:
    game = _GAMES[one_of("variant", Variant.model_validate(fields).variant, _GAMES)]
    phh = StudHand.model_validate(fields)
    rules = _standard_rules(game, phh)
    players = rules.num_players
    dealer, hand_number = players - 1, 0
    if OUR_FIELD in fields:
        with located(OUR_FIELD):
            rules, dealer, hand_number = _our_settings(fields[OUR_FIELD], rules)
    order, labels = seats_in_order(dealer, players), seat_labels(dealer, players)
    events = parse_events(phh.actions, labels)
    cards, board = gather_cards(events, players)
    deal = HandRecord(
        rules=rules,
        hand_number=hand_number,
        dealer=dealer,
        stacks=tuple(phh.starting_stacks[order.index(seat)] for seat in range(players)),
        cards=tuple(map(tuple, cards)),
        shared=board[0] if board else None,
        actions=(),
        payoffs=(),
    )
    player = _EventPlayer(Replayer(deal, labels))
    for event in events:
        with located(event.place):
            player.play(event)
    hand = player.finished()
    stacks = [hand.finishing_stacks[seat] for seat in order]
    if phh.finishing_stacks not in (None, stacks):
        raise SevensError(
            f"finishing_stacks is {phh.finishing_stacks}, but the rules give {stacks}"
        )
    return hand


def _standard_rules(game: str, phh: StudHand) -> Rules:
    stacks = phh.starting_stacks
    rules = game_rules(game, num_players=len(stacks))
    if len(phh.antes) != len(stacks) or len(set(phh.antes)) != 1:
        raise SevensError(
            f"antes must be the same for each of the {len(stacks)} players, not {quoted(phh.antes)}"
        )
    ante = phh.antes[0]
    if min(stacks) < ante and not phh.ante_trimming_status:
        raise SevensError(
            f"a stack of {min(stacks):,} is short of the ante, so ante_trimming_status must be "
            "true: here a player wins from each other no more than it put in"
        )
    return rules.with_options(
        stack=max(min(max(stacks), MAX_CHIPS), ante + 1),  # Only a new episode would use it.
        ante=ante,
        bring_in=phh.bring_in,
        small_bet=phh.small_bet,
        big_bet=phh.big_bet,
    )


def _our_settings(field: Any, rules: Rules) -> tuple[Rules, int, int]:
    if isinstance(field, dict) and isinstance(field.get("version"), int):
        check_version(field["version"])
    ours = OurField.model_validate(field)
    for name in STANDARD_OPTIONS:
        if name in ours.options:
            raise SevensError(f"options may not set {name}: PHH's own fields settle it")
    dealer = whole_number("dealer", ours.dealer, 0, rules.num_players - 1)
    return rules.with_options(**ours.options), dealer, ours.hand_number


class _EventPlayer:
    """Plays a file's events through the engine, checking its deals, amounts and shows."""

    def __init__(self, replayer: Replayer) -> None:
        self._replayer, self._record = replayer, replayer.record
        self._dealt = [0] * replayer.rules.num_players
        self._has_board = False
        self._mucked: list[int] = []
        self._concealed: list[int] = []
        self._shows: dict[int, bool] = {}
        """By seat: whether its latest show was of every card."""

    def play(self, event: Event) -> None:
        if event.verb == "dh":
            self._deal(event)
        elif event.verb == "db":
            if self._record["shared"] == NO_CARD:
                raise SevensError("a board card is dealt only when the deck runs short")
            self._has_board = True
        elif event.verb in _BETS:
            self._bet(event)
        else:
            self._show_or_muck(event)

    def _deal(self, event: Event) -> None:
        self._dealt[event.seat] += len(event.cards)
        due = cards_dealt(self._record, self._replayer.rules)[event.seat]
        if self._dealt[event.seat] > due:
            name = self._replayer.names[event.seat]
            if event.seat not in self._replayer.live:
                raise SevensError(f"{name} has folded")
            raise SevensError(f"{name} should have {due} cards now, not {self._dealt[event.seat]}")

    def _bet(self, event: Event) -> None:
        replayer, name = self._replayer, self._replayer.names[event.seat]
        if not replayer.table.hand_is_over:
            replayer.require_cards(self._dealt, self._has_board)
        legal = replayer.check_turn(event.seat)
        owes_bring_in = self._record["must_open"]
        if owes_bring_in and event.verb in ("f", "cc"):
            raise SevensError(f"{name} must post the bring-in (pb) or complete (cbr)")
        if event.verb == "pb" and not owes_bring_in:
            raise SevensError("no bring-in is due")
        bets, round_ = self._record["seats"][event.seat]["bets"], int(self._record["round"])
        # PokerKit writes a bring-in that takes the whole stack as a completion.
        only_posts = owes_bring_in and not has(legal, RAISE)
        is_post = only_posts and event.amount == self._record["seats"][event.seat]["stack"]
        replayer.play(event.seat, CALL if is_post else _BETS[event.verb])
        if event.verb == "cbr" and event.amount != bets[round_]:
            raise SevensError(f"{name} can only make it {bets[round_]:,}, not {event.amount:,}")

    def _show_or_muck(self, event: Event) -> None:
        replayer, seat = self._replayer, event.seat
        if seat not in replayer.live or seat in self._mucked:
            raise SevensError(f"{replayer.names[seat]} has already given up the hand")
        if not replayer.table.hand_is_over:
            raise SevensError("hands are shown or mucked only when the betting is over")
        if len(replayer.live) == 1:
            return
        if seat in self._concealed:
            self._concealed.remove(seat)
        public = {UNKNOWN, *replayer.hand.cards[seat][UP_CARDS]}
        has_all_cards = self._dealt[seat] == self._record["num_cards"]
        if event.verb == "muck":
            self._mucked.append(seat)
        elif event.cards and set(event.cards) <= public and has_all_cards:
            self._concealed.append(seat)  # To show no down card is to give up.
        else:
            held = replayer.hand.cards[seat][: self._dealt[seat]]
            self._shows[seat] = not event.cards or set(held) <= set(event.cards)

    def finished(self) -> HandRecord:
        replayer = self._replayer
        replayer.require_over()
        cards = list(replayer.hand.cards)
        for seat in self._mucked:  # A hand that mucks while all-in is dealt no more.
            cards[seat] += (UNKNOWN,) * (int(self._record["num_cards"]) - len(cards[seat]))
        replayer.require_cards(list(map(len, cards)), self._has_board)
        mucked = self._unshown()
        return replace(
            replayer.hand,
            cards=tuple(cards),
            actions=tuple(replayer.table.history),
            mucked=mucked,
            payoffs=replayer.finish(mucked),
        )

    def _unshown(self) -> tuple[int, ...]:
        """The seats whose down cards stay hidden. If that is all of them, the last one wins."""
        replayer, given_up = self._replayer, (*self._mucked, *self._concealed)
        left = [seat for seat in replayer.live if seat not in given_up]
        if not left and len(self._concealed) > 1:
            raise SevensError("no hand is shown, so nobody can tell who wins: give the cards")
        if given_up and len(left) == 1:
            is_secret = not self._shows.get(left[0]) and UNKNOWN not in replayer.hand.cards[left[0]]
            return (*given_up, *left) if is_secret else given_up
        for seat in left:
            if not self._shows.get(seat, True):
                raise SevensError(f"{replayer.names[seat]} must show every card, or muck the hand")
        return given_up
