"""Python threads that share an environment take turns."""

import threading
import warnings

import numpy as np
import pytest

import sevens_env
from sevens_env import Action
from tests.env.play import frozen

pytestmark = pytest.mark.filterwarnings("ignore:.*A passive action is played")


def assert_waits_for(step, call):
    """`call` does not run while another thread is inside `step`, which plays an illegal action."""
    inside, go = threading.Event(), threading.Event()
    stepper, caller = (threading.Thread(target=job, daemon=True) for job in (step, call))
    with warnings.catch_warnings(action="always"):
        warnings.showwarning = lambda *_: (inside.set(), go.wait())  # Holds the step half way.
        stepper.start()
        assert inside.wait(300)
        caller.start()
        caller.join(0.05)
        waited = caller.is_alive()
        go.set()
        for thread in (stepper, caller):
            thread.join(300)
    assert waited
    assert not caller.is_alive()


@pytest.mark.parametrize("name", ["step", "reset", "restore", "save", "hidden_state", "view"])
def test_a_batch_finishes_its_step_first(name):
    batch = sevens_env.BatchEnv("stud", 1, on_illegal="substitute")
    batch.reset()
    args = {"step": [[Action.CALL]], "restore": [batch.save()], "view": [0]}.get(name, [])
    assert_waits_for(lambda: batch.step([Action.LOW]), lambda: getattr(batch, name)(*args))


@pytest.mark.parametrize("name", ["step", "reset", "state", "view"])
@pytest.mark.parametrize("make", [sevens_env.env, sevens_env.parallel_env])
def test_a_table_finishes_its_step_first(make, name):
    env = make("stud", on_illegal="substitute")
    env.reset()
    legal, illegal = (
        action if make is sevens_env.env else dict.fromkeys(env.agents, action)
        for action in (Action.CALL, Action.LOW)
    )
    args = [legal] if name == "step" else []
    assert_waits_for(lambda: env.step(illegal), lambda: getattr(env, name)(*args))


@pytest.mark.parametrize("threads", [1, 2])
def test_two_threads_that_step_a_batch_get_as_far_as_one(threads):
    shared, alone = (
        sevens_env.BatchEnv("passing", 300, seed=1, threads=threads, on_illegal="substitute")
        for _ in range(2)
    )

    def play(batch, num_steps):
        for _ in range(num_steps):
            batch.step(np.full(300, Action.CALL))

    shared.reset()
    alone.reset()
    pair = [threading.Thread(target=play, args=(shared, 100), daemon=True) for _ in range(2)]
    for thread in pair:
        thread.start()
    play(alone, 200)
    for thread in pair:
        thread.join(300)
    assert frozen(shared.save().records) == frozen(alone.save().records)
