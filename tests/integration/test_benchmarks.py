"""The benchmarks call private code, so their quick parts are tried, and the rest imported."""

import importlib
from typing import get_args

import numpy as np
import pytest

from benchmarks import advice, peers, scaling, simulation
from benchmarks.__main__ import Part


@pytest.mark.parametrize("part", get_args(Part))
def test_each_part_can_be_run_by_name(part):
    assert callable(importlib.import_module(f"benchmarks.{part}").run)


def test_moves_are_timed_to_the_end_of_a_hand(tmp_path):
    assert len(advice.move_times(1, tmp_path)) >= 4  # Three passes and an order.


@pytest.mark.exhaustive
def test_advice_is_set_beside_what_its_choices_won():
    study = advice.Study(0)
    (trial,) = map(study.trial, study.positions("declaring", 1))
    assert trial.predicted[0] == max(trial.predicted)
    assert np.isfinite(trial.won).sum() == len(advice.TRIED)


def test_our_work_and_the_peers_have_rates(monkeypatch):
    monkeypatch.setattr(peers, "SECONDS", 0.01)
    rates = [peers.holdem_rate(), peers.open_spiel_rate(), peers.pokerkit_rate(7)]
    rates += [simulation.archetype_rate("stud8", 70), scaling.stepping(8), scaling.training(1)]
    assert all(0 < rate < np.inf for rate in rates)
