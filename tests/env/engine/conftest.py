import pytest

from tests.env.engine.drivers import EngineDriver, RefereeDriver


@pytest.fixture(params=[EngineDriver, RefereeDriver], ids=["engine", "referee"])
def deal(request):
    """Start a hand from each seat's cards, the last seat dealing.

    Every worked case runs on the referee too, which is what earns it the right to judge the engine.
    """

    def start(game, hands, stacks=None, shared=None, **options):
        options["num_players"] = len(hands)
        return request.param.start(game, hands, stacks, shared, options)

    return start
