import pytest

import sevens_env


@pytest.fixture(params=sevens_env.GAMES)
def game(request):
    return request.param
