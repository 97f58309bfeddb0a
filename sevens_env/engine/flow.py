"""The order of phases in a hand and of hands in a match, and the legal actions in each phase."""

from sevens_env.actions import CALL, HIGH, WAIT
from sevens_env.cards import NO_CARD
from sevens_env.compiled.bitsets import count, has, lowest
from sevens_env.compiled.decorators import Record, compiled
from sevens_env.engine.betting import bet, legal_bets, stake, start_betting
from sevens_env.engine.dealing import assign_cards, deal_round, deal_street, random_below, seed_hand
from sevens_env.engine.declaring import declare, legal_declarations, start_declaring
from sevens_env.engine.picking import exchange_cards, finish_ordering, pick, start_picks
from sevens_env.engine.showdown import settle
from sevens_env.engine.state import NOBODY, Phase, first_from
from sevens_env.hands.card_sets import by_number
from sevens_env.hands.strength import SUMMARY_SIZE
from sevens_env.hands.values import NO_LOW
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_PASSED, MAX_ROUNDS, Declaration


@compiled
def is_simultaneous(table: Record, rules: Record) -> bool:
    """Whether the seats are deciding in private, so that their order does not matter."""
    if table["phase"] == Phase.DECLARING:
        return bool(rules["declaration"] == Declaration.BLIND)
    return bool(table["phase"] < Phase.BETTING)


@compiled
def legal_actions(table: Record, rules: Record, index: int) -> int:
    """The set of actions that are open to a seat."""
    is_its_turn = index == table["actor"] or is_simultaneous(table, rules)
    if not (is_its_turn and has(table["to_act"], index)) or table["phase"] == Phase.OVER:
        return 1 << WAIT
    if table["phase"] == Phase.BETTING:
        return legal_bets(table, rules, index)
    if table["phase"] == Phase.DECLARING:
        return legal_declarations(table, index)
    seat = table["seats"][index]
    return by_number(seat["hand"]["cards"] & ~seat["picked"])


@compiled
def passive_action(legal: int) -> int:
    """What is played in place of an illegal action: check or call, high, or the lowest card."""
    if has(legal, CALL):
        return CALL
    return HIGH if has(legal, HIGH) else lowest(legal)


@compiled
def act(table: Record, rules: Record, index: int, action: int) -> None:
    """Play a legal action other than waiting. `advance` must follow."""
    if table["phase"] == Phase.BETTING:
        bet(table, rules, index, action)
    elif table["phase"] == Phase.DECLARING:
        declare(table, rules, index, action)
    else:
        pick(table, rules, index, action)


@compiled
def advance(table: Record, rules: Record) -> None:
    """Deal, pass cards and pay out, until a seat has a decision to make or the hand is over."""
    while not table["to_act"] and table["phase"] != Phase.OVER:
        phase = table["phase"]
        if phase == Phase.DEALING:
            _deal_hand(table, rules)
        elif phase == Phase.PASSING:
            exchange_cards(table, rules)
            table["round"] += 1
        elif phase == Phase.ORDERING:
            finish_ordering(table, rules)

        is_contested = count(table["live"]) > 1
        if phase < Phase.ORDERING and rules["num_reveals"]:
            start_picks(table, rules)
        elif phase < Phase.BETTING or (is_contested and table["round"] + 1 < rules["num_streets"]):
            table["round"] += phase == Phase.BETTING
            deal_street(table, rules)
            start_betting(table, rules)
        elif (
            phase == Phase.BETTING
            and is_contested
            and rules["declaration"] != Declaration.CARDS_SPEAK
        ):
            start_declaring(table, rules)
        else:
            settle(table, rules)
            table["phase"] = Phase.OVER
            table["to_act"] = ((1 << rules["num_players"]) - 1) * rules["observe_ends"]
            _choose_observer(table)


@compiled
def end_observed(table: Record) -> None:
    """The actor has had its turn to see how the hand ended."""
    table["to_act"] &= ~(1 << table["actor"])
    _choose_observer(table)


@compiled
def _choose_observer(table: Record) -> None:
    seats = table["to_act"]
    table["actor"] = first_from(seats, table["dealer"] + 1) if seats else NOBODY


@compiled
def is_last_hand(table: Record, rules: Record) -> bool:
    """Whether the hand that is over ends the episode."""
    is_last = bool(table["hand_number"] + 1 >= rules["hands"])
    for index in range(rules["num_players"]):
        is_last |= table["seats"][index]["stack"] == 0 and not rules["fresh_stacks"]
    return is_last


@compiled
def prepare_next_hand(table: Record, rules: Record) -> None:
    """After a hand, move on in the match or to a new episode. `advance` must follow."""
    is_last = is_last_hand(table, rules)
    if is_last or rules["fresh_stacks"]:
        for index in range(rules["num_players"]):
            table["seats"][index]["stack"] = rules["stack"]
    if is_last:
        table["hand_number"] = 0
        table["dealer"] = NOBODY
    else:
        table["hand_number"] += 1
        table["dealer"] = (table["dealer"] + 1) % rules["num_players"]
    table["preset"] = 0
    table["phase"] = Phase.DEALING


@compiled
def _deal_hand(table: Record, rules: Record) -> None:
    seed_hand(table)
    dealer = random_below(table, rules["num_players"])
    if table["dealer"] == NOBODY:
        table["dealer"] = dealer
    table["live"] = table["with_chips"] = (1 << rules["num_players"]) - 1
    table["going_high"] = table["going_low"] = table["busted"] = 0
    table["round"] = table["pot"] = table["num_cards"] = 0
    table["num_pots"] = table["log_length"] = 0
    table["shared"] = NO_CARD
    for index in range(rules["num_players"]):
        _clear_seat(table["seats"][index])
        stake(table, index, rules["ante"])
    assign_cards(table, rules)
    for _ in range(rules["hole_cards"]):
        deal_round(table, rules)


@compiled
def _clear_seat(seat: Record) -> None:
    seat["staked"] = seat["won_high"] = seat["won_low"] = seat["picked"] = 0
    board = seat["board"]
    seat["hand"]["cards"] = board["cards"] = board["high"] = 0
    board["low"] = NO_LOW
    for place in range(SUMMARY_SIZE):
        board["summary"][place] = 0
    for round_ in range(MAX_ROUNDS):
        seat["bets"][round_] = seat["wagers"][round_] = 0
    for place in range(CARDS_PER_SEAT):
        seat["cards"][place] = seat["up_cards"][place] = NO_CARD
    for place in range(MAX_PASSED):
        seat["sent"][place] = seat["received"][place] = NO_CARD
