"""The table reader gives the same trials however a laboratory writes them down."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.lab import COLUMNS, MINIMAL, lab_trials, read_entry, read_lab
from twostep.data import table as table_reader
from twostep.errors import InputError
from twostep.files import read_table, write_table

TRIALS = lab_trials()
SCHEDULE = {f"schedule{k}": f"p{k}" for k in range(1, 5)}


def assert_trials(dataset, expected=TRIALS):
    expected = expected.sort_values(["id", "t"])
    found = dataset.trials[list(COLUMNS)].to_numpy().tolist()
    assert found == expected[list(COLUMNS.values())].to_numpy().tolist()
    assert dataset.trials["common"].tolist() == (expected.c1 == expected.s).tolist()


def without(*roles):
    return {role: name for role, name in COLUMNS.items() if role not in roles}


def test_the_minimal_entry(tmp_path):
    dataset = read_lab(tmp_path, TRIALS)
    assert_trials(dataset)
    assert set(dataset.trials["session"]) == {"1"}
    assert dataset.exclusions.empty
    assert list(dataset.covariates) == ["subject"]
    wanted = {"subjects": 6, "trials": 360, "reward_kind": "binary", "simulated": False}
    assert wanted.items() <= dataset.record.items()
    assert read_lab(tmp_path, simulated=True).record["simulated"]


codings = st.sampled_from([[0, 1], [1, 0], [2, 1], [2, 3], [-1, 1], ["f", "j"], [True, False]])


@given(codings, codings, codings, st.integers(-5, 5), st.integers(1, 100), st.integers(0, 99))
def test_recoding_reordering_and_splitting_change_nothing(first, state, second, low, span, seed):
    recoded = TRIALS.assign(
        c1=[first[k - 1] for k in TRIALS.c1],
        s=[state[k - 1] for k in TRIALS.s],
        c2=[second[k - 1] for k in TRIALS.c2],
        r=low + span * TRIALS.r,
    ).sample(frac=1, random_state=seed)
    with tempfile.TemporaryDirectory() as folder:
        for part, rows in recoded.groupby(np.arange(len(recoded)) % (seed % 4 + 1)):
            shuffled = rows.sample(frac=1, axis=1, random_state=seed + part)
            shuffled.to_csv(Path(folder, f"{part}.csv"), sep=",\t;|"[part], index=False)
        codes = {"choice1": first, "state": state, "choice2": second}
        assert_trials(
            read_lab(Path(folder), path=folder, codes=codes, reward_range=[low, low + span])
        )


def test_batches_join_up(tmp_path, monkeypatch):
    monkeypatch.setattr(table_reader, "BATCH", 7)
    assert_trials(read_lab(tmp_path, TRIALS[::-1]))
    monkeypatch.setattr(table_reader, "MAX_ROWS", 359)
    with pytest.raises(InputError, match="more than 359 rows"):
        read_lab(tmp_path)


@pytest.mark.parametrize("path", ["raw", "raw/sub-*.csv", "**/*_task.csv"])
def test_ids_and_sessions_from_file_names(tmp_path, path):
    trials = lab_trials(["007", "70", "NA"]).assign(visit=lambda t: np.where(t.t > 30, "b", "a"))
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/._sub-7_a_task.csv").write_bytes(b"\xff")
    for (name, visit), rows in trials.groupby(["id", "visit"]):
        rows.drop(columns=["id", "visit"]).to_csv(tmp_path / f"raw/sub-{name}_{visit}_task.csv")
    pattern = "sub-{subject}_{session}_*.csv"
    dataset = read_lab(
        tmp_path, path=path, columns=without("subject"), file_name=pattern, sessions="pooled"
    )
    assert_trials(dataset, trials)
    assert dataset.trials["session"].tolist() == trials.visit.tolist()


def test_excel_finds_the_sheet_and_the_header(tmp_path):
    with pd.ExcelWriter(tmp_path / "trials.xlsx") as book:
        pd.DataFrame({"note": ["pilot"]}).to_excel(book, sheet_name="About")
        TRIALS.to_excel(book, sheet_name="Data", startrow=2, index=False)
    assert_trials(read_lab(tmp_path, path="trials.xlsx"))
    with pd.ExcelWriter(tmp_path / "trials.xlsx", mode="a") as book:
        TRIALS[:120].to_excel(book, sheet_name="Pilot")
    with pytest.raises(InputError, match="'Data', 'Pilot' all hold"):
        read_lab(tmp_path, path="trials.xlsx")
    assert_trials(read_lab(tmp_path, path="trials.xlsx", sheet="Pilot"), TRIALS[:120])


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Study 4, wave 1\n\n" + text + ",,,,,\n\n",
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace(",", " , ").replace("id , t", "ID , T"),
        lambda text: text.replace(",", "  "),
        lambda text: text.replace("\ns1,1,", "\nid,t,c1,s,c2,r\ns1,1,"),
        lambda text: text.replace(",2,", ",2.0,"),
    ],
)
def test_ordinary_variations_of_a_file(tmp_path, rewrite):
    (tmp_path / "trials.csv").write_bytes(rewrite(TRIALS.to_csv(index=False)).encode())
    assert_trials(read_lab(tmp_path))


def test_another_encoding_must_be_named(tmp_path):
    trials = lab_trials(["Zoë"])
    trials.to_csv(tmp_path / "trials.csv", encoding="cp1252")
    with pytest.raises(InputError, match="encoding: cp1252"):
        read_lab(tmp_path)
    assert_trials(read_lab(tmp_path, encoding="cp1252"), trials)


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        (["0,5", "1,234"], {"rt_unit": "s"}, [500, 1234]),
        (["0.5", "1.234"], {"rt_unit": "s"}, [500, 1234]),
        (["500,5", "1 234"], {}, [500.5, 1234]),
        (["500", "1.234"], {"decimal": ","}, [500, 1234]),
        (["500", "1,234"], {"decimal": "."}, [500, 1234]),
        (["500", "1.234"], {}, None),
        (["500", "1,234"], {}, None),
    ],
)
def test_decimal_marks_are_never_guessed(tmp_path, cells, keys, expected):
    TRIALS.assign(rt=cells * 180).to_csv(tmp_path / "trials.csv", sep=";")
    keys = {"columns": COLUMNS | {"rt1": "rt"}, "rt_unit": "ms"} | keys
    if expected:
        assert read_lab(tmp_path, **keys).trials["rt1"].tolist() == expected * 180
    else:
        with pytest.raises(InputError, match=r"(?s)decimals or thousands.*row 3"):
            read_lab(tmp_path, **keys)


def test_the_state_from_other_columns(tmp_path):
    trials = TRIALS.assign(
        four=2 * TRIALS.s + TRIALS.c2 - 2, kind=np.where(TRIALS.c1 == TRIALS.s, "Common", "rare")
    )
    columns = without("state") | {"choice2": "four"}
    assert_trials(read_lab(tmp_path, trials, columns=columns, codes={"choice2": [1, 2, 3, 4]}))
    derived = read_lab(
        tmp_path,
        columns=without("state") | {"common": "kind"},
        codes={"common": ["common", "rare"]},
        choices_are_options=True,
    )
    assert_trials(derived)
    assert "could not be checked" in derived.record["notes"][0]


@pytest.mark.parametrize("key", [{"swapped_when": {"v": "B"}}, {"swapped_subjects": ["s1", "s4"]}])
def test_a_counterbalanced_mapping(tmp_path, key):
    other = TRIALS.id.isin(["s1", "s4"])
    trials = TRIALS.assign(c1=TRIALS.c1.mask(other, 3 - TRIALS.c1), v=np.where(other, "B", "A"))
    assert_trials(read_lab(tmp_path, trials, **key))


def test_misses_and_practice(tmp_path):
    trials = TRIALS.astype(object).assign(late=0, phase="main", r=TRIALS.r.map({0: "no", 1: "win"}))
    trials.loc[0, "c1"], trials.loc[1, "c2"], trials.loc[2, "s"] = -1, None, "NA"
    trials.loc[3, ["late", "c1", "r"]] = 1, 9, "timeout"
    practice = trials[10:20].assign(phase="practice", c1=5)
    keys = {"missed": -1, "missed_when": {"late": 1}, "codes": {"reward": [False, "win"]}}
    for rows in ({"keep_rows": {"phase": "main"}}, {"drop_rows": {"phase": ["practice"]}}):
        dataset = read_lab(tmp_path, pd.concat([practice, trials]), **keys, **rows)
        assert_trials(dataset, TRIALS[4:])
        assert dataset.exclusions.drop(columns="file").to_numpy().tolist() == [
            ["s0", "1", trial, "missed response"] for trial in (1, 2, 3, 4)
        ]
        assert dataset.quality["share_missed"].tolist() == [4 / 60, 0, 0, 0, 0, 0]


def test_the_schedule_is_scaled_and_checked_against_the_rewards(tmp_path):
    means = np.random.default_rng(1).integers(-5, 6, (len(TRIALS), 4))
    trials = TRIALS.assign(**{f"p{k + 1}": means[:, k] for k in range(4)})
    trials["r"] = means[trials.index, 2 * trials.s + trials.c2 - 3]
    dataset = read_lab(tmp_path, trials, columns=COLUMNS | SCHEDULE, reward_range=[-5, 5])
    assert dataset.record["reward_kind"] == "magnitude"
    np.testing.assert_allclose(dataset.trials[list(SCHEDULE)], means / 10 + 0.5, atol=1e-12)
    crossed = COLUMNS | SCHEDULE | {"schedule2": "p3", "schedule3": "p2"}
    with pytest.raises(InputError, match="the order p1, p2, p3, p4 fits"):
        read_lab(tmp_path, columns=crossed, reward_range=[-5, 5])
    for limits, message in (([0, 1], "outside 0 to 1"), ([-5, 95], "the mean reward is")):
        with pytest.raises(InputError, match=message):
            read_lab(
                tmp_path, columns=COLUMNS | SCHEDULE, reward_range=[-5, 5], schedule_range=limits
            )


def test_hbayesdm_without_trial_numbers(tmp_path):
    columns = {"subj_ID": TRIALS.id, "Level1_Choice": TRIALS.c1, "reward": TRIALS.r}
    table = pd.DataFrame(columns | {"level2choice": 2 * TRIALS.s + TRIALS.c2 - 2})
    table.to_csv(tmp_path / "choices.txt", sep="\t", index=False)
    dataset = read_entry(tmp_path, {"format": "hbayesdm", "path": "choices.txt"})
    assert_trials(dataset, TRIALS.assign(t=TRIALS.index + 2))


def test_awkward_ids_and_names_stay_text(tmp_path):
    ids = ["007", "1e3", "<b>x</b>", "=1+1", "NA", "a \"b\", 'c'", "a/b"]
    name = '<i>=first "choice"/1'
    trials = lab_trials(ids).rename(columns={"c1": name})
    dataset = read_lab(tmp_path, trials, columns=COLUMNS | {"choice1": name})
    write_table(dataset.trials, tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["subject"].unique().tolist() == ids
    assert "\n=1+1" not in (tmp_path / "out.csv").read_text()


def test_paths_start_beside_the_study_then_in_the_working_directory(tmp_path, monkeypatch):
    study, work = tmp_path / "study", tmp_path / "work"
    study.mkdir(), work.mkdir()
    monkeypatch.chdir(work)
    with pytest.raises(InputError, match=r"no data file at 'trials.csv' in .*study or .*work"):
        read_entry(study, MINIMAL)
    TRIALS.to_csv(work / "trials.csv", index=False)
    assert_trials(read_entry(study, MINIMAL))
    assert_trials(read_lab(study, TRIALS))
    with pytest.raises(InputError, match="the two differ"):
        read_lab(study, TRIALS[:120])
