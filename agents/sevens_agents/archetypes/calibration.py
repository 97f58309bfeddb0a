"""Writing the book from practice hands, so that it fits whatever passes and wilds a house plays.

The deals come from a fixed seed: the same rules always give the same book.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sevens_agents.archetypes import odds_tables as b
from sevens_agents.archetypes.kernels import note_hands, play_styles
from sevens_agents.archetypes.opponent_model import RIVAL
from sevens_agents.archetypes.styles import ARCHETYPES, style_records
from sevens_env import Action, BatchEnv, Rules, game_rules
from sevens_env.cards import NUM_CARDS
from sevens_env.rules.records import engine_rules
from sevens_env.rules.structure import MAX_PASSED, MAX_SEATS, Declaration
from sevens_env.runtime.kernels import Ints, Records

Chances = NDArray[np.floating[Any]]

_SEED = 789_789_789
_TABLES = 512
_DEALS_WITH_PASSES, _DEALS_WITHOUT = 6, 20
_PRIOR_HANDS = 4
"""A page's own hands are pooled with this many from the wider group of pages around it."""
_PIGGY_BEATEN_BY = 0.07
"""A practice hand goes both ways if under this share of all hands beat it on each side."""


def book_for(rules: Rules) -> Records:
    """The book for these rules, as an array of one `BOOK` record. Stakes do not change it."""
    names = ["wild_ranks"]
    if "passes" in rules.option_names:
        names += ["passes", "composites", "num_players"]
    return _write_book(game_rules(rules.game, **{name: getattr(rules, name) for name in names}))


@functools.lru_cache(maxsize=8)
def _write_book(rules: Rules) -> Records:
    books = np.zeros(1, b.BOOK)
    book = books[0]
    notes, received = _play_practice(rules, books)
    board_pages, hand_pages, scores = np.moveaxis(notes, -1, 0)
    scores = scores[:, :, -1]
    claims = _claims(scores, rules)
    for side in b.SIDES:
        book["thresholds"][side] = _thresholds(scores[..., side])
        grades = np.searchsorted(book["thresholds"][side], scores[..., side], side="right")
        claimed = _chances(board_pages[..., side], grades * claims[..., side], b.GRADES)
        book["threats"][side, :, : b.GRADES] = claimed[:, ::-1].cumsum(axis=1)[:, ::-1]
        book["outcomes"][side] = _outcomes(_chances(hand_pages[..., side], grades, b.GRADES))
    goes_both_ways = claims[..., b.HIGH_SIDE] & claims[..., b.LOW_SIDE]
    book["piggies"] = _chances(board_pages[..., b.HIGH_SIDE], goes_both_ways, 2)[:, 1]
    book["tells"] = _tells(received, claims, rules)
    return books


