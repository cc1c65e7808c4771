"""The whole study, from simulated files to its report."""

import numpy as np
import pandas as pd
import pytest
import yaml
from nilearn.glm.first_level import make_first_level_design_matrix

from tests.support import ROOT, planned_jobs, run_workflow, tiny_study
from twostep.files import read_json, read_table
from twostep.tasks.arbitration.events import session_events

AGENTS = {"format": "kim2019", "simulate": {"subjects": 6, "sessions": 2}}
STUDY = tiny_study(
    models=["arbitration", "pure_mf"],
    analyses={"random_effects": True, "parameter_recovery": True},
    recovery={"parameter_datasets": 1},
    datasets={"agents": AGENTS},
)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arbitration")
    run_workflow(folder, STUDY)
    return folder / "results/tiny"


def test_everything_says_that_it_is_simulated(out):
    tables = [*out.glob("tables/*.csv"), out / "agents/anova.csv", *out.glob("agents/weight/*")]
    labelled = {file.name: read_table(file) for file in tables if file.name != "models.csv"}
    assert {"anova.csv", "weight_anova.csv", "effect_recovery.csv"} <= set(labelled)
    assert all(table["simulated"].all() for table in labelled.values())
    for figure in ("optimality", "switching", "choice_bias", "weight", "effect_recovery"):
        assert "Simulated data" in (out / f"captions/{figure}.rst").read_text()
    assert read_json(out / "agents/events/task-arbitration_events.json")["Origin"]["Simulated"]
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "Simulated data, not people" in report and "Published and recomputed" not in report


def test_the_anova_file_has_its_documented_shape(out):
    anova = read_table(out / "agents/anova.csv")
    assert list(anova.columns[:4]) == ["measure", "effect", "F", "p"]
    for measure in ("optimality", "optimality_without_timeouts"):
        rows = anova[anova["measure"] == measure]
        assert list(rows["effect"]) == ["uncertainty", "complexity", "uncertainty:complexity"]
        assert rows["p"].between(0, 1).all()


def test_the_generating_model_and_its_signatures_are_found(out):
    elpd = read_table(out / "agents/comparison.csv").set_index("model")["elpd"]
    assert elpd["arbitration"] > elpd["pure_mf"]
    weight = read_table(out / "agents/weight/anova.csv").set_index("effect")
    assert weight.loc["complexity", "difference"] > 0
    effects = read_table(out / "agents/effects/arbitration/summary.csv")
    assert (effects["agents_low"] < effects["agents_high"]).all() and set(effects["n"]) == {6}


def test_recovery_refits_each_parameter_of_each_agent(out):
    pairs = read_table(out / "agents/recovery/parameter_pairs.csv")
    assert pairs.groupby("parameter").size().tolist() == [6] * 6
    assert pairs["true"].between(pairs["low"], pairs["high"]).mean() > 0.8


def test_the_events_folder_describes_itself_as_bids_requires(out):
    description = read_json(out / "agents/events/dataset_description.json")
    assert description["Name"] and description["BIDSVersion"]
    assert description["DatasetType"] == "derivative"
    assert [step["Name"] for step in description["GeneratedBy"]] == ["twostep"]


def test_nilearn_makes_a_design_matrix_of_each_events_file(out):
    files = sorted(out.glob("agents/events/sub-*/func/*_events.tsv"))
    assert len(files) == 12 and files[1].name == "sub-sbj01_task-arbitration_run-2_events.tsv"
    wanted = {"choice1", "choice2", "outcome", "spe", "rpe", "reliability_mb", "reliability_mf"}
    wanted |= {"weight_mb", "q_mb", "q_mf", "q", "goal_change", "constant"}
    for file in files:
        events = pd.read_csv(file, sep="\t").drop(columns=["value", "trial"])
        scans = np.arange(0, events["onset"].max() + 20, 2.0)
        design = make_first_level_design_matrix(scans, events, drift_model=None)
        assert set(design) == wanted and np.linalg.cond(design) < 1e6


def test_events_carry_the_fit_s_values_at_the_logged_onsets(out):
    keys = "subject == 'sbj02' and session == '2'"
    trials = read_table(out / "agents/trials.csv").query(keys)
    fit = read_table(out / "agents/fits/arbitration/trialwise.csv").query(keys)
    file = out / "agents/events/sub-sbj02/func/sub-sbj02_task-arbitration_run-2_events.tsv"
    events = pd.read_csv(file, sep="\t")
    assert events["onset"].is_monotonic_increasing
    for name, onsets in (("rpe", ["onset2", "onset3"]), ("weight_mb", ["onset1", "onset2"])):
        rows = events[events["trial_type"] == name]
        values = fit[[f"{name}_stage1", f"{name}_stage2"]].to_numpy().ravel()
        np.testing.assert_allclose(rows["onset"], trials[onsets].to_numpy().ravel(), rtol=1e-7)
        np.testing.assert_allclose(rows["modulation"], values - values.mean(), atol=1e-6)


def test_a_timed_out_choice_has_no_chosen_value():
    trials = pd.DataFrame(
        {"trial": 1, "onset1": 1, "onset2": 5, "onset3": 12, "rt1": 800, "rt2": 4000}, index=[0]
    ).assign(timeout1=0, timeout2=1, q_stage1=3, q_stage2=4, spe_stage1=0.25, spe_stage2=0.75)
    events = session_events(trials)[["onset", "duration", "trial_type", "modulation"]]
    assert set(events.itertuples(index=False, name=None)) == {
        *[(1, 0.8, "choice1", 1), (5, 4, "choice2", 1), (12, 2, "outcome", 1)],
        *[(5, 4, "timeout", 1), (1, 0.8, "q", 0), (5, 4, "spe", -0.25), (12, 2, "spe", 0.25)],
    }


def test_a_second_run_does_nothing(out):
    assert not planned_jobs(out.parents[1], STUDY)


def test_the_shipped_study_plans_its_four_models(tmp_path):
    study = yaml.safe_load((ROOT / "studies/kim2019.yaml").read_text())
    jobs = planned_jobs(tmp_path, study)
    assert (jobs["download"], jobs["recover_effects"], jobs["model_selection"]) == (1, 4, 1)
    assert "simulate_sessions" not in jobs
