"""The compiled loops that Python calls. They check nothing: `scripted.py` does."""

from sevens_agents.archetypes.betting import choose_bet, choose_declaration
from sevens_agents.archetypes.odds_tables import HIGH_SIDE, LOW_SIDE, board_pages, hand_pages
from sevens_agents.archetypes.opponent_model import Rivals, low_tell, read_rivals
from sevens_agents.archetypes.picking import card_to_pass, card_to_show
from sevens_agents.archetypes.pot_shares import pot_shares
from sevens_env.actions import CALL, HIGH, NUM_ACTIONS, WAIT
from sevens_env.compiled.decorators import Record, compiled, kernel
from sevens_env.engine.state import Phase
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Mask, Row, high_score, low_score, marked_cards, round_of
from sevens_env.runtime.kernels import Floats, Ints, Masks, Records

NO_ACTION = -1
"""Chosen for a mask that no table could have given."""

_ORDERING = f.PHASE + Phase.ORDERING.value
# How far the senders' directions push a build the other way, in cards per unit of log odds.
_CROWDING = 0.15


@kernel
def play_styles(
    observations: Floats,
    masks: Masks,
    luck: Floats,
    rules: Records,
    styles: Records,
    book: Records,
    rivals: Rivals,
    actions: Ints,
) -> None:
    """An action for each row, in one style or in a style for each row. `rivals` is scratch."""
    for index in range(len(actions)):
        row, mask = observations[index], masks[index]
        style = styles[index if len(styles) > 1 else 0]
        if mask[CALL] or mask[HIGH]:
            live = read_rivals(row, rules[0], style, book[0], rivals)
            shares = pot_shares(row, rules[0], style, book[0], rivals[:live])
            if mask[CALL]:
                actions[index] = choose_bet(row, mask, shares, live, luck[index], rules[0], style)
            else:
                actions[index] = choose_declaration(mask, shares)
        else:
            actions[index] = WAIT if mask[WAIT] else _pick(row, mask, rules[0], style, book[0])


@compiled
def _pick(row: Row, mask: Mask, rules: Record, style: Record, book: Record) -> int:
    cards = marked_cards(mask)
    if not cards:
        return NO_ACTION
    if row[_ORDERING]:
        return card_to_show(marked_cards(row[f.HAND :]), cards, rules, style)
    crowd_low = 0.0
    if style["reads_passes"]:
        for seats_left in range(1, rules["num_players"]):
            crowd_low += style["reads_passes"] * low_tell(row, seats_left, rules, book)
    return card_to_pass(cards, rules, style, -_CROWDING * crowd_low)


@kernel
def play_at_random(masks: Masks, luck: Floats, actions: Ints) -> None:
    for index in range(len(actions)):
        legal = 0
        for action in range(NUM_ACTIONS):
            legal += masks[index, action] != 0
        to_skip = int(luck[index] * legal)
        actions[index] = NO_ACTION
        for action in range(NUM_ACTIONS):
            if masks[index, action]:
                if to_skip == 0:
                    actions[index] = action
                    break
                to_skip -= 1


@kernel
def note_hands(observations: Floats, rules: Records, notes: Ints) -> None:
    """For each row and side: the page of its board, the page of its hand, and its score."""
    for index in range(len(observations)):
        row, high, low = observations[index], notes[index, HIGH_SIDE], notes[index, LOW_SIDE]
        round_, cards = round_of(row), marked_cards(row[f.HAND :])
        board = row[f.COMMON_SIZE + f.BOARD_STRENGTH :]
        high[0], low[0] = board_pages(board, round_, rules[0])
        high[1], low[1] = hand_pages(row[f.HAND_STRENGTH :], cards, round_, rules[0])
        high[2], low[2] = high_score(row), low_score(row, rules[0])
