"""A change reruns what depends on it, and nothing else."""

import os
import shutil

import pandas as pd
import pytest

from tests.finished import BY_MCMC, BY_NUTS, FIT, copy_of_finished, with_data
from tests.lab import MINIMAL, lab_trials
from tests.support import copy_checkout, jobs_in, planned_jobs, run_workflow

READING, FITTING, REPORTING = "read_trials", "fit_mcmc", "write_report"
STAGES = {READING, "stay_regression", FITTING, "check_stay", REPORTING}
REPORT = "results/tiny/report.html"  # as a target, it is planned without waiting for the data
AFTER_FITTING = {FITTING, "check_stay", REPORTING}


@pytest.fixture
def folder(tmp_path, tmp_path_factory):
    return copy_of_finished(BY_MCMC, tmp_path / "study", tmp_path_factory)


def test_a_second_run_does_nothing_even_after_a_move(folder, tmp_path):
    os.utime(folder / "trials.csv")
    run = run_workflow(folder, BY_MCMC, root=copy_checkout(tmp_path / "another clone"))
    assert "Nothing to be done" in run.stdout
    assert (folder / "results/tiny/report.html").exists()


def test_other_data_rerun_everything_even_if_the_file_is_older(folder):
    lab_trials(subjects=6, trials=40, seed=1).to_csv(folder / "trials.csv", index=False)
    os.utime(folder / "trials.csv", (1e9, 1e9))
    assert STAGES & set(jobs_in(run_workflow(folder, BY_MCMC).stdout)) == STAGES


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        ({"priors": "paper"}, AFTER_FITTING),
        ({"seed": 2}, AFTER_FITTING),
        ({"correlated": False}, AFTER_FITTING),
        ({"mcmc": {"ess": 400}}, AFTER_FITTING),
        ({"checks": BY_MCMC["checks"] | {"simulations": 30}}, {"check_stay", REPORTING}),
        ({"datasets": {"cohort": MINIMAL | {"reward_range": [0, 2]}}}, STAGES),
    ],
    ids=["priors", "seed", "correlated", "precision", "simulations", "reading"],
)
def test_a_setting_reruns_what_it_bears_on(folder, change, rerun):
    assert STAGES & set(planned_jobs(folder, BY_MCMC | change, REPORT)) == rerun


@pytest.mark.parametrize(
    ("file", "rerun"),
    [
        ("twostep/equations/kernel.py", AFTER_FITTING),
        ("twostep/fitting/compiled/group.py", AFTER_FITTING),
        ("scripts/fitting_job.py", AFTER_FITTING),
        ("twostep/fitting/priors.py", AFTER_FITTING),
        ("twostep/tasks/daw/models/encoding.py", AFTER_FITTING),
        ("twostep/report/style.py", {REPORTING}),
        ("twostep/report/templates/report.css", {REPORTING}),
    ],
)
def test_code_reruns_what_it_bears_on(folder, tmp_path, file, rerun):
    root = copy_checkout(tmp_path / "clone")
    with (root / file).open("a") as code:
        code.write("\nCHANGED = 1\n")
    planned = planned_jobs(folder, BY_MCMC, root=root)
    assert STAGES & set(planned) == rerun
    assert "present_models" in planned


@pytest.mark.parametrize(
    "addition",
    [
        {"models": ["M1", "M3"], "focal_model": "M3"},
        {"datasets": {"a": MINIMAL, "cohort": MINIMAL}},
    ],
    ids=["model", "dataset"],
)
def test_an_addition_refits_nothing_else(folder, addition):
    output = run_workflow(folder, BY_MCMC | addition, "--dry-run").stdout
    assert jobs_in(output)[FITTING] == 1
    assert f"output: {FIT}/posterior.nc" not in output


@pytest.mark.parametrize("study", [BY_MCMC, BY_NUTS], ids=["mcmc", "nuts"])
def test_another_data_set_hides_no_change_to_the_first(study, tmp_path, tmp_path_factory):
    folder = copy_of_finished(study, tmp_path / "study", tmp_path_factory)
    changed = study | {"priors": "paper", "datasets": {"a": MINIMAL, "cohort": MINIMAL}}
    assert f"output: {FIT}/posterior.nc" in run_workflow(folder, changed, "--dry-run").stdout


