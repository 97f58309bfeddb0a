"""Every field of the "features" encoding, declared once. All its values lie between 0 and 1.

The vector is the `COMMON` block, then a `SEAT` block for each seat that the game can have, starting
with the observer's and going left, then a card block for each of the 52 cards, in action order.
Trained models depend on this order and on each meaning: a change needs a new `VERSION`.
"""

from sevens_env.cards import RANKS
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES
from sevens_env.observation.fields import Block
from sevens_env.rules.structure import MAX_ROUNDS

VERSION = 1

NUM_RANKS = len(RANKS)
WILD_LEVELS = 4
"""Boards are compared as they stand, and with up to three of their unseen cards wild."""
MAX_PICKS = 6

SEAT = Block()
"""All zeros for a seat that has folded, or that the table lacks."""
LIVE = SEAT.add("live", 1, "1")
DEALER = SEAT.add("dealer", 1, "1 for the dealer")
TO_ACT = SEAT.add("to_act", 1, "1 if it has yet to match the bet, or with no bet sits behind me")
SHORT = SEAT.add("short", 1, "From 0 with ten bets behind to 1 when all-in")
GOING = SEAT.add("going", 2, "Known to have declared high; low")
WAGERS = SEAT.add("wagers", MAX_ROUNDS, "Its bets and raises in each round, over 2")
RECENT_WAGERS = SEAT.add("recent_wagers", 3, "Those in this round, in the last, and in all over 4")
BOARD = SEAT.add("board", 5, "Its board's category, first rank, low, cards toward a low, wilds")
ALL_LOW = SEAT.add("all_low", 1, "1 if every card of its board counts toward a low")
SUITED = SEAT.add("suited", 1, "Its board's longest suit, over 5")
HIGH_VS_HAND = SEAT.add(
    "high_vs_hand", WILD_LEVELS, "Its board with 0 to 3 more wilds: 1 beats my high, 0.5 ties"
)
LOW_VS_HAND = SEAT.add("low_vs_hand", WILD_LEVELS, "The same against my low")
HIGH_VS_BOARD = SEAT.add("high_vs_board", WILD_LEVELS, "Against my board with as many wilds")
LOW_VS_BOARD = SEAT.add("low_vs_board", WILD_LEVELS, "The same for low")
SENT = SEAT.add("sent", 3, "Cards that I sent it and have not seen since: wilds, lows, others")
SENT_VS_HAND = SEAT.add("sent_vs_hand", 2, "Its board with those and a wild: against my high; low")
RECEIVED = SEAT.add("received", 3, "Cards that it sent me: wilds, lows, others")
SEAT_SIZE = SEAT.size

COMMON = Block()
"""While I pass, "my hand" is the cards that I have not picked."""
PHASE = COMMON.add("phase", 5, "One-hot: passing, ordering, betting, declaring, over")
ROUND = COMMON.add("round", MAX_ROUNDS, "One-hot: which pass or betting round")
PICKS_LEFT = COMMON.add("picks_left", MAX_PICKS, "One-hot: picks that I still owe, up to 6")
NUM_LIVE = COMMON.add("num_live", 1, "Seats that have not folded, over 8")
HEADS_UP = COMMON.add("heads_up", 1, "1 if just one rival is left")
HANDS_LEFT = COMMON.add("hands_left", 1, "1 over the hands left in the episode")
POT = COMMON.add("pot", 1, "The pot of x bets, as x / (x + 20)")
STAKED = COMMON.add("staked", 1, "My x bets in it, as x / (x + 5)")
STACK = COMMON.add("stack", 1, "My stack of x bets, as x / (x + 50)")
TO_CALL = COMMON.add("to_call", 1, "A call of x bets, as x / (x + 1)")
TO_RAISE = COMMON.add("to_raise", 1, "A raise that costs x bets, likewise")
POT_ODDS = COMMON.add("pot_odds", 1, "A call's share of the pot that it would make")
MAY_RAISE = COMMON.add("may_raise", 1, "1 if the mask allows a raise")
HELD_RANKS = COMMON.add("held_ranks", NUM_RANKS, "Cards of each rank in my hand, over 4")
HAS_RANK = COMMON.add("has_rank", NUM_RANKS, "1 if there is any")
CATEGORY = COMMON.add("high_category", len(HIGH_CATEGORIES), "My best high, one-hot")
TOP_RANK = COMMON.add("high_rank", NUM_RANKS, "Its first rank: 1 for that rank and each below")
KICKERS = COMMON.add("high_kickers", HAND_SIZE - 1, "Its other ranks, over 14")
HIGH_DRAW = COMMON.add("high_draw", 2, "Its category with one more wild, and with two, over 9")
LOW = COMMON.add("low", 3, "My best low, 1 for the best possible; with one more wild; with two")
BEST_LOW = COMMON.add("best_low", 1, "1 if it is the best possible")
LOW_DRAW = COMMON.add("low_draw", HAND_SIZE, "Cards toward a low: 1 for that many and each fewer")
WILDS = COMMON.add("wilds", HAND_SIZE, "The most wilds that my hand makes, likewise")
LONGEST_SUIT = COMMON.add("longest_suit", 1, "My longest suit, over 5")
RIVALS_SUM = COMMON.add("rivals_sum", SEAT_SIZE, "The live rivals' seat blocks: their sum over 3")
RIVALS_MAX = COMMON.add("rivals_max", SEAT_SIZE, "Their maximum")
AGGRESSOR = COMMON.add("aggressor", SEAT_SIZE, "The block of the live rival that wagered last")
COMMON_SIZE = COMMON.size

CARD = Block()
HELD = CARD.add("held", 1, "1 if it is mine, and neither picked nor face up")
PLAYED = CARD.add("played", 1, "1 if it is mine and picked or face up, or is a community card")
RIVAL_SHOWS = CARD.add("rival_shows", 1, "1 if it is on a rival's board")
STUD_CARD = Block(CARD.fields.copy(), CARD.size)
"""The card block of a game without passes. The rest is for `passing` alone."""
SENT_TO = CARD.add("sent_to", 1, "Seats to the left that I last sent it, over 6")
RECEIVED_FROM = CARD.add("received_from", 1, "Seats to the left of who last sent it to me, over 6")
UNSHOWN = CARD.add("unshown", 1, "1 if I sent or received it, and it is on no board yet")
MAKES_WILD = CARD.add("makes_wild", 1, "If I may pick it: 1 if I would have a wild fewer")
OF_A_KIND = CARD.add("of_a_kind", 1, "If I may pick it: my other naturals of its rank, over 2")
HIGH_LOSS = CARD.add("high_loss", 1, "If I may pick it: categories that my high would lose, over 3")
LOW_LOSS = CARD.add("low_loss", 1, "If I may pick it: 1 if I would have a card fewer toward a low")
BOARD_GAIN = CARD.add("board_gain", 1, "If I may show it next: categories that my board would gain")
