"""One seat's decisions in a recorded hand, and the check that they kept to our rules."""

from typing import NamedTuple

import numpy as np

from sevens_env import Action, SevensError, TableView, action_name, parse_card
from sevens_env.cards import NO_CARD
from sevens_env.compiled.bitsets import has
from sevens_env.errors import whole_number
from sevens_env.histories import HandRecord
from sevens_env.histories.replayer import Replayer
from sevens_env.histories.room_rules import (
    allows_bet,
    other_raises,
    possible_openers,
    unknown_boards,
)
from sevens_env.histories.validation import checked_record
from sevens_env.rules.structure import CARDS_PER_SEAT, Opening
from sevens_env.runtime.table import Table
from sevens_env.views.events import bet_made
from sevens_env.words.phrases import action_words, bet_words
from sevens_env.worlds.drawing import replay_picks


class Decision(NamedTuple):
    """A pass, one card of an ordering, a bet or a declaration."""

    view: TableView
    """What the seat knew."""
    action: str
    """What it did, as a `Choice` names it."""


def decisions_of(hand: HandRecord, seat: int) -> list[Decision]:
    """All of a seat's decisions, in order."""
    return [decision for decision, _ in worded_decisions(hand, seat)]


def worded_decisions(hand: HandRecord, seat: int) -> list[tuple[Decision, str]]:
    """`decisions_of`, each as a player would say it, such as "check" or "raise to 20"."""
    hand = checked_record(hand)
    seat = whole_number("seat", seat, 0, hand.rules.num_players - 1)
    replayer, found = Replayer(hand), list[tuple[Decision, str]]()
    for actor, action in hand.actions:
        if actor != seat:
            replayer.play(actor, action)
            continue
        replayer.give_turn(seat)
        view = replayer.view(seat)
        replayer.play(seat, action)
        name, words = action_name(action), action_words(action, view)
        if view.phase == "passing" and (picked := view.seats[seat].picked):
            view = found.pop()[0].view  # A whole pass is one decision.
            name = words = " ".join(sorted([*picked, name], key=parse_card))
        elif view.phase == "betting":
            words = bet_words(bet_made(view, seat, action, replayer.view(seat)), view)
        found.append((Decision(view, name), words))
    return found


def require_our_rules(view: TableView) -> None:
    """Refuse a hand that has used a card room's rule, and name the action that did."""
    if view.rules.opening != Opening.BRING_IN or view.phase != "betting" or view.actor is None:
        return
    rules, table = view.rules, _dealt_table(view)
    record, doubtful = table.record, list[str]()
    for round_, seat, action in (*view.actions, (view.round, view.actor, None)):
        if round_ != record["round"] or table.hand_is_over:
            break
        where = f"in betting round {record['round'] + 1}"
        unknown = unknown_boards(record, (each.cards for each in view.seats))
        if seat != table.actor:
            if record["acted"] or seat not in possible_openers(
                record, rules, unknown, in_room=True
            ):
                break
            if seat not in possible_openers(record, rules, unknown, in_room=False):
                raise _refusal(f"seat {seat} to act first {where}")
            table.give_turn(seat)
        if action is None:
            if record["pot"] == view.pot:
                return
            break
        if not has(table.observe(seat)[1], action):
            if not allows_bet(record, rules, seat, action):
                break
            how = "fold to no bet" if action == Action.FOLD else "raise past the cap"
            raise _refusal(f"seat {seat}'s {how} {where}")
        ours = record["full_level"], record["bet_size"]
        if action == Action.RAISE and set(other_raises(record, rules, unknown)) - {ours}:
            doubtful.append(f"seat {seat}'s {'raise' if record['level'] else 'bet'} {where}")
        table.play(seat, action)
    # A view's actions have no amounts, so an odd size shows only as a wrong pot or turn later.
    if doubtful:
        raise _refusal(f"the size of {' or of '.join(dict.fromkeys(doubtful))}")


def _dealt_table(view: TableView) -> Table:
    deals = np.full((1, len(view.seats), CARDS_PER_SEAT), NO_CARD)
    for index, seat in enumerate(view.seats):
        for place, card in enumerate(seat.cards):
            if card and seat.face_up[place]:
                deals[0, index, place] = parse_card(card)
    table = Table(view.rules, seed=0)
    table.start(replay_picks(view.rules, view, deals, [], np.random.default_rng(0)))
    return table


def _refusal(what: str) -> SevensError:
    return SevensError(f"advice plays by our rules, which unlike a card room's do not allow {what}")
