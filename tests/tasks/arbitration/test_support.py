"""Fixtures of the arbitration tests, and a test of the data that they make."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support import ROOT
from twostep.fitting.build import build
from twostep.tasks.arbitration import simulator, source
from twostep.tasks.arbitration.reader import join_sessions, read_dataset

CHOICES = {"timeouts": "choices"}


@pytest.fixture(scope="session")
def program():
    return build(ROOT / "stan", "arbitration", Path(os.environ["TWOSTEP_CACHE"]))


@pytest.fixture(scope="session")
def real(public_data):
    if not (public_data / "kim2019").is_dir():
        pytest.skip("needs the folder kim2019 in TWOSTEP_DATA")
    return read(public_data / "kim2019")


def read(folder, **settings):
    entry, places = {"path": str(folder), **CHOICES, **settings}, source.places_of(folder)
    return read_dataset("test", entry, source.session_files(entry, places), places)


def sessions(rng, count, policy=None):
    """A training session and `count` main ones, by default of random choices."""
    schedules = [simulator.training_schedule()]
    schedules += [simulator.session_schedule(rng) for _ in range(count)]
    return [simulator.play(each, policy or simulator.random_policy(rng), rng) for each in schedules]


def simulated(seed, subjects=1, count=1, policy=None):
    rng = np.random.default_rng(seed)
    played = {f"sbj{n + 1:02}": sessions(rng, count, policy) for n in range(subjects)}
    return pd.concat(
        [join_sessions(name, each[:1], each[1:]) for name, each in played.items()],
        ignore_index=True,
    )


def test_schedules_follow_the_design():
    training, *main = sessions(np.random.default_rng(1), 8)
    assert len(training) == 40 and set(training["condition"]) == {2}
    assert (training[["value1", "value2", "value3"]] == 5).all(axis=None)
    for session in main:
        blocks = session.groupby("block")["condition"]
        assert sorted(blocks.first()) == [1, 2, 3, 4] and (blocks.nunique() == 1).all()
        assert blocks.size().between(14, 16).all()
        r = session[["value1", "value2", "value3"]].corr().to_numpy()
        assert np.abs(r[np.triu_indices(3, 1)]).max() <= 0.05
    assert len({tuple(session["condition"].unique()) for session in main}) > 1
    assert set(pd.concat(main)["value2"]) == set(range(11))