def _play_practice(rules: Rules, blank_book: Records) -> tuple[Ints, Ints]:
    """Hands that the archetypes build and nobody folds, so that all tables keep in step.

    Returns `note_hands` by hand, seat and round, and the codes of the cards that seats received.
    """
    batch, rng = BatchEnv(rules, _TABLES, seed=_SEED), np.random.default_rng(_SEED)
    record, styles = engine_rules(rules), style_records(ARCHETYPES)
    deals = _DEALS_WITH_PASSES if batch.layout.has_picks else _DEALS_WITHOUT
    seats, rounds, tables = rules.num_players, len(rules.streets), np.arange(_TABLES)
    notes = np.zeros((deals, _TABLES, seats, rounds, len(b.SIDES), 3), np.int64)
    received = np.zeros((deals, _TABLES, seats, MAX_PASSED), np.int64)
    note, actions = np.zeros((_TABLES, len(b.SIDES), 3), np.int64), np.zeros(_TABLES, np.int64)
    luck, scratch = np.zeros(_TABLES, np.float32), np.zeros(MAX_SEATS, RIVAL)
    for deal in range(deals):
        step = batch.reset()
        seating = rng.integers(len(styles), size=(_TABLES, seats))
        while not step.action_mask[0, Action.CALL]:
            acting = styles.take(seating[tables, step.seat])
            play_styles(*step[:2], luck, record, acting, blank_book, scratch, actions)
            step = batch.step(actions)
        for turn in range(rounds * seats):
            note_hands(step.observation, record, note)
            notes[deal, tables, step.seat, turn // seats] = note
            if rules.passes and turn < seats:
                codes = batch.layout.split(step.observation)["received"]
                received[deal, tables, step.seat] = np.rint(codes * NUM_CARDS)
            step = batch.step(np.full(_TABLES, Action.CALL))
    return np.concatenate(notes), np.concatenate(received)


def _claims(scores: Ints, rules: Rules) -> NDArray[np.bool_]:
    """The sides that each hand plays for: if it must declare, the one where it stands higher."""
    if rules.declaration == Declaration.CARDS_SPEAK:
        return scores > 0
    standing, beaten_by = np.zeros((2, *scores.shape))
    for side in b.SIDES:
        _, which, counts = np.unique(scores[..., side], return_inverse=True, return_counts=True)
        standing[..., side] = ((counts.cumsum() - counts / 2) / counts.sum())[which]
        beaten_by[..., side] = (1 - counts.cumsum() / counts.sum())[which]
    standing[scores == 0] = 0
    is_better = standing == standing.max(axis=-1, keepdims=True)
    return np.asarray(is_better | (beaten_by.max(axis=-1, keepdims=True) < _PIGGY_BEATEN_BY))


def _thresholds(scores: Ints) -> Ints:
    """Grades that are finest at the top. A common score has one to itself, so its ties are seen."""
    levels = 1 - np.linspace(1, 0, b.GRADES // 2, endpoint=False)[1:] ** 1.5
    marks = np.quantile(np.maximum(scores, 1), levels, method="lower")
    return np.sort(np.concatenate([[1], marks, marks + 1]))


def _chances(pages: Ints, results: NDArray[Any], num_results: int) -> Chances:
    """For each page, the chance of each result. Rare pages lean on their coarser features."""
    cells = pages * num_results + results[..., np.newaxis]
    counts = np.bincount(cells.ravel(), minlength=b.PAGES * num_results).astype(np.float32)
    groups = [counts.reshape(*b.PAGE_SHAPE, num_results)]
    while groups[-1].ndim > 1:
        groups.append(groups[-1].sum(axis=-2))
    chances = groups.pop()
    chances /= chances.sum()
    for group in reversed(groups):
        chances = group + _PRIOR_HANDS * chances[..., np.newaxis, :]
        chances /= chances.sum(axis=-1, keepdims=True)
    return chances.reshape(b.PAGES, num_results)


def _outcomes(chances: Chances) -> Ints:
    """For each page, the grade in the middle of each slice of its future."""
    middles = b.OUTCOME_CHANCES.cumsum() - b.OUTCOME_CHANCES / 2
    at_most = chances.cumsum(axis=1)
    return np.stack([(at_most > float(middle)).argmax(axis=1) for middle in middles], axis=1)


def _tells(received: Ints, claims: NDArray[np.bool_], rules: Rules) -> Chances:
    """How much likelier each rank is to come from a low hand than from a high one, as a log."""
    tells = np.zeros((MAX_PASSED, NUM_CARDS + 1))
    distances = [seats for cards, seats in rules.passes for _ in range(cards)]
    for place, distance in enumerate(distances):
        ranks, senders = (received[..., place] - 1) // 4, np.roll(claims, distance, axis=1)
        high, low = (
            np.bincount(ranks[senders[..., side]], minlength=NUM_CARDS // 4) + _PRIOR_HANDS
            for side in b.SIDES
        )
        tells[place, 1:] = np.log(low / low.sum() * high.sum() / high).repeat(4)
    return tells
