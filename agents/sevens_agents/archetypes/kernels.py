"""The compiled entry points of the scripted players. Their callers check the inputs."""

from sevens_agents.archetypes import odds_tables
from sevens_agents.archetypes.betting import choose_bet, choose_declaration
from sevens_agents.archetypes.odds_tables import HIGH_SIDE, LOW_SIDE
from sevens_agents.archetypes.opponent_model import Rivals, low_log_odds, read_rivals
from sevens_agents.archetypes.picking import card_to_pass, card_to_show
from sevens_agents.archetypes.pot_shares import pot_shares
from sevens_agents.batch_checks import NO_ACTION
from sevens_env.actions import CALL, HIGH, NUM_ACTIONS, WAIT
from sevens_env.arrays import Floats, Ints, Masks, Records
from sevens_env.compiled.bitsets import count, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.engine.state import Phase
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Mask, Row, high_value, plane_cards, round_of

_ORDERING = f.PHASE + Phase.ORDERING.value
# How far a build moves away from the side that its senders favour, in cards per unit of log odds.
_CROWDING = 0.15


@kernel
def play_styles(
    observations: Floats,
    masks: Masks,
    uniform: Floats,
    rules: Records,
    styles: Records,
    odds: Records,
    rivals: Rivals,
    actions: Ints,
) -> None:
    """An action for each row, in one style or in a style for each row. `rivals` is scratch.

    `uniform` has a random number from 0 to 1 for each row.
    """
    for index in range(len(actions)):
        row, mask = observations[index], masks[index]
        style, noise = styles[index if len(styles) > 1 else 0], uniform[index]
        if mask[CALL] or mask[HIGH]:
            live = read_rivals(row, rules[0], style, odds[0], rivals)
            shares = pot_shares(row, rules[0], style, odds[0], rivals[:live])
            if mask[CALL]:
                actions[index] = choose_bet(row, mask, shares, live, noise, rules[0], style)
            else:
                actions[index] = choose_declaration(mask, shares)
        else:
            actions[index] = WAIT if mask[WAIT] else _pick(row, mask, rules[0], style, odds[0])


@compiled
def _pick(row: Row, mask: Mask, rules: Record, style: Record, odds: Record) -> int:
    cards = plane_cards(mask)
    if not cards:
        return NO_ACTION
    if row[_ORDERING]:
        return card_to_show(plane_cards(row[f.HAND :]), cards, rules, style)
    senders_low = 0.0
    if style["reads_passes"]:
        for seats_left in range(1, rules["num_players"]):
            senders_low += style["reads_passes"] * low_log_odds(row, seats_left, rules, odds)
    return card_to_pass(cards, rules, style, -_CROWDING * senders_low)


@kernel
def play_at_random(masks: Masks, uniform: Floats, actions: Ints) -> None:
    for index in range(len(actions)):
        legal = 0
        for action in range(NUM_ACTIONS):
            legal |= (masks[index, action] != 0) << action
        for _ in range(int(uniform[index] * count(legal))):
            legal = without_lowest(legal)
        actions[index] = lowest(legal) if legal else NO_ACTION


@kernel
def classify_hands(observations: Floats, rules: Records, classes: Ints) -> None:
    """For each row and side: the bucket of its board, the bucket of its hand, and its score."""
    for index in range(len(observations)):
        row, high, low = observations[index], classes[index, HIGH_SIDE], classes[index, LOW_SIDE]
        round_, cards = round_of(row), plane_cards(row[f.HAND :])
        board = row[f.COMMON_SIZE + f.BOARD_STRENGTH :]
        high[0], low[0] = odds_tables.board_buckets(board, round_, rules[0])
        high[1], low[1] = odds_tables.hand_buckets(row[f.HAND_STRENGTH :], cards, round_, rules[0])
        high[2], low[2] = high_value(row), odds_tables.low_score(row, rules[0])
