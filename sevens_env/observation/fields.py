"""Every field of an observation, declared once. Each constant is a field's offset in its block.

An observation is the `COMMON` block, then a `SEAT` block for each seat that the game can have,
starting with the observer's and going left, then in a game with passes the `PICKS` block.
Trained policies depend on this order: a change needs a new `VERSION` beside this one.
"""

from dataclasses import dataclass, field

from sevens_env.cards import NUM_CARDS
from sevens_env.hands import strength
from sevens_env.hands.values import HAND_SIZE, HIGH_CATEGORIES
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_PASSED, MAX_ROUNDS, MAX_SEATS

VERSION = 0

# Chips are counted in the game's largest bets, by the ten for pots and by the hundred for stacks.
POT_BETS = 10
STACK_BETS = 100
RANK_SCALE, CATEGORY_SCALE = strength.RANK_SCALE, strength.CATEGORY_SCALE


@dataclass(frozen=True)
class Field:
    name: str
    offset: int
    size: int
    description: str
    counts_chips: bool
    """If not, its values lie between 0 and 1."""


@dataclass
class Block:
    fields: list[Field] = field(default_factory=list)
    size: int = 0

    def add(self, name: str, size: int, description: str, *, chips: bool = False) -> int:
        self.fields.append(Field(name, self.size, size, description, chips))
        self.size += size
        return self.fields[-1].offset

    def add_strength(self, of: str) -> int:
        """The five values that sum up a hand or a board."""
        self.add(f"{of}_category", 1, "Category of the best high, from 0 to 9, over 9")
        self.add(f"{of}_rank", 1, "First rank of the best high")
        self.add(f"{of}_low", 1, "The best low: 1 for the best possible, 0 if spoilt or none")
        self.add(f"{of}_low_draw", 1, "Cards toward a six low (passing) or an eight low, over 5")
        self.add(f"{of}_wilds", 1, "The most wilds that the cards can make, over 8")
        return self.size - strength.SUMMARY_SIZE


# Offsets within a strength.
CATEGORY, RANK, LOW = strength.CATEGORY, strength.RANK, strength.LOW
LOW_DRAW, WILDS, WILDS_SCALE = strength.LOW_DRAW, strength.WILDS, strength.WILDS_SCALE

COMMON = Block()
HAND = COMMON.add("hand", NUM_CARDS, "1 for each card held, any shared card included")
HAND_STRENGTH = COMMON.add_strength("hand")
HIGH_CATEGORY = COMMON.add("high_category", len(HIGH_CATEGORIES), "The best high, one-hot")
HIGH_KICKERS = COMMON.add("high_kickers", HAND_SIZE - 1, "The other ranks of the best high")
LOW_CATEGORY = COMMON.add("low_category", 1, "Category of the best low, over 9; 1 for no low")
LOW_RANKS = COMMON.add("low_ranks", HAND_SIZE, "Ranks of the best low")
SHARED = COMMON.add("shared", 1, "Code of the spit or community card")
PHASE = COMMON.add("phase", 5, "One-hot: passing, ordering, betting, declaring, over")
ROUND = COMMON.add("round", MAX_ROUNDS, "One-hot: which pass or betting round")
ACTOR = COMMON.add("actor", 1, "(Block of the seat to act + 1) over 8; 0 where all act at once")
NUM_LIVE = COMMON.add("num_live", 1, "Seats that have not folded, over 8")
HANDS_LEFT = COMMON.add("hands_left", 1, "1 over the hands left in the episode, this one included")
POT = COMMON.add("pot", 1, "The pot, in tens of bets", chips=True)
TO_CALL = COMMON.add("to_call", 1, "What a call costs, in bets", chips=True)
TO_RAISE = COMMON.add("to_raise", 1, "What a raise would cost, in bets", chips=True)
POT_ODDS = COMMON.add("pot_odds", 1, "A call's share of the pot that it would make")

SEAT = Block()
SEATED = SEAT.add("seated", 1, "1 if the table has this seat; if not, the block is all zeros")
LIVE = SEAT.add("live", 1, "1 if it has not folded")
DEALER = SEAT.add("dealer", 1, "1 for the dealer")
STACK = SEAT.add("stack", 1, "Its stack, in hundreds of bets", chips=True)
STAKED = SEAT.add("staked", 1, "What it has put in this hand, in tens of bets", chips=True)
BET = SEAT.add("bet", 1, "What it has put in this round, in bets", chips=True)
GOING_HIGH = SEAT.add("going_high", 1, "1 if it is known to have declared high or both")
GOING_LOW = SEAT.add("going_low", 1, "1 if it is known to have declared low or both")
BOARD_STRENGTH = SEAT.add_strength("board")
CARDS = SEAT.add("cards", CARDS_PER_SEAT, "Codes of its visible cards, in dealing or reveal order")
BETS = SEAT.add("bets", MAX_ROUNDS, "What it put in each round, in bets", chips=True)
WAGERS = SEAT.add(
    "wagers", MAX_ROUNDS, "Each round: a sum of 1/2^n, where the nth wager was its own"
)

PICKS = Block()
PICKED = PICKS.add("picked", NUM_CARDS, "1 for each card picked so far in this pass or ordering")
PICKS_LEFT = PICKS.add("picks_left", 1, "Picks still owed in this pass or ordering, over 7")
SENT = PICKS.add("sent", MAX_PASSED, "Codes of the cards sent: pass by pass, each lowest first")
RECEIVED = PICKS.add("received", MAX_PASSED, "Codes of the cards received, likewise")

HIDDEN = Block()
"""What only a critic may see: one such block for each seat, in the same order."""
HIDDEN_CARDS = HIDDEN.add("cards", CARDS_PER_SEAT + 1, "Codes of all its cards, lowest first")
HIDDEN_STRENGTH = HIDDEN.add_strength("hand")
HIDDEN_GOING_HIGH = HIDDEN.add("going_high", 1, "1 if it has declared high or both")
HIDDEN_GOING_LOW = HIDDEN.add("going_low", 1, "1 if it has declared low or both")
LEADS_HIGH = HIDDEN.add("leads_high", 1, "Its share of the high half if cards spoke now")
LEADS_LOW = HIDDEN.add("leads_low", 1, "Its share of the low half if cards spoke now")

COMMON_SIZE, SEAT_SIZE, PICKS_SIZE, HIDDEN_SIZE = COMMON.size, SEAT.size, PICKS.size, HIDDEN.size
SEAT_SCALE = MAX_SEATS
