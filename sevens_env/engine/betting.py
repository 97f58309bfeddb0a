"""A limit betting round, with forced wagers and all-ins."""

from sevens_env.actions import CALL, FOLD, RAISE
from sevens_env.compiled.bitsets import count, has, lowest, without_lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.action_log import log_action
from sevens_env.engine.openers import best_board, lowest_door
from sevens_env.engine.state import ALL_WAGERS, NOBODY, Phase, first_from
from sevens_env.hands.values import PAIR, category_of
from sevens_env.rules.structure import BetSize, Opening


@compiled
def stake(table: Record, index: int, chips: int) -> int:
    """Move chips from a stack to the pot, as far as the stack goes. Returns how many moved."""
    seat = table["seats"][index]
    chips = min(chips, int(seat["stack"]))
    seat["stack"] -= chips
    seat["staked"] += chips
    table["pot"] += chips
    if seat["stack"] == 0:
        table["with_chips"] &= ~(1 << index)
    return chips


@compiled
def start_betting(table: Record, rules: Record) -> None:
    """Start a round and choose its opener. Nobody acts unless two seats have chips."""
    table["phase"] = Phase.BETTING
    table["level"] = table["full_level"] = table["num_wagers"] = 0
    table["acted"] = table["checked"] = 0
    table["last_raiser"] = NOBODY
    table["bet_size"] = _bet_size(table, rules)
    table["must_open"] = False
    table["to_act"] = table["with_chips"] if count(table["with_chips"]) > 1 else 0
    if not table["to_act"]:
        return
    if rules["opening"] == Opening.ROTATING:
        opener = (table["dealer"] + 1 + table["round"]) % rules["num_players"]
    elif table["round"] > 0:
        opener = best_board(table, rules)
    else:
        brings_in = rules["opening"] == Opening.BRING_IN
        opener = lowest_door(table, rules, table["live"] if brings_in else table["with_chips"])
        table["level"] = rules["bring_in"] if brings_in else table["bet_size"]
        table["must_open"] = True
    table["actor"] = first_from(table["to_act"], opener)


@compiled
def _bet_size(table: Record, rules: Record) -> int:
    size = rules["bet_sizes"][table["round"]]
    is_big = size == BetSize.BIG
    if size == BetSize.BIG_IF_PAIRED:
        for index in range(rules["num_players"]):
            is_paired = category_of(table["seats"][index]["board"]["high"]) >= PAIR
            is_big |= is_paired and has(table["live"], index)
    return int(rules["big_bet"] if is_big else rules["small_bet"])


@compiled
def owed(table: Record, index: int) -> int:
    """The chips between a seat's bet and the current level, whether or not it has them."""
    return int(table["level"] - table["seats"][index]["bets"][table["round"]])


@compiled
def raise_target(table: Record, rules: Record) -> int:
    """The level that a raise goes to, if the stack allows."""
    return int(min(table["full_level"] + table["bet_size"], rules["bet_cap"]))


@compiled
def legal_bets(table: Record, rules: Record, index: int) -> int:
    """The set of betting actions that are open to the actor."""
    if table["must_open"] and rules["opening"] == Opening.FOLD_OR_WAGER:
        return 1 << FOLD | 1 << CALL
    may_fold = owed(table, index) > 0 and not table["must_open"]
    return may_fold << FOLD | 1 << CALL | _may_raise(table, rules, index) << RAISE


@compiled
def _may_raise(table: Record, rules: Record, index: int) -> bool:
    if (
        table["seats"][index]["stack"] <= owed(table, index)
        or table["num_wagers"] >= rules["max_wagers"]
        or table["level"] >= rules["bet_cap"]
        or has(table["acted"], index)
        or (has(table["checked"], index) and not rules["check_raise"])
    ):
        return False
    rivals = table["with_chips"] & ~(1 << index)
    while rivals:
        if table["seats"][lowest(rivals)]["stack"] > owed(table, lowest(rivals)):
            return True
        rivals = without_lowest(rivals)
    return False


@compiled
def bet(table: Record, rules: Record, index: int, action: int) -> None:
    """Play a legal fold, call or raise, and pass the turn."""
    log_action(table, index, action)
    opens_or_folds = table["must_open"] and rules["opening"] == Opening.FOLD_OR_WAGER
    table["must_open"] = opens_or_folds and action == FOLD
    if action == FOLD:
        table["live"] &= ~(1 << index)
        table["with_chips"] &= ~(1 << index)
    elif action == RAISE:
        _raise(table, rules, index)
    else:
        table["checked"] |= (table["level"] == 0) << index
        table["seats"][index]["bets"][table["round"]] += stake(table, index, owed(table, index))
        if opens_or_folds:
            table["last_raiser"] = index
            _count_full_wager(table, index)
    table["acted"] |= 1 << index
    table["to_act"] &= ~(1 << index)

    if _is_uncontested(table):
        table["to_act"] = 0
    elif table["must_open"]:
        table["actor"] = lowest_door(table, rules, table["to_act"])
    elif table["to_act"]:
        table["actor"] = first_from(table["to_act"], index + 1)


@compiled
def _raise(table: Record, rules: Record, index: int) -> None:
    bets, target = table["seats"][index]["bets"], raise_target(table, rules)
    bets[table["round"]] += stake(table, index, target - bets[table["round"]])
    table["level"] = bets[table["round"]]
    table["to_act"] = table["with_chips"]
    table["last_raiser"] = index
    # The half-bet rule: an all-in for under half a raise does not reopen the betting.
    if 2 * (table["level"] - table["full_level"]) >= target - table["full_level"]:
        _count_full_wager(table, index)


@compiled
def _count_full_wager(table: Record, index: int) -> None:
    table["seats"][index]["wagers"][table["round"]] |= ALL_WAGERS >> table["num_wagers"] + 1
    table["num_wagers"] += 1
    table["full_level"] = table["level"]
    table["acted"] = 0


@compiled
def _is_uncontested(table: Record) -> bool:
    """Whether nobody is left to bet against, and nothing is left to call."""
    if count(table["live"]) == 1:
        return True
    if count(table["with_chips"]) != 1:
        return False
    return bool(table["must_open"]) or owed(table, lowest(table["with_chips"])) == 0
