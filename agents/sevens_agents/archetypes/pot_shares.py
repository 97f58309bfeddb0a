"""A hand's expected share of the pot if it goes high, low or both ways."""

from sevens_agents.archetypes import odds_tables
from sevens_agents.archetypes.odds_tables import HIGH_SIDE, LOW_SIDE, NOT_CONTESTED
from sevens_agents.archetypes.opponent_model import Rivals
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.observation import fields as f
from sevens_env.observation.decoder import Row, high_value, plane_cards, round_of
from sevens_env.rules.structure import Declaration


@compiled
def pot_shares(
    row: Row, rules: Record, style: Record, odds: Record, rivals: Rivals
) -> tuple[float, float, float]:
    """What going high, going low and going both ways are worth to this style, in pots.

    Where cards speak, the hand has the first two together and the third is 0.
    """
    high_level = odds_tables.level_of(high_value(row), HIGH_SIDE, odds)
    low_level = odds_tables.level_of(odds_tables.low_score(row, rules), LOW_SIDE, odds)
    round_ = round_of(row)
    declares = rules["declaration"] != Declaration.CARDS_SPEAK
    if rules["num_reveals"] or round_ == rules["num_streets"] - 1:
        high = _side_share(high_level, HIGH_SIDE, declares, style, odds, rivals)
        low = _side_share(low_level, LOW_SIDE, declares, style, odds, rivals)
        if declares and rules["piggy_survives_ties"]:  # Each half needs the other to be unbeaten.
            both = high * _unbeaten(low_level, LOW_SIDE, odds, rivals)
            both += low * _unbeaten(high_level, HIGH_SIDE, odds, rivals)
        else:  # Both ways is worth at most twice the weaker side, which mostly rules it out.
            is_two_way = declares and 2 * min(high, low) * style["likes_piggy"] > max(high, low)
            both = _piggy_chance(high_level, low_level, odds, rivals) if is_two_way else 0.0
        no_low = 1.0 if low_level == NOT_CONTESTED else 0.0
    else:
        cards = plane_cards(row[f.HAND :])
        high_bucket, low_bucket = odds_tables.hand_buckets(
            row[f.HAND_STRENGTH :], cards, round_, rules
        )
        high = low = both = no_low = 0.0
        for quantile in range(len(odds_tables.QUANTILE_WEIGHTS)):
            chance = odds_tables.QUANTILE_WEIGHTS[quantile]
            level = max(high_level, odds["final_levels"][HIGH_SIDE, high_bucket, quantile])
            high += chance * _side_share(level, HIGH_SIDE, declares, style, odds, rivals)
            level = max(low_level, odds["final_levels"][LOW_SIDE, low_bucket, quantile])
            low += chance * _side_share(level, LOW_SIDE, declares, style, odds, rivals)
            no_low += chance * (level == NOT_CONTESTED)
        if declares:  # A draw that misses its low can still go high.
            low += no_low * high
    if not declares:  # The high hand takes the other half too if nobody has a low.
        for rival in range(len(rivals)):
            no_low *= 1 - rivals[rival]["contests"][LOW_SIDE]
        high *= 1 + no_low
    if not rules["low"]:
        return high, 0.0, 0.0
    return high * style["likes_high"], low * style["likes_low"], both * style["likes_piggy"]


@compiled
def _side_share(
    level: int, side: int, declares: bool, style: Record, odds: Record, rivals: Rivals
) -> float:
    """What a finished hand can expect from playing for one side, in pots."""
    if level == NOT_CONTESTED:
        return 0.0
    outright = ties_halved = unbeaten = sweep = 1.0
    busts = 0.0
    for index in range(len(rivals)):
        rival = rivals[index]
        contests = rival["contests"][side]
        not_behind, ahead = (
            _reaches(rival, side, level, odds),
            _reaches(rival, side, level + 1, odds),
        )
        ahead_or_half_tied = (not_behind + ahead) / 2
        outright *= 1 - contests * not_behind
        ties_halved *= 1 - contests * ahead_or_half_tied
        unbeaten *= 1 - contests * ahead
        sweep *= (contests - rival["piggy"]) * (1 - ahead_or_half_tied)
        # A tie is enough to bust. Squared, since a Piggy is stronger than most who contest a side.
        busts += rival["piggy"] * (1 - ahead) ** 2
    # Simpson's rule gives the expected share of ties exactly for up to three rivals.
    half = (outright + 4 * ties_halved + unbeaten) / 6
    # If everyone declares the same side, it takes the whole pot.
    return float((half + declares * sweep) / 2 + style["spite"] * busts)


@compiled
def _piggy_chance(high_level: int, low_level: int, odds: Record, rivals: Rivals) -> float:
    """The chance that no rival beats or ties the hand on a side that the rival declares."""
    chance = 1.0
    for index in range(len(rivals)):
        rival = rivals[index]
        busts_high = rival["contests"][HIGH_SIDE] * _reaches(rival, HIGH_SIDE, high_level, odds)
        busts_low = rival["contests"][LOW_SIDE] * _reaches(rival, LOW_SIDE, low_level, odds)
        chance *= max(1 - busts_high - busts_low, 0.0)
    return chance


@compiled
def _unbeaten(level: int, side: int, odds: Record, rivals: Rivals) -> float:
    """The chance that no rival who declares a side is ahead on it."""
    chance = 0.0 if level == NOT_CONTESTED else 1.0
    for index in range(len(rivals)):
        rival = rivals[index]
        chance *= 1 - rival["contests"][side] * _reaches(rival, side, level + 1, odds)
    return chance


@compiled
def _reaches(rival: Record, side: int, level: int, odds: Record) -> float:
    """The chance that a rival has this level or more, given that it plays for the side."""
    bucket = rival["bucket"][side]
    reaching = odds["reach_chances"][side, bucket, level]
    short = odds["reach_chances"][side, bucket, odds_tables.LOWEST_LEVEL] - reaching
    return float(rival["odds_ratio"] * reaching / (rival["odds_ratio"] * reaching + short + 1e-9))
