"""Playing a PHH hand's deals, bets and shows through the engine."""

from dataclasses import replace

from sevens_env.actions import CALL, FOLD, RAISE
from sevens_env.cards import NO_CARD
from sevens_env.engine.state import NOBODY
from sevens_env.errors import SevensError
from sevens_env.histories.phh.actions import UP_CARDS, Event
from sevens_env.histories.phh.fields import in_chips
from sevens_env.histories.replayer import Replayer
from sevens_env.views.hand_record import UNKNOWN, HandRecord, cards_dealt

_BETS = {"f": FOLD, "pb": CALL, "cc": CALL, "cbr": RAISE}


class EventPlayer:
    """Plays a file's events through the engine, checking its deals, amounts and shows.

    With `calls_short_post`, the others owe only what was posted of the bring-in, as in PokerKit.
    """

    def __init__(self, replayer: Replayer, calls_short_post: bool) -> None:
        self._calls_short_post = calls_short_post
        self._replayer, self._record = replayer, replayer.record
        self._dealt = [0] * replayer.rules.num_players
        self._has_board = False
        self._mucked: list[int] = []
        self._concealed: list[int] = []
        self._shows: dict[int, bool] = {}
        """By seat: whether its latest show was of every card."""

    def play(self, event: Event) -> None:
        if event.verb == "dh":
            self._deal(event)
        elif event.verb == "db":
            if self._record["shared"] == NO_CARD:
                raise SevensError("a board card is dealt only when the deck runs short")
            self._has_board = True
        elif event.verb in _BETS:
            self._bet(event)
        else:
            self._show_or_muck(event)

    def _deal(self, event: Event) -> None:
        self._dealt[event.seat] += len(event.cards)
        due = cards_dealt(self._record, self._replayer.rules)[event.seat]
        if self._dealt[event.seat] > due:
            name = self._replayer.names[event.seat]
            if event.seat not in self._replayer.live:
                raise SevensError(f"{name} has folded")
            raise SevensError(f"{name} should have {due} cards now, not {self._dealt[event.seat]}")

    def _bet(self, event: Event) -> None:
        replayer, name = self._replayer, self._replayer.names[event.seat]
        if not replayer.table.hand_is_over:
            replayer.require_cards(self._dealt, self._has_board)
        replayer.check_turn(event.seat)
        owes_bring_in = self._record["must_open"]
        if owes_bring_in and event.verb in ("f", "cc"):
            raise SevensError(f"{name} must post the bring-in (pb) or complete (cbr)")
        if event.verb == "pb" and not owes_bring_in:
            raise SevensError("no bring-in is due")
        amount = in_chips(event.amount, replayer.hand.decimals)
        action, stack = _BETS[event.verb], int(self._record["seats"][event.seat]["stack"])
        if self._record["last_raiser"] == NOBODY and amount == stack <= self._record["level"]:
            action = CALL  # PokerKit writes an all-in for the bring-in or less as a completion.
        if action == RAISE:
            replayer.play(event.seat, action, amount)
        else:
            replayer.play(event.seat, action, stack if self._calls_short_post else None)

    def _show_or_muck(self, event: Event) -> None:
        replayer, seat = self._replayer, event.seat
        if seat not in replayer.live or seat in self._mucked:
            raise SevensError(f"{replayer.names[seat]} has already given up the hand")
        if not replayer.table.hand_is_over:
            raise SevensError("hands are shown or mucked only when the betting is over")
        if len(replayer.live) == 1:
            return
        if seat in self._concealed:
            self._concealed.remove(seat)
        public = {UNKNOWN, *replayer.hand.cards[seat][UP_CARDS]}
        has_all_cards = self._dealt[seat] == self._record["num_cards"]
        if event.verb == "muck":
            self._mucked.append(seat)
        elif event.cards and set(event.cards) <= public and has_all_cards:
            self._concealed.append(seat)  # To show no down card is to give up.
        else:
            held = replayer.hand.cards[seat][: self._dealt[seat]]
            self._shows[seat] = not event.cards or set(held) <= set(event.cards)

    def finished(self) -> HandRecord:
        replayer = self._replayer
        replayer.require_over()
        cards = list(replayer.hand.cards)
        for seat in self._mucked:  # A hand that mucks while all-in is dealt no more.
            cards[seat] += (UNKNOWN,) * (int(self._record["num_cards"]) - len(cards[seat]))
        replayer.require_cards(list(map(len, cards)), self._has_board)
        mucked = self._unshown()
        return replace(
            replayer.hand,
            cards=tuple(cards),
            actions=tuple(replayer.table.history),
            raises=tuple(replayer.raises),
            mucked=mucked,
            payoffs=replayer.finish(mucked),
        )

    def _unshown(self) -> tuple[int, ...]:
        """The seats whose down cards stay hidden. If that is all of them, the last one wins."""
        replayer, given_up = self._replayer, (*self._mucked, *self._concealed)
        left = [seat for seat in replayer.live if seat not in given_up]
        if not left and len(self._concealed) > 1:
            raise SevensError("no hand is shown, so nobody can tell who wins: give the cards")
        if given_up and len(left) == 1:
            is_secret = not self._shows.get(left[0]) and UNKNOWN not in replayer.hand.cards[left[0]]
            return (*given_up, *left) if is_secret else given_up
        for seat in left:
            if not self._shows.get(seat, True):
                raise SevensError(f"{replayer.names[seat]} must show every card, or muck the hand")
        return given_up
