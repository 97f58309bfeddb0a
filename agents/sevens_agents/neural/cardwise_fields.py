"""The layout of the card-wise network's input features. Saved policies depend on it."""

from sevens_env.observation import fields as f
from sevens_env.observation.fields import Block

NUM_RANKS = 13

SEAT = Block()
"""One live seat, measured against the observer's own hand."""
PRESENT = SEAT.add("present", 1, "1")
BOARD = SEAT.add_strength("board")
ALL_LOW = SEAT.add("all_low", 1, "Every card of its board counts toward a low")
SUITED = SEAT.add("suited", 1, "Its board's longest suit")
BEATS_HIGH = SEAT.add("beats_high", 4, "Its high is better: with no, 1, 2 or all unseen cards wild")
TIES_HIGH = SEAT.add("ties_high", 1, "With one unseen card wild")
BEATS_LOW = SEAT.add("beats_low", 4, "Its low is better, likewise")
TIES_LOW = SEAT.add("ties_low", 4, "Its low is as good, likewise")
GOING = SEAT.add("going", 2, "Declared high, declared low")
AGGRESSION = SEAT.add("aggression", 3, "Wagers: in all, in this round, in the one before")
STILL_TO_ACT = SEAT.add("still_to_act", 1, "It has not matched the bet, or sits before the dealer")
SHORT = SEAT.add("short", 1, "From 0 with ten bets behind to 1 when all-in")
SEAT_SIZE = SEAT.size

CONTEXT = Block()
KEPT_RANKS = CONTEXT.add("kept_ranks", NUM_RANKS, "Cards of each rank that are not being passed")
HAS_RANK = CONTEXT.add("has_rank", NUM_RANKS, "Whether there is any")
SHOWN_RANKS = CONTEXT.add("shown_ranks", NUM_RANKS, "Own cards that are picked or face up")
DEAD_RANKS = CONTEXT.add("dead_ranks", NUM_RANKS, "Cards known to be elsewhere")
CATEGORY = CONTEXT.add("category", 10, "Of the kept cards' best high, one-hot")
TOP_RANK = CONTEXT.add("top_rank", NUM_RANKS, "Its first rank: 1 for that and every lower rank")
KICKERS = CONTEXT.add("kickers", 3, "Its last three ranks")
LOW = CONTEXT.add("low", 3, "The low's strength; with one more wild; with two more")
BEST_LOW = CONTEXT.add("best_low", 1, "It is the best possible")
LOW_DRAW = CONTEXT.add("low_draw", 5, "Cards toward a low: 1 for that number and every lower one")
WILDS = CONTEXT.add("wilds", 5, "Wilds, likewise")
HIGH_DRAW = CONTEXT.add("high_draw", 2, "Category of the high with one more wild; with two more")
LONGEST_SUIT = CONTEXT.add("longest_suit", 1, "Of the kept cards")
SITUATION_SIZE = f.COMMON_SIZE - f.PHASE
SITUATION = CONTEXT.add("situation", SITUATION_SIZE, "The observation from `phase` to `pot_odds`")
PICKS_LEFT = CONTEXT.add("picks_left", 6, "One-hot")
MAY_RAISE = CONTEXT.add("may_raise", 1, "From the mask")
OWN_SEAT = CONTEXT.add("own_seat", SEAT_SIZE, "The observer, as the others see it")
RIVALS_SUM = CONTEXT.add("rivals_sum", SEAT_SIZE, "Summed over the other live seats")
RIVALS_MAX = CONTEXT.add("rivals_max", SEAT_SIZE, "The greatest among them")
AGGRESSOR = CONTEXT.add("aggressor", SEAT_SIZE, "The one that wagered last")
ONE_RIVAL = CONTEXT.add("one_rival", 1, "Only one other seat is live")
CONTEXT_SIZE = CONTEXT.size

CARD = Block()
"""One card that may be picked."""
CARD_RANK = CARD.add("rank", NUM_RANKS, "One-hot")
IS_WILD = CARD.add("is_wild", 1, "A native wild")
OF_A_KIND = CARD.add("of_a_kind", 2, "It is one of at least two, of at least three naturals")
OF_A_SUIT = CARD.add("of_a_suit", 1, "Naturals of its suit")
MAKES_HIGH = CARD.add("makes_high", 1, "It has the first rank of the best high")
LOSES_CATEGORY = CARD.add("loses_category", 1, "Categories that the high would fall without it")
LOSES_WILD = CARD.add("loses_wild", 1, "There would be a wild fewer")
LOSES_LOW_DRAW = CARD.add("loses_low_draw", 1, "There would be a card fewer toward a low")
LOSES_LOW = CARD.add("loses_low", 1, "What the low's strength, given one more wild, would fall")
PAIRS_PICKED = CARD.add("pairs_picked", 1, "A card of its rank is picked already")
DEAD = CARD.add("dead", 1, "Cards of its rank known to be elsewhere")
CARD_SIZE = CARD.size
