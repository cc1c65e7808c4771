"""The task itself: schedules, play by any policy, and simulated subjects in the authors' format."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from twostep.equations.model import Model
from twostep.tasks.arbitration import encoding, task
from twostep.tasks.arbitration.matfile import write_sessions
from twostep.tasks.arbitration.reader import join_sessions
from twostep.tasks.likelihoods import bind

# Takes the trials and the state that each is in; gives each trial's action.
type Policy = Callable[[pd.DataFrame, task.Codes], task.Codes]

TRAINING_TRIALS = 40
GROUP_SD = 0.5  # of the simulated subjects around the authors' starting values, in probits


def _schedule(blocks: task.Codes, conditions: task.Codes, values: task.Codes) -> pd.DataFrame:
    trials = pd.DataFrame({"block": blocks, "condition": conditions})
    trials[task.VALUES] = values
    trials["trial"] = trials.index + 1
    return trials.join(task.CONDITIONS, on="condition")


def training_schedule() -> pd.DataFrame:
    ones = np.ones(TRAINING_TRIALS, dtype=np.int64)
    return _schedule(ones, 2 * ones, np.full((TRAINING_TRIALS, 3), 5))


def session_schedule(rng: np.random.Generator) -> pd.DataFrame:
    """A block of 14 to 16 trials for each condition, with token values that hardly correlate."""
    lengths = rng.integers(14, 17, size=4)
    while True:
        values = rng.integers(11, size=(lengths.sum(), 3))
        if np.abs(np.corrcoef(values.T) - np.eye(3)).max() <= 0.05:
            blocks = np.repeat(np.arange(4), lengths)
            return _schedule(blocks + 1, rng.permutation(4)[blocks] + 1, values)


def random_policy(rng: np.random.Generator) -> Policy:
    return lambda trials, state: 1 + rng.integers(np.where(state == 1, 2, 2 * trials["complexity"]))


def play(schedule: pd.DataFrame, policy: Policy, rng: np.random.Generator) -> pd.DataFrame:
    """The schedule played by an agent that does not learn."""
    trials, state = schedule.assign(timeout1=0, timeout2=0), np.ones(len(schedule), dtype=np.int64)
    for choice, arrival in (("choice1", "state"), ("choice2", "final_state")):
        trials[choice] = policy(schedule, state)
        usual = rng.random(len(trials)) < schedule["transition_probability"]
        likely, unlikely = task.successors(state, trials[choice]).T
        trials[arrival] = state = np.where(usual, likely, unlikely)
    paid = rng.random(len(trials)) < task.PAYOUT_PROBABILITY
    return trials.assign(reward=paid * task.token_value(trials, state))


def _timed(session: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Response times and onsets, which bear no relation to the choices."""
    seconds = rng.uniform(0.4, 2, size=(len(session), 2))
    shown_before = np.column_stack([np.full(len(session), 2), seconds])
    onsets = np.cumsum(shown_before + rng.uniform(1, 4, size=shown_before.shape)).reshape(-1, 3)
    times = np.column_stack([1000 * seconds, onsets])
    return session.assign(**dict(zip(encoding.TIMES, times.T, strict=True)))


def write_subjects(folder: Path, model: Model, subjects: int, sessions: int, seed: int) -> None:
    """Agents of the arbitration model, after training trials of random choice."""
    rng = np.random.default_rng(seed)
    planned = []
    for number in range(1, subjects + 1):
        schedules = [training_schedule(), *(session_schedule(rng) for _ in range(sessions))]
        played = [play(schedule, random_policy(rng), rng) for schedule in schedules]
        planned.append(join_sessions(f"sbj{number:02}", played[:1], played[1:]))
    theta = rng.normal(encoding.starting_point(model), GROUP_SD, (subjects, len(model.free)))
    likelihood = bind(model, pd.concat(planned), {"timeouts": "choices"})
    trials = likelihood.simulate_trials(theta, int(rng.integers(2**31)))
    folder.mkdir(parents=True, exist_ok=True)
    for (subject, training), rows in trials.groupby(["subject", "training"]):
        timed = [_timed(session, rng) for _, session in rows.groupby("session", sort=False)]
        write_sessions(timed, folder / f"{subject}_{'pre' if training else 'fmri'}_info.mat")
