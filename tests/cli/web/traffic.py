"""Checks that what the server sent during a hand is only what seat 0 could know."""

import json
import re

from sevens_env.histories.replayer import Replayer

CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")
DECLARATIONS = {"high", "low", "both ways", "Piggy bust"}


def views_at_decisions(hand):
    """Seat 0's view before each of its decisions, where a pass or an ordering is one."""
    replayer, views = Replayer(hand), []
    for seat, action in hand.actions:
        if seat == 0 and not (view := replayer.view(0)).seats[0].picked:
            views.append(view)
        replayer.play(seat, action)
    return views


def leaks(hand, replies):
    """What the seat could not know. `replies` has a list of replies for each of its decisions."""
    found = []
    for view, at_decision in zip(views_at_decisions(hand), replies, strict=True):
        own = view.seats[0]
        known = {view.shared, *(card for seat in view.seats for card in seat.cards)}
        known |= {card for cards in (*own.sent, *own.received) for card in cards}
        text = json.dumps(at_decision).replace(view.rules.title, "")
        found += sorted(set(CARD.findall(text)) - known)
        declared = [seat.declared for seat in view.seats]
        if len(re.findall(r"\bdeclares\b", text)) > 2 * sum(
            map(bool, declared)
        ):  # In the frames and the log.
            found.append("a declaration in words")
        for scene in scenes_in(at_decision):
            for index, (seat, seen) in enumerate(zip(scene["seats"], view.seats, strict=True)):
                if seat["status"] in DECLARATIONS and not seen.declared:
                    found.append(f"the declaration of seat {index}")
                if index:  # Even a card that the seat sent must not be shown where it lies.
                    found += [c["card"] for c in seat["cards"] if c and c["card"] not in seen.cards]
    return found


def scenes_in(replies):
    parts = [part for reply in replies for part in (reply.get("table"), *reply.get("frames", ()))]
    return [part["scene"] for part in parts if part]


def as_text(parts):
    return "".join(p if isinstance(p, str) else p.get("name") or p["card"] for p in parts)
