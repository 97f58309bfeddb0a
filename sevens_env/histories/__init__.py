"""Hand histories: records of hands, their files, and replaying them in words.

>>> import sevens_env
>>> env = sevens_env.env("stud", num_players=2)
>>> env.reset(options={"cards": ["Ah Kh 2c", "Qs Qd 9s"], "dealer": 1})
>>> env.step(sevens_env.Action.RAISE)
>>> env.step(sevens_env.Action.FOLD)
>>> (hand,) = env.hand_records()
>>> hand.payoffs
(1, -1)
>>> replay(hand, seat=1)[-1].sentences
('player_1 folds', 'player_0 takes back 5 uncalled', 'player_0 wins 2 uncontested')
"""

from sevens_env.histories.files import read_hands, write_hands
from sevens_env.histories.playback import Frame, narrate_action, narrate_deal, replay
from sevens_env.views.hand_record import HandRecord

__all__ = [
    "Frame",
    "HandRecord",
    "narrate_action",
    "narrate_deal",
    "read_hands",
    "replay",
    "write_hands",
]
