"""Reading PHH. The cards are gathered first, as the engine deals ahead; then the play is judged."""

import contextlib
import itertools
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sevens_env.errors import SevensError, brief, one_of, warn, whole_number
from sevens_env.files import parse_toml
from sevens_env.histories.error_context import Fault, located
from sevens_env.histories.jsonl import MAX_HAND_BYTES, check_version
from sevens_env.histories.phh.actions import gather_cards, parse_events
from sevens_env.histories.phh.event_player import EventPlayer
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
from sevens_env.histories.phh.results import stated_payoffs
from sevens_env.histories.replayer import Replayer
from sevens_env.rules.games import game_rules
from sevens_env.rules.options import MAX_CHIPS, Rules
from sevens_env.views.hand_record import MAX_NAME, HandRecord
from sevens_env.views.table_view import in_money

_GAMES = {variant: game for game, variant in VARIANTS.items()}
_HEADING = re.compile(rb"^(?:\xef\xbb\xbf)?\[([\w-]+)\]", re.MULTILINE)
_MAX_HEADINGS = 200_000  # More than the hands that fit in a file.


def parse_phh(data: bytes) -> Iterator[HandRecord]:
    if fields := _lower_keys(_toml(data)):
        if all(isinstance(value, dict) for value in fields.values()):
            raise SevensError("it has headings such as [1], so its name must end in .phhs")
        with located():
            yield _parse_hand(fields)


def parse_phhs(data: bytes) -> Iterator[HandRecord | Fault]:
    """The stud hands of a file. Rooms mix games, so any others are skipped, with a warning."""
    total, skipped = 0, defaultdict[str, list[str]](list)
    for total, (heading, table) in enumerate(_sections(data), 1):  # noqa: B007
        if not isinstance(table, dict | SevensError):
            raise SevensError("each hand of a .phhs file needs a heading such as [1]")
        try:
            with located(f"heading {brief(heading)}"):
                if isinstance(table, SevensError):
                    raise table
                if (variant := _variant(fields := _lower_keys(table))) in _GAMES:
                    yield _parse_hand(fields)
                else:
                    skipped[variant].append(heading)
        except SevensError as error:
            yield str(error)
    if skipped:
        which = "; ".join(
            f"{OTHER_VARIANTS.get(variant, 'unknown variant')} ({brief(variant)}) in "
            + ", ".join(map(brief, headings))
            for variant, headings in skipped.items()
        )
        reason = f"Sevens plays only {' and '.join(_GAMES)}: {textwrap.shorten(which, 1000)}"
        if (count := sum(map(len, skipped.values()))) == total:
            raise SevensError(f"it has no stud hands, and {reason}")
        warn(f"skipped {count:,} of {total:,} hands, as {reason}")


def _sections(data: bytes) -> Iterator[tuple[str, Any]]:
    """Each heading, and its table or why it has none. One broken table breaks a whole TOML file."""
    try:
        yield from _toml(data).items()
    except SevensError:
        headings = list(itertools.islice(_HEADING.finditer(data), _MAX_HEADINGS + 1))
        if not 2 <= len(headings) <= _MAX_HEADINGS or _toml(data[: headings[0].start()]):
            raise
        for this, after in itertools.zip_longest(headings, headings[1:]):
            try:
                yield from _toml(data[this.start() : after and after.start()], "its text").items()
            except SevensError as error:
                yield this[1].decode(), error


def _toml(data: bytes, source: str = "the file") -> dict[str, Any]:
    # Every hand names its variant. Parsing is slow, so this is judged first.
    if len(data) > MAX_HAND_BYTES * max(data.lower().count(b"variant"), 1):
        raise SevensError(f"a hand may take at most {MAX_HAND_BYTES // 1000} KB")
    return parse_toml(data, source)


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

    def played(calls_short_post: bool) -> HandRecord:
        replayer = Replayer(deal, labels)
        player = EventPlayer(replayer, calls_short_post)
        for event in events:
            with located(event.place):
                player.play(event)
        hand = player.finished()
        # Version 1 of our files states a rake by the stacks alone.
        payoffs = stated_payoffs(phh, replayer, trust_rake=ours.version == 1)
        return replace(hand, payoffs=payoffs, room_rules=bool(replayer.room_rule))

    try:
        return played(calls_short_post=False)
    except SevensError:
        if min(deal.stacks) < rules.ante + rules.bring_in:
            with contextlib.suppress(SevensError):
                return played(calls_short_post=True)
        raise


def _names(players: Any, places: list[int]) -> tuple[str, ...]:
    """Names do not bear on the play, so a list that does not fit the seats is passed over."""
    if not isinstance(players, list) or len(players) != len(places):
        return ()
    return tuple(str(players[place])[:MAX_NAME] for place in places)


def _standard_rules(game: str, phh: StudHand, decimals: int) -> Rules:
    stacks = [in_chips(stack, decimals) for stack in phh.starting_stacks]
    antes = [in_chips(ante, decimals) for ante in phh.antes]
    if len(antes) != len(stacks) or len(set(antes)) != 1:
        raise SevensError(
            f"antes must be the same for each of the {len(stacks)} players, not {brief(antes)}"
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
