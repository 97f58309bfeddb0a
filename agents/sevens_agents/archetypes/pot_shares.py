"""The share of the pot that a hand can expect from each way of playing it."""

from sevens_agents.archetypes.odds_tables import (
    HIGH_SIDE,
    LOW_SIDE,
    NO_CLAIM,
    OUTCOME_CHANCES,
    WORST_CLAIM,
    grade_of,
    hand_pages,
)
from sevens_agents.archetypes.opponent_model import Rivals
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, high_score, low_score, marked_cards, round_of
from sevens_env.rules.structure import Declaration


@compiled
def pot_shares(
    row: Row, rules: Record, style: Record, book: Record, rivals: Rivals
) -> tuple[float, float, float]:
    """What going high, going low and going both ways are worth to this style, in pots.

    Where cards speak, the hand has the first two together and the third is 0.
    """
    high_grade = grade_of(high_score(row), HIGH_SIDE, book)
    low_grade = grade_of(low_score(row, rules), LOW_SIDE, book)
    round_ = round_of(row)
    declares = rules["declaration"] != Declaration.CARDS_SPEAK
    if rules["num_reveals"] or round_ == rules["num_streets"] - 1:
        high = _side_share(high_grade, HIGH_SIDE, declares, style, book, rivals)
        low = _side_share(low_grade, LOW_SIDE, declares, style, book, rivals)
        # Both ways is worth at most twice the weaker side, which mostly rules it out.
        is_two_way = declares and 2 * min(high, low) * style["likes_piggy"] > max(high, low)
        both = _piggy_chance(high_grade, low_grade, book, rivals) if is_two_way else 0.0
        no_low = 1.0 if low_grade == NO_CLAIM else 0.0
    else:
        cards = marked_cards(row[f.HAND :])
        high_page, low_page = hand_pages(row[f.HAND_STRENGTH :], cards, round_, rules)
        high = low = both = no_low = 0.0
        for outcome in range(len(OUTCOME_CHANCES)):
            chance = OUTCOME_CHANCES[outcome]
            grade = max(high_grade, book["outcomes"][HIGH_SIDE, high_page, outcome])
            high += chance * _side_share(grade, HIGH_SIDE, declares, style, book, rivals)
            grade = max(low_grade, book["outcomes"][LOW_SIDE, low_page, outcome])
            low += chance * _side_share(grade, LOW_SIDE, declares, style, book, rivals)
            no_low += chance * (grade == NO_CLAIM)
        if declares:  # A draw that misses its low can still go high.
            low += no_low * high
    if not declares:  # The high hand takes the other half too if nobody has a low.
        for rival in range(len(rivals)):
            no_low *= 1 - rivals[rival]["claim"][LOW_SIDE]
        high *= 1 + no_low
    if not rules["low"]:
        return high, 0.0, 0.0
    return high * style["likes_high"], low * style["likes_low"], both * style["likes_piggy"]


@compiled
def _side_share(
    grade: int, side: int, declares: bool, style: Record, book: Record, rivals: Rivals
) -> float:
    """What a finished hand can expect from playing for one side, in pots."""
    if grade == NO_CLAIM:
        return 0.0
    outright = on_coin_tosses = unbeaten = sweep = 1.0
    busts = 0.0
    for index in range(len(rivals)):
        rival = rivals[index]
        claim = rival["claim"][side]
        not_behind, ahead = (
            _reaches(rival, side, grade, book),
            _reaches(rival, side, grade + 1, book),
        )
        wins_toss = (not_behind + ahead) / 2
        outright *= 1 - claim * not_behind
        on_coin_tosses *= 1 - claim * wins_toss
        unbeaten *= 1 - claim * ahead
        sweep *= (claim - rival["piggy"]) * (1 - wins_toss)
        # A tie is enough to bust. Squared, since a Piggy is stronger than most who claim a side.
        busts += rival["piggy"] * (1 - ahead) ** 2
    # Simpson's rule gives the expected share of ties exactly for up to three rivals.
    half = (outright + 4 * on_coin_tosses + unbeaten) / 6
    # If everyone declares the same side, it takes the whole pot.
    return float((half + declares * sweep) / 2 + style["spite"] * busts)


@compiled
def _piggy_chance(high_grade: int, low_grade: int, book: Record, rivals: Rivals) -> float:
    """The chance that no rival beats or ties the hand on a side that the rival declares."""
    chance = 1.0
    for index in range(len(rivals)):
        rival = rivals[index]
        busts_high = rival["claim"][HIGH_SIDE] * _reaches(rival, HIGH_SIDE, high_grade, book)
        busts_low = rival["claim"][LOW_SIDE] * _reaches(rival, LOW_SIDE, low_grade, book)
        chance *= max(1 - busts_high - busts_low, 0.0)
    return chance


@compiled
def _reaches(rival: Record, side: int, grade: int, book: Record) -> float:
    """The chance that a rival has this grade or more, given that it plays for the side."""
    page = rival["page"][side]
    reaching = book["threats"][side, page, grade]
    short = book["threats"][side, page, WORST_CLAIM] - reaching
    return float(rival["menace"] * reaching / (rival["menace"] * reaching + short + 1e-9))
