"""Reading PHH. The cards are gathered first, as the engine deals ahead; then the play is judged."""

import contextlib
import textwrap
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sevens_env.actions import CALL, FOLD, RAISE
from sevens_env.cards import NO_CARD
from sevens_env.compiled.bitsets import has
from sevens_env.errors import SevensError, brief, one_of, warn, whole_number
from sevens_env.files import parse_toml
from sevens_env.histories.error_context import located
from sevens_env.histories.jsonl import MAX_HAND_BYTES, check_version
from sevens_env.histories.phh.actions import UP_CARDS, Event, gather_cards, parse_events
from sevens_env.histories.phh.fields import (
    OTHER_VARIANTS,
    OUR_FIELD,
    OUR_VERSION,
    STANDARD_OPTIONS,
    VARIANTS,
    OurField,
    StudHand,
    Variant,
    decimal_places,
    in_chips,
    seat_labels,
    seats_in_order,
)
from sevens_env.histories.replayer import Replayer
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import MAX_CHIPS, Rules
from sevens_env.views.hand_record import MAX_NAME, UNKNOWN, HandRecord, cards_dealt
from sevens_env.views.table_view import in_money

_GAMES = {variant: game for game, variant in VARIANTS.items()}
_BETS = {"f": FOLD, "pb": CALL, "cc": CALL, "cbr": RAISE}


def parse_phh(data: bytes) -> list[HandRecord]:
    fields = _lower_keys(_toml(data))
    return [_parse_hand(fields)] if fields else []


def parse_phhs(data: bytes) -> list[HandRecord]:
    """The stud hands of a file. Rooms mix games, so any others are skipped, with a warning."""
    hands, skipped = [], defaultdict[str, list[str]](list)
    for heading, table in _toml(data).items():
        with located(f"hand {brief(heading)}"):
            if not isinstance(table, dict):
                raise SevensError("each hand of a .phhs file needs a heading such as [1]")
            if (variant := _variant(fields := _lower_keys(table))) in _GAMES:
                hands.append(_parse_hand(fields))
            else:
                skipped[variant].append(heading)
    if skipped:
        which = "; ".join(
            f"{OTHER_VARIANTS.get(variant, 'unknown variant')} ({brief(variant)}) in "
            + ", ".join(map(brief, headings))
            for variant, headings in skipped.items()
        )
        reason = f"Sevens plays only {' and '.join(_GAMES)}: {textwrap.shorten(which, 1000)}"
        if not hands:
            raise SevensError(f"it has no stud hands, and {reason}")
        count = sum(map(len, skipped.values()))
        warn(f"skipped {count:,} of {count + len(hands):,} hands, as {reason}")
    return hands


def _toml(data: bytes) -> dict[str, Any]:
    # Every hand names its variant. Parsing is slow, so this is judged first.
    if len(data) > MAX_HAND_BYTES * max(data.lower().count(b"variant"), 1):
        raise SevensError(f"a hand may take at most {MAX_HAND_BYTES // 1000} KB")
    return parse_toml(data, "the file")


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    fields = {key.lower(): value for key, value in table.items()}
    if len(fields) < len(table):
        raise SevensError("two fields have the same name, but for letter case")
    return fields


def _variant(fields: dict[str, Any]) -> str:
    return Variant.model_validate(fields).variant.strip().upper()


def _parse_hand(fields: dict[str, Any]) -> HandRecord:
    game = _GAMES[one_of("variant", _variant(fields), _GAMES)]
    phh = StudHand.model_validate(fields)
    players = game_rules(game, num_players=len(phh.starting_stacks)).num_players
    ours = _our_field(fields.get(OUR_FIELD), players)
    order, labels = seats_in_order(ours.dealer, players), seat_labels(ours.dealer, players)
    events = parse_events(phh.actions, labels)
    cards, board = gather_cards(events, players)
    decimals = decimal_places([*phh.amounts(), *(event.amount for event in events)])
    unit = f"counted in units of {in_money(1, decimals)}"
    with located(unit) if decimals else contextlib.nullcontext():
        rules = _standard_rules(game, phh, decimals)
    with located(OUR_FIELD):
        rules = rules.with_options(**ours.options)
    places = [order.index(seat) for seat in range(players)]
    deal = HandRecord(
        rules=rules,
        hand_number=ours.hand_number,
        dealer=ours.dealer,
        stacks=tuple(in_chips(phh.starting_stacks[place], decimals) for place in places),
        cards=tuple(map(tuple, cards)),
        shared=board[0] if board else None,
        actions=(),
        payoffs=(),
        decimals=decimals,
        room_rules=True,
        names=_names(phh.players, places),
        policies=tuple(ours.policies[place] for place in places) if ours.policies else (),
    )
    replayer = Replayer(deal, labels)
    player = _EventPlayer(replayer)
    for event in events:
        with located(event.place):
            player.play(event)
    hand = player.finished()
    if phh.finishing_stacks is not None:
        hand = replace(hand, payoffs=_stated_payoffs(hand, phh.finishing_stacks, replayer))
    _check_winners(phh.winnings, order, replayer)
    return replace(hand, room_rules=bool(replayer.room_rule))


