"""Reinforcement-learning environments for the poker game 7s, 8s, and 9s and its stud relatives."""

from sevens_env.actions import NUM_ACTIONS, Action, action_name
from sevens_env.cards import card_name, parse_card, parse_cards
from sevens_env.engine.action_log import PublicAction
from sevens_env.engine.state import Phase
from sevens_env.envs.aec import SevensEnv
from sevens_env.envs.batch import BatchEnv
from sevens_env.envs.parallel import SevensParallelEnv
from sevens_env.envs.registration import register_games as _register_games
from sevens_env.envs.sampling import sample_worlds
from sevens_env.envs.text import SevensTextEnv
from sevens_env.errors import IllegalActionError, SevensError
from sevens_env.observation.features import features
from sevens_env.observation.layout import ObservationLayout
from sevens_env.rules.games import GAMES, game_rules
from sevens_env.rules.options import MATCH_OPTIONS, Rules
from sevens_env.rules.variant_files import read_rules
from sevens_env.runtime.states import TableStates
from sevens_env.runtime.table_batch import Step
from sevens_env.views.best_hands import BestHands, Hand, evaluate
from sevens_env.views.pots import PotSide, PotView
from sevens_env.views.table_view import Bet, SeatView, TableView
from sevens_env.words.questions import AnswerCounts, Question

env = SevensEnv
parallel_env = SevensParallelEnv
text_env = SevensTextEnv
_register_games()

__all__ = [
    "GAMES",
    "MATCH_OPTIONS",
    "NUM_ACTIONS",
    "Action",
    "AnswerCounts",
    "BatchEnv",
    "BestHands",
    "Bet",
    "Hand",
    "IllegalActionError",
    "ObservationLayout",
    "Phase",
    "PotSide",
    "PotView",
    "PublicAction",
    "Question",
    "Rules",
    "SeatView",
    "SevensError",
    "Step",
    "TableStates",
    "TableView",
    "action_name",
    "card_name",
    "env",
    "evaluate",
    "features",
    "game_rules",
    "parallel_env",
    "parse_card",
    "parse_cards",
    "read_rules",
    "sample_worlds",
    "text_env",
]
