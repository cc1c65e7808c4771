"""The option on the left reaches the trials in the workflow's own coding."""

import numpy as np
import pytest

from tests.lab import COLUMNS, lab_trials, read_lab
from twostep.errors import InputError

TRIALS = lab_trials().assign(shown=np.random.default_rng(1).integers(1, 3, 360))
SIDED = COLUMNS | {"left": "shown"}


@pytest.mark.parametrize("swap", [{"swapped_subjects": ["s1"]}, {"swapped_when": {"id": ["s1"]}}])
def test_it_is_coded_and_swapped_like_the_choice(tmp_path, swap):
    table = TRIALS.copy()
    for column in ("c1", "shown"):
        table[column] = np.where((table[column] == 1) ^ (table.id == "s1"), "red", "blue")
    trials = read_lab(
        tmp_path, table, columns=SIDED, codes={"choice1": ["red", "blue"]}, **swap
    ).trials
    assert trials["left"].tolist() == TRIALS.shown.tolist()
    assert trials["choice1"].tolist() == TRIALS.c1.tolist()


@pytest.mark.parametrize("cell", ["", "3", "-1"])
def test_only_a_missed_trial_may_lack_it(tmp_path, cell):
    table = TRIALS.astype(str)
    table.loc[7, "shown"] = cell
    with pytest.raises(InputError, match=f"trials.csv, row 9, column 'shown': '{cell}'"):
        read_lab(tmp_path, table, columns=SIDED, missed=[-1])
    table.loc[7, "c2"] = "-1"
    trials = read_lab(tmp_path, table, columns=SIDED, missed=[-1]).trials
    assert trials["left"].tolist() == TRIALS.shown.drop(7).tolist()


@pytest.mark.parametrize("shown", [TRIALS.c1, 3 - TRIALS.c1])
def test_a_column_that_only_repeats_the_choice_is_refused(tmp_path, shown):
    with pytest.raises(InputError, match="always chose the same side"):
        read_lab(tmp_path, TRIALS.assign(shown=shown), columns=SIDED)
