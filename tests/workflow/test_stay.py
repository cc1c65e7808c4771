"""The rules of the stay analyses, checks and reliability, on a study with two sessions."""

import numpy as np
import pandas as pd

from tests.players import model_players, rule_players
from tests.support import run_workflow, tiny_study
from twostep.files import read_json, read_table

COLUMNS = ("subject", "session", "trial", "choice1", "state", "choice2", "reward")


def two_session_study(folder, placebo, drug, **changes):
    trials = pd.concat([placebo.assign(session="placebo"), drug.assign(session="drug")])
    trials.to_csv(folder / "trials.csv", index=False)
    entry = {
        "format": "table",
        "path": "trials.csv",
        "columns": {name: name for name in COLUMNS},
        "transition_probability": 0.7,
        "reward_range": [0, 1],
        "sessions": "separate",
        "session_labels": ["placebo", "drug"],
        "simulated": True,
    }
    return tiny_study(datasets={"lab": entry}, **changes)


def test_a_drug_that_removes_stickiness_shows_in_the_contrasts(tmp_path):
    likelihood, theta = model_players("pure_mb", 8, 100, beta_c=2, spread=0.2)
    drug = likelihood.simulate_trials(theta * [n != "beta_c" for n in likelihood.model.names], 9)
    study = two_session_study(tmp_path, likelihood.trials, drug, models=["pure_mb"])
    study["mcmc"] = {"ess": 200}  # a failed fit has no contrasts
    out, part = tmp_path / "results/tiny", "lab.session2-drug"
    verdicts = ["lab/session_contrasts.json", "lab/session_reliability.json"]
    verdicts += [f"{part}/checks/checks.json", f"{part}/checks/lagged.json"]
    targets = [*verdicts, f"{part}/correlations.csv"]
    run_workflow(tmp_path, study, *(f"results/tiny/{name}" for name in targets))

    contrasts = read_table(out / "lab/session_contrasts.csv").set_index("measure")
    assert set(zip(contrasts["session"], contrasts["versus"], strict=True)) == {("drug", "placebo")}
    assert (contrasts.loc[["stay", "beta_c"], "ci_high"] < 0).all()
    stay = read_table(out / part / "checks/stay.csv").query("measure == 'stay'")
    assert (abs(stay["observed"] - stay["mean"]) < 0.08).all()
    assert "beta_mb" in set(read_table(out / part / "correlations.csv")["x"])
    assert all("simulated" in read_json(out / name)["verdict"] for name in verdicts)


def test_without_models_halves_are_compared_on_stay_scores(tmp_path):
    placebo, drug = (rule_players(20, 100, seed, sd=(1, 0, 0, 0)) for seed in (1, 2))
    study = two_session_study(tmp_path, placebo, drug, models=[])
    part = "results/tiny/lab.session1-placebo"
    run_workflow(tmp_path, study, f"{part}/reliability.csv", f"{part}/stay/better.json")
    r = read_table(tmp_path / part / "reliability.csv").set_index("measure")["r"]
    assert r["stay"] > 0.7 > r["mb_diff"]
    assert "no second-stage response" in read_json(tmp_path / part / "stay/better.json")["verdict"]


def test_a_study_with_numeric_covariates_alone_reaches_its_report(tmp_path):
    trials = rule_players(6, 40)
    study = two_session_study(tmp_path, trials, trials[:0], models=["pure_mb"])
    people = pd.DataFrame({"id": trials["subject"].unique(), "age": [9, 30, 12, 22, 41, 17]})
    people.to_csv(tmp_path / "people.csv", index=False)
    entry = study["datasets"]["lab"]
    del entry["sessions"], entry["session_labels"]
    entry["covariates"] = {"path": "people.csv", "subject": "id", "columns": ["age"]}
    run_workflow(tmp_path, study)
    tables = tmp_path / "results/tiny/tables"
    assert len(read_table(tables / "covariate_effects.csv")) == 5
    assert read_table(tables / "group_contrasts.csv").empty


def test_the_report_names_who_decides_an_effect_and_what_was_left_out(tmp_path):
    scores = np.append(7, np.random.default_rng(0).normal(size=59))
    trials = rule_players(60, 200, seed=2, shift=np.outer(scores == 7, [0, 0, 0, 2]))
    pilot = rule_players(1, 40).assign(subject="pilot")
    study = two_session_study(tmp_path, trials, pilot, models=[])
    people = pd.DataFrame({"id": trials["subject"].unique(), "score": scores})
    people.to_csv(tmp_path / "people.csv", index=False)
    (tmp_path / "raw").mkdir()
    (tmp_path / "trials.csv").rename(tmp_path / "raw/trials.csv")
    (tmp_path / "raw/late.zip").touch()
    entry = study["datasets"]["lab"]
    del entry["sessions"], entry["session_labels"]
    covariates = {"path": "people.csv", "subject": "id", "columns": ["score"]}
    entry["covariates"] = covariates | {"confirmed": {"score": [7]}}
    entry |= {"path": "raw", "drop_rows": {"session": "drug"}}
    run_workflow(tmp_path, study)
    report = (tmp_path / "results/tiny/report.html").read_text(encoding="utf-8")
    assert "reward × transition (score, per SD) rests on subject s0000" in report
    assert "60 of 61 simulated agents" in report and "Files left out: late.zip" in report