def test_an_equation_refits_only_the_models_that_have_it(folder, tmp_path):
    root = copy_checkout(tmp_path / "clone")
    for part, old, new, rerun in (
        ("trace", "+= alpha_h", "+= 0.5 * alpha_h", set()),
        ("hybrid", "e = alpha_2", "e = alpha_1", AFTER_FITTING),
    ):
        file = root / f"twostep/tasks/daw/models/parts/{part}.py"
        text = file.read_text(encoding="utf-8")
        assert old in text
        file.write_text(text.replace(old, new), encoding="utf-8")
        assert AFTER_FITTING & set(planned_jobs(folder, BY_MCMC, root=root)) == rerun


def test_other_data_hide_no_change_to_the_stan_code(tmp_path, tmp_path_factory):
    folder = copy_of_finished(BY_NUTS, tmp_path / "study", tmp_path_factory)
    lab_trials(subjects=6, trials=40, seed=1).to_csv(folder / "trials.csv", index=False)
    root = copy_checkout(tmp_path / "clone")
    with (root / "stan/hierarchy.stan").open("a") as code:
        code.write("generated quantities {}\n")
    assert "compile" in planned_jobs(folder, BY_NUTS, REPORT, root=root)


def test_a_change_of_method_or_of_chains_refits(folder, tmp_path, tmp_path_factory):
    assert planned_jobs(folder, BY_NUTS)["join_chains"] == 1
    sampled = copy_of_finished(BY_NUTS, tmp_path / "sampled", tmp_path_factory)
    swapped = BY_NUTS | {"nuts": BY_NUTS["nuts"] | {"warmup": 50, "draws": 40}}
    assert planned_jobs(sampled, swapped, f"{FIT}/group.csv")["sample_chain"] == 2
    assert planned_jobs(sampled, BY_MCMC, f"{FIT}/group.csv")[FITTING] == 1


@pytest.mark.parametrize(
    ("file", "rerun"),
    [(f"{FIT}/posterior.nc", AFTER_FITTING), ("results/tiny/figures/figure2.pdf", {REPORTING})],
)
def test_a_deleted_result_is_made_again(folder, file, rerun):
    (folder / file).unlink()
    assert STAGES & set(planned_jobs(folder, BY_MCMC)) == rerun


def test_results_without_their_history_do_not_pass_for_current(folder):
    shutil.rmtree(folder / ".snakemake")
    changed = BY_MCMC | {"priors": "paper"}
    refused = run_workflow(folder, changed, check=False)
    assert refused.returncode
    assert "--forceall --touch" in refused.stdout
    run_workflow(folder, BY_MCMC, "--forceall", "--touch")
    assert STAGES & set(planned_jobs(folder, changed)) == AFTER_FITTING


def test_comments_docstrings_and_dates_in_the_code_rerun_nothing(folder, tmp_path):
    root = copy_checkout(tmp_path / "clone")
    for file in [*root.glob("scripts/*.py"), *root.glob("twostep/**/*.py")]:
        text = file.read_text(encoding="utf-8").replace('"""', '"""Reworded. ', 1)
        file.write_text(f"{text}\n# A comment.\n", encoding="utf-8")
    assert not planned_jobs(folder, BY_MCMC, root=root)


def test_only_what_can_alter_a_fit_refits(tmp_path):
    people = pd.DataFrame({"id": [f"s{n}" for n in range(6)], "age": [20, 31, 25, 42, 38, 27]})
    entry = MINIMAL | {"covariates": {"path": "people.csv", "subject": "id", "columns": ["age"]}}
    fixed = {"alpha_2": 0.5, "alpha_3": 0.8, "beta_mb": 1, "beta_mf": 0}

    def run(table, citation):
        table.to_csv(tmp_path / "people.csv", index=False)
        study = BY_MCMC | {
            "models": ["mine"],
            "define_models": {"mine": {"citation": citation, "fixed": fixed}},
            "datasets": {"cohort": entry | {"citation": citation}},
        }
        return STAGES & set(jobs_in(run_workflow(tmp_path, study).stdout))

    with_data(tmp_path)
    run(people, "Old")
    assert run(people.assign(height=170), "Newcomb") == {READING, REPORTING}
    assert "Newcomb" in (tmp_path / "results/tiny/report.html").read_text(encoding="utf-8")
    assert run(people.assign(age=people["age"].to_numpy()[::-1]), "Newcomb") == STAGES
