import pytest

from sevens_agents.advice import advisor, beliefs


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr(advisor, "_DECISIONS", 3000)
    monkeypatch.setattr(beliefs, "_HANDS_WATCHED", 200)
    monkeypatch.setattr(beliefs, "_UPDATES", 4000)
    monkeypatch.setattr(beliefs, "_SWAPS_SAMPLED", 200)
    yield
    advisor._kept_advisor.cache_clear()
