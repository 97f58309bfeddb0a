"""A player that is given nothing but a prompt, rebuilds its seat's view, and plays as `reader`."""

import re

import numpy as np

from sevens_agents import load_policy
from sevens_env import GAMES, Action, PublicAction, SeatView, TableStates, TableView, action_name
from sevens_env.words.prompts import rules_text
from sevens_env.worlds import draw_worlds

BETS = {"fold": Action.FOLD, "check": Action.CALL, "call": Action.CALL, "bring": Action.CALL}
PHASES = {"pass": "passing", "betting": "betting", "ordering": "ordering", "declaring": "declaring"}


class SteadyReader:
    """`reader`, always with the same random number. A prompt holds none to bluff by."""

    def __init__(self, rules):
        self.reader = load_policy("reader", rules)

    def act(self, observation, action_mask, rng):
        return self.reader.act(observation, action_mask, self)

    def random(self, size, dtype):
        return np.full(size, 0.5, dtype)


def seat_of(name):
    return 0 if name == "you" else int(name[1:])


def number(text):
    return int(text.replace(",", ""))


def read_view(prompt, known_rules):
    (rules,) = (each for each in known_rules if prompt.startswith(rules_text(each) + "\n"))
    told = prompt.partition("# The hand so far\n")[2]

    def find(pattern):
        return (found := re.search(pattern, told)) and found[1]

    own, sent, received = find(r"You are dealt (.*)\.").split(), [], []
    for out, back in re.findall(r"You pass (.*) to P\d, and get (.*) from", told):
        sent.append(tuple(out.split()))
        received.append(tuple(back.split()))
        own = [card for card in own if card not in sent[-1]] + back.split()
    if order := re.search(r"You will turn up (.*), and keep (.*) hidden", told):
        own = order[1].split() + order[2].split()

    boards = [[] if rules.reveal_rounds else [None, None] for _ in range(rules.num_players)]
    actions, round_ = [], -1
    for line in told.splitlines():
        round_ += line.startswith("Round ")
        if street := re.fullmatch(r"Round \d, face (up|down): (.*)\.", line):
            for name, card in map(str.split, street[2].split(", ")):
                boards[seat_of(name)].append(card if street[1] == "up" else None)
                own += [card] * (name == "you" and card not in own)
        elif line.startswith("Bets: "):
            for phrase in line[6:].split("; "):
                names, verb = re.match(r"((?:(?:you|P\d),? )+)([a-z]+?)s?\b", phrase).groups()
                is_forced = rules.game == "spit" and (round_, verb) == (0, "bet")
                action = Action.CALL if is_forced else BETS.get(verb, Action.RAISE)
                actions += (
                    PublicAction(round_, seat_of(name), action)
                    for name in names.replace(",", "").split()
                )
        elif said := re.match(r"(you|P\d) declares? (\w+)", line):
            actions.append(PublicAction(None, seat_of(said[1]), Action[said[2].upper()]))

    blank = dict.fromkeys(("staked", "bet", "won_high", "won_low"), 0)
    blank |= {"folded": False, "all_in": False, "busted": False, "declared": None}
    stacks = find(r"before the ante: (.*)\.").split("; ")
    picked = tuple((find(r"already chosen (.*)\.") or "").split())
    seats = []
    for seat, (stack, board) in enumerate(zip(stacks, boards, strict=True)):
        cards = board if seat else own
        private = ((), (), ()) if seat else (picked, tuple(sent), tuple(received))
        seats.append(
            SeatView(
                stack=number(stack.split()[1]),
                cards=tuple(cards),
                face_up=tuple(map(bool, board + [None] * 7))[: len(cards)],
                **dict(zip(("picked", "sent", "received"), private, strict=True)),
                **blank,
            )
        )
    return TableView(
        rules=rules,
        viewer=0,
        hand_number=number(find(r"This is hand (.*)\.") or "1") - 1,
        phase=PHASES[find(r"Now: (\w+)")],
        round=round_,
        dealer=seat_of(find(r"Dealer: (\w+)")),
        actor=0,
        pot=number(find(r"The pot is ([\d,]+), ")),
        level=0,
        shared=find(r"the shared card is (\w+)"),
        seats=tuple(seats),
        actions=tuple(actions),
    )


def read_table(prompt, known_rules):
    """A table that fits the prompt, played up to its decision by the engine."""
    view = read_view(prompt, known_rules)
    return TableStates(view.rules, draw_worlds(view.rules, view, 0, 1, np.random.default_rng(0)))


def reply_as_reader(prompt):
    table, words = read_table(prompt, GAMES.values()), []
    player, count = SteadyReader(table.rules), re.search(r"^Choose (\d)", prompt, re.MULTILINE)
    for _ in range(int(count[1]) if count else 1):
        (action,) = player.act(*table.observe(0), None)
        words.append(action_name(action))
        table = table.after([action], 0)
    return f"I could fold, or keep the As. Hmm.\n\nAnswer: {' '.join(words)}"
