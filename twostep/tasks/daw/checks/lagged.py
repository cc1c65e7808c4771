"""Whether a model reproduces the influence of earlier trials on a choice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from tqdm import tqdm

from twostep.analysis.verdicts import listed
from twostep.fitting.likelihood import Likelihood
from twostep.tasks.daw.checks.predictions import KINDS, beside, missed, predict
from twostep.tasks.daw.stay.lagged import design, labels, logistic
from twostep.tasks.daw.stay.pairs import History, Sequence, reward_threshold

# The regression pools subjects, so whole simulations are kept, at three bytes a trial.
PASS_SIZE = 100_000_000


def _simulations(
    likelihood: Likelihood, theta: np.ndarray, seed: int
) -> Iterator[tuple[np.ndarray, History]]:
    """For each draw: the choices drawn one step ahead, and a free-running history."""
    size = max(1, PASS_SIZE // len(likelihood.trials))
    for start in range(0, len(theta), size):
        kept = [
            np.array([block.predicted["one_step"].choice, *block.predicted["free_running"].history])
            for block in predict(likelihood, theta[start : start + size], seed + start)
        ]
        for draw in range(kept[0].shape[1]):
            drawn, choice, cell = np.hstack([block[:, draw] for block in kept])
            yield drawn, History(choice, cell)


def check_lagged(likelihood: Likelihood, theta: np.ndarray, seed: int, lags: int) -> pd.DataFrame:
    trials = likelihood.trials
    sequence = Sequence.of(trials, reward_threshold(trials, likelihood.dataset["reward_kind"]))
    history, rows = sequence.observed(trials), sequence.rows(lags)
    real = design(history, rows, lags)

    def weights(x: np.ndarray, choice: np.ndarray) -> np.ndarray:
        return logistic(x, choice[rows] == 2)[1:]

    simulations = tqdm(_simulations(likelihood, theta, seed), "lags", len(theta), delay=5)
    simulated = np.array(
        [
            [weights(real, drawn), weights(design(own, rows, lags), own.choice)]
            for drawn, own in simulations
        ]
    )
    observed = weights(real, history.choice)
    tables = [labels(lags).join(beside(observed, each)) for each in simulated.swapaxes(0, 1)]
    return pd.concat(tables, keys=list(KINDS), names=["kind"]).reset_index("kind")


def findings(check: pd.DataFrame) -> list[str]:
    found = []
    for kind, opening in KINDS.items():
        rows = check[check["kind"] == kind]
        outside = missed(rows)
        if rows[["observed", "mean"]].isna().any(axis=None):
            found.append(f"{opening}, the data are too few to check the lagged weights.")
        elif outside.empty:
            found.append(f"{opening}, the model reproduces all {len(rows)} lagged weights.")
        else:
            places = [
                f"{str(term).replace(':', ' × ')} (lag {', '.join(map(str, own['lag']))})"
                for term, own in outside.groupby("term", sort=False)
            ]
            found.append(
                f"{opening}, the model's 95% intervals miss {len(outside)} of the {len(rows)} "
                f"lagged weights: {listed(places)}."
            )
    return [*found, "Even the true model may miss about one weight in twenty."]
