"""A made-up laboratory's files, for the tests of the readers."""

import numpy as np
import pandas as pd

from twostep.study.load import load_study
from twostep.tasks.daw.data.reader import read_dataset
from twostep.tasks.daw.data.settings import places_of

COLUMNS = {
    "subject": "id",
    "trial": "t",
    "choice1": "c1",
    "state": "s",
    "choice2": "c2",
    "reward": "r",
}
MINIMAL = {
    "format": "table",
    "path": "trials.csv",
    "columns": COLUMNS,
    "transition_probability": 0.7,
    "reward_range": [0, 1],
}


def lab_trials(subjects=6, trials=60, seed=0, common=0.7):
    """Random choices in the workflow's own coding. `subjects` is a number or the ids."""
    ids = [f"s{i}" for i in range(subjects)] if isinstance(subjects, int) else subjects
    random, rows = np.random.default_rng(seed), len(ids) * trials
    choice = random.integers(1, 3, rows)
    return pd.DataFrame(
        {
            "id": np.repeat(np.array(ids, dtype=object), trials),
            "t": np.tile(np.arange(1, trials + 1), len(ids)),
            "c1": choice,
            "s": np.where(random.random(rows) < common, choice, 3 - choice),
            "c2": random.integers(1, 3, rows),
            "r": random.integers(0, 2, rows),
        }
    )


def read_entry(folder, entry, seed=0):
    """Read an entry as the workflow does: through the schema, with paths beside the study."""
    study = load_study({"study": "lab", "models": [], "datasets": {"cohort": entry}})
    entry = study.reading("cohort")
    return read_dataset("cohort", entry, places_of(entry, folder), seed)


def read_lab(folder, table=None, **changes):
    if table is not None:
        table.to_csv(folder / "trials.csv", index=False)
    return read_entry(folder, MINIMAL | changes)
