"""The layout of the seat-wise and rule-wise networks' inputs. Saved policies depend on it.

A decision is one `CONTEXT` and up to seven rows. In a bet or a declaration, a row is a `RIVAL`.
In a pass or an ordering, it is a `PICK`. No value is negative, and most are zero.
"""

from typing import NamedTuple

from sevens_agents.neural.layers import LANES
from sevens_env import Action, Phase
from sevens_env.observation.fields import Block
from sevens_env.rules.structure import MAX_ROUNDS, MAX_SEATS

NUM_RANKS = 13
SLOTS = 7
"""The rows of a decision. The choices are as many cards, lowest first, then each `Action`."""
NUM_CHOICES = SLOTS + len(Action)
MAX_WIDTH = 1024
"""Of a network that compiled code plays."""
STAGES = Phase.PASSING, Phase.ORDERING, Phase.BETTING
"""The kinds of decision that have weights of their own. Declarations count as betting."""


class Sizes(NamedTuple):
    """Of one network's inputs."""

    context: int
    rival: int
    pick: int

    @property
    def row(self) -> int:
        return max(self.rival, self.pick)


def _padded(block: Block) -> int:
    return -(-block.size // LANES) * LANES


HOLDING = Block()
"""A hand or a board."""
PRESENT = HOLDING.add("present", 1, "1")
RANKS = HOLDING.add("ranks", NUM_RANKS, "Cards of each rank")
CATEGORY = HOLDING.add("category", 10, "Of the best high, one-hot")
TOP_RANK = HOLDING.add("top_rank", NUM_RANKS, "Its first rank, one-hot")
HIGH_RANKS = HOLDING.add("high_ranks", 3, "Its first, third and fourth ranks")
HIGH_DRAW = HOLDING.add("high_draw", 4, "Category and first rank with one more wild; with two")
LOW = HOLDING.add("low", 3, "The low's strength; with one more wild; with two")
BEST_LOW = HOLDING.add("best_low", 2, "It is the best possible; with one more wild")
LOW_DRAW = HOLDING.add("low_draw", 5, "Cards toward a low, one-hot")
ALL_LOW = HOLDING.add("all_low", 1, "Every card counts toward a low")
WILDS = HOLDING.add("wilds", 5, "The most wilds that it makes, one-hot")
NATIVE_WILDS = HOLDING.add("native_wilds", 1, "How many")
SUITED = HOLDING.add("suited", 1, "Natural cards of its longest suit")
LIVE_TOP = HOLDING.add("live_top", 1, "Cards of the first rank that the observer cannot place")

WAGERS = Block()
"""One seat's bets and raises."""
OPENED = WAGERS.add("opened", MAX_ROUNDS, "It made the round's first wager")
RAISED = WAGERS.add("raised", MAX_ROUNDS, "Its later wagers in the round")
RECENT = WAGERS.add("recent", 2, "Its wagers in this round; in the one before")
SHORT = WAGERS.add("short", 1, "From 0 with five bets behind to 1 when all-in")

RIVAL = Block()
"""A live rival."""
RIVAL.add("board", HOLDING.size, "What it shows")
RIVAL_WAGERS = RIVAL.add("wagers", WAGERS.size, "How it has bet")
COMPARISON_SIZE = 4
"""Its high beats the observer's hand, or ties it; its low does."""
AGAINST_HAND = RIVAL.add("against_hand", 4 * COMPARISON_SIZE, "With 0 to 3 unseen cards wild")
AGAINST_BOARD = RIVAL.add("against_board", 2, "Its high beats the observer's board; its low draw")
LAST_CARD = RIVAL.add("last_card", 3, "Its newest card is wild; helps a low; pairs its board")
SEATS_LEFT = RIVAL.add("seats_left", MAX_SEATS - 1, "Where it sits, one-hot")
STILL_TO_ACT = RIVAL.add("still_to_act", 1, "It acts after the observer in this round")
GOING = RIVAL.add("going", 2, "Declared high, declared low")
RECEIVED_FROM = RIVAL.add("received_from", NUM_RANKS, "Cards of each rank that came from it")
SENT_TO = RIVAL.add("sent_to", NUM_RANKS, "Cards that were sent to it, and not seen since")
SENT_SHOWN = RIVAL.add("sent_shown", 1, "Cards that were sent to it, and are on its board")
WITH_SENT = RIVAL.add("with_sent", 2 * COMPARISON_SIZE, "If it kept those: with 0 or 1 more wild")

PICK = Block()
"""A card that may be picked."""
PICK.add("result", HOLDING.size, "The hand that passing it leaves, or the board that it makes")
CARD_RANK = PICK.add("rank", NUM_RANKS, "One-hot")
IS_WILD = PICK.add("is_wild", 1, "A native wild")
OF_A_KIND = PICK.add("of_a_kind", 1, "Other cards of its rank in the hand")
OF_A_SUIT = PICK.add("of_a_suit", 1, "Other natural cards of its suit")
PAIRS_PICKED = PICK.add("pairs_picked", 1, "Cards of its rank that are picked")
DEAD = PICK.add("dead", 1, "Cards of its rank known to be elsewhere")
NEEDED = PICK.add("needed", 3, "Without it the hand has a worse high; a worse low; a wild fewer")
PARTNERS = PICK.add("partners", 1, "Unseen cards that would make a composite with what is kept")

CONTEXT = Block()
HAND = CONTEXT.add("hand", HOLDING.size, "The observer's cards, less those that it is passing")
SHOWN = CONTEXT.add("shown", HOLDING.size, "Its board, or its picks so far")
OWN_WAGERS = CONTEXT.add("wagers", WAGERS.size, "How it has bet")
OUTLINE_SIZE = 5
"""A board's category, first rank, wilds and cards toward a low, and whether all of them are."""
TO_SHOW = CONTEXT.add(
    "to_show", 2 * OUTLINE_SIZE, "Its board after the next reveal; after the last"
)
RECEIVED = CONTEXT.add(
    "received", NUM_RANKS, "While picking: cards of each rank that it was passed"
)
DEAD_RANKS = CONTEXT.add("dead_ranks", NUM_RANKS, "Cards of each rank known to be elsewhere")
OUTS = CONTEXT.add("outs", 4, "Unseen cards that are wild; of its suit; new and low; pair it")
ROUND = CONTEXT.add("round", MAX_ROUNDS, "One-hot: the betting round, the pass, or the reveal")
PICKS_LEFT = CONTEXT.add("picks_left", 3, "In a pass, one-hot")
DECLARING = CONTEXT.add("declaring", 1, "1 in a declaration")
POSITION = CONTEXT.add("position", MAX_SEATS, "Seats after the first to bet, one-hot")
RIVALS = CONTEXT.add("rivals", MAX_SEATS - 1, "How many are live, one-hot")
BEHIND = CONTEXT.add("behind", 1, "How many of them are still to act")
SEATS = CONTEXT.add("seats", 1, "How many more seats the table could have")
PRICES = CONTEXT.add("prices", 5, "The pot; a call; a raise; its bet so far; the pot odds")
MAY = CONTEXT.add("may", 2, "Fold; raise")
STAGE = CONTEXT.add("stage", 1, "One of `STAGES`, which chooses the weights")

CONTEXT_SIZE, RIVAL_SIZE, PICK_SIZE = map(_padded, (CONTEXT, RIVAL, PICK))
ROW_SIZE = max(RIVAL_SIZE, PICK_SIZE)
SEATWISE = Sizes(CONTEXT_SIZE, RIVAL_SIZE, PICK_SIZE)

# Only the rule-wise network has the fields from here on.
TABLE_SIZE = CONTEXT.add("table_size", MAX_SEATS - 1, "One-hot, from two seats")
ROUNDS_LEFT = CONTEXT.add("rounds_left", MAX_ROUNDS, "In a bet: rounds after this one, one-hot")
NEVER_SHOWN = CONTEXT.add("never_shown", 4, "Where cards are revealed: 2, 3, 4 or more stay down")
HOUSE_RULES = CONTEXT.add("house_rules", 3, "A Piggy survives ties; check-raising; no composites")
KNOWS = RIVAL.add("knows", NUM_RANKS, "The observer's hidden cards that came from it, by rank")
KNOWS_WILDS = RIVAL.add("knows_wilds", 1, "How many of those are native wilds")
PLACE = RIVAL.add("place", 1, "Seats after the first to bet")
PAID = RIVAL.add("paid", 1, "What it has put in this round")
WAS_RECEIVED = PICK.add("was_received", 1, "A rival passed this card, and so knows of it")

RULEWISE = Sizes(*map(_padded, (CONTEXT, RIVAL, PICK)))
RULEWISE_CONTEXT_SIZE, RULEWISE_ROW_SIZE = RULEWISE.context, RULEWISE.row
