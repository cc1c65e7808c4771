"""Simulated twins of the paper's two data sets: M5 agents drawn from its Table 5."""

import numpy as np
import pandas as pd

from twostep.equations.model import Model
from twostep.fitting.likelihood import Array
from twostep.tasks.daw.models import twin_format, walks
from twostep.tasks.daw.models.encoding import SCHEDULE
from twostep.tasks.daw.report import PUBLISHED
from twostep.tasks.likelihoods import bind

_MISSED, _HASTY = 0.01, 0.005  # shares of trials, and of data1's responses


def agents(twin: str, model: Model, count: int, rng: np.random.Generator) -> Array:
    """Parameters of M5, a row per agent, from the paper's group means and SDs."""
    table = pd.read_csv(PUBLISHED, dtype={"table": str})
    table = table[(table["table"] == "5") & (table["dataset"] == twin)]
    group = table.pivot_table("value", "quantity", "statistic").loc[model.names]
    return rng.normal(group["group_mean"], group["group_sd"], (count, len(group)))


def simulate_twin(model: Model, twin: str, subjects: int, trials: int, seed: int) -> pd.DataFrame:
    """The raw table that twin_format describes."""
    rng = np.random.default_rng(seed)
    points, rows = twin_format.POINTS[twin], subjects * trials
    if twin == "data1":
        payouts = np.concatenate([walks.magnitudes(trials, rng) for _ in range(subjects)])
        schedule = (payouts * points).round() / points
    else:
        schedule = np.tile(walks.probabilities(trials, rng).round(4), (subjects, 1))
    names = [f"sim{number:0{len(str(subjects))}}" for number in range(1, subjects + 1)]
    table = pd.DataFrame(schedule, columns=SCHEDULE).assign(
        subject=np.repeat(names, trials), trial=np.tile(np.arange(1, trials + 1), subjects)
    )
    times = rng.lognormal(np.log(550), 0.3, (rows, 2)).clip(min=160).round()
    hasty = rng.random((rows, 2)) < (_HASTY if twin == "data1" else 0)
    times[hasty] = rng.integers(60, 150, hasty.sum())
    missed = rng.random(rows) < _MISSED

    # Agents learn nothing from a trial that the analysis will drop.
    dataset = {
        "transition_probability": twin_format.TRANSITION_PROBABILITY,
        "reward_kind": "magnitude" if twin == "data1" else "binary",
    }
    blank = table.assign(session="1", choice1=1, state=1, choice2=1, reward=0.0)
    dropped = hasty.any(axis=1) & ~missed
    played = []
    for chosen, theta in (
        (~dropped & ~missed, agents(twin, model, subjects, rng)),
        (dropped, np.zeros((subjects, len(model.free)))),  # a hasty response is a random one
    ):
        if chosen.any():
            likelihood = bind(model, blank[chosen], dataset)
            present = theta[np.isin(names, likelihood.subjects)]
            outcome = likelihood.simulate_trials(present, int(rng.integers(2**31)))
            played.append(outcome.set_axis(blank.index[chosen]))
    responses = pd.concat(played)[["choice1", "state", "choice2", "reward"]]
    responses["reward"] = (responses["reward"] * points).round()
    responses[["rt1", "rt2"]] = times[responses.index]
    table[SCHEDULE] = (table[SCHEDULE] * points).round(4)
    return table.join(responses.astype("Int64"))[twin_format.COLUMNS]