def _names(players: Any, places: list[int]) -> tuple[str, ...]:
    """Names do not bear on the play, so a list that does not fit the seats is passed over."""
    if not isinstance(players, list) or len(players) != len(places):
        return ()
    return tuple(str(players[place])[:MAX_NAME] for place in places)


def _check_winners(winnings: Any, order: list[int], replayer: Replayer) -> None:
    """Rooms differ on what `winnings` counts, so only who has some is checked."""
    seats = replayer.record["seats"]
    for seat, amount in zip(order, winnings if isinstance(winnings, list) else (), strict=False):
        has_won = seats[seat]["won_high"] or seats[seat]["won_low"]
        if isinstance(amount, int | float) and amount > 0 and not has_won:
            raise SevensError(
                f"winnings gives {replayer.names[seat]} {brief(amount)}, but the rules give it none"
            )


def _stated_payoffs(hand: HandRecord, stated: list[float], replayer: Replayer) -> tuple[int, ...]:
    """The payoffs that the file's finishing stacks imply, provided that they can be right."""
    order, ends = seats_in_order(hand.dealer, len(hand.stacks)), hand.finishing_stacks
    chips = [in_chips(stack, hand.decimals) for stack in stated]
    if len(chips) != len(order):
        raise SevensError(f"finishing_stacks must list {len(order)} players, not {len(chips):,}")
    payoffs = tuple(chips[order.index(seat)] - start for seat, start in enumerate(hand.stacks))
    if not replayer.accepts(payoffs):
        theirs, ours = (
            ", ".join(str(in_money(stack, hand.decimals)) for stack in stacks)
            for stacks in (chips, [ends[seat] for seat in order])
        )
        raise SevensError(
            f"finishing_stacks is [{theirs}], but the rules give [{ours}], "
            "and neither rake nor odd chips explain the difference"
        )
    return payoffs


def _standard_rules(game: str, phh: StudHand, decimals: int) -> Rules:
    stacks = [in_chips(stack, decimals) for stack in phh.starting_stacks]
    antes = [in_chips(ante, decimals) for ante in phh.antes]
    if len(antes) != len(stacks) or len(set(antes)) != 1:
        raise SevensError(
            f"antes must be the same for each of the {len(stacks)} players, not {brief(antes)}"
        )
    if min(stacks) < antes[0] and not phh.ante_trimming_status:
        raise SevensError(
            f"a stack of {min(stacks):,} is short of the ante, so ante_trimming_status must be "
            "true: here a player wins from each other no more than it put in"
        )
    return game_rules(
        game,
        num_players=len(stacks),
        stack=max(min(max(stacks), MAX_CHIPS), antes[0] + 1),  # Only a new episode would use it.
        ante=antes[0],
        bring_in=in_chips(phh.bring_in, decimals),
        small_bet=in_chips(phh.small_bet, decimals),
        big_bet=in_chips(phh.big_bet, decimals),
    )


def _our_field(field: Any, players: int) -> OurField:
    """Our own settings, or for a file from elsewhere those that make p1 seat 0."""
    if field is None:
        return OurField(version=OUR_VERSION, dealer=players - 1, hand_number=0, options={})
    with located(OUR_FIELD):
        if isinstance(field, dict) and isinstance(field.get("version"), int):
            check_version(field["version"], OUR_VERSION)
        ours = OurField.model_validate(field)
        for name in STANDARD_OPTIONS:
            if name in ours.options:
                raise SevensError(f"options may not set {name}: PHH's own fields settle it")
        whole_number("dealer", ours.dealer, 0, players - 1)
        if len(ours.policies) not in (0, players):
            raise SevensError(f"policies must list {players} players, not {len(ours.policies):,}")
    return ours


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
        amount = in_chips(event.amount, replayer.hand.decimals)
        # PokerKit writes a bring-in that takes the whole stack as a completion.
        only_posts = owes_bring_in and not has(legal, RAISE)
        is_post = only_posts and amount == self._record["seats"][event.seat]["stack"]
        replayer.play(event.seat, CALL if is_post else _BETS[event.verb], amount)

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
            raises=tuple(replayer.raises),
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
