"""A run destroys no input, and nothing that is left from other settings passes for current."""

import os
import re
import shutil
import signal
import subprocess
from functools import partial

import pytest

from tests.finished import BY_MCMC, FIT, copy_of_finished, with_data
from tests.lab import MINIMAL
from tests.players import model_players
from tests.support import run_workflow, tiny_study, wait_until, workflow_command
from twostep.errors import InputError
from twostep.files import read_json
from twostep.results import load_fit, load_results, load_table

OUT = "results/tiny"
EVERYTHING = ("parameter_recovery", "model_recovery", "random_effects", "reliability")
SESSIONS = {"sessions": "separate", "session_labels": ["a", "b"]}


@pytest.fixture
def folder(tmp_path, tmp_path_factory):
    return copy_of_finished(BY_MCMC, tmp_path / "study", tmp_path_factory)


def contents(folder):
    return {file: file.read_bytes() for file in (folder / OUT).rglob("*") if file.is_file()}


def with_entry(**changes):
    return BY_MCMC | {"datasets": {"cohort": MINIMAL | changes}}


@pytest.mark.parametrize(
    "change",
    [
        {"subjects": f"{OUT}/cohort/subject_ids.txt"},
        {"subjects": "link/subject_ids.txt"},
        {"path": f"{OUT}/cohort/trial*.csv"},
        {"covariates": {"path": f"{FIT}/subjects.csv", "subject": "subject", "columns": "beta_c"}},
    ],
    ids=["list", "link", "glob", "covariates"],
)
def test_an_input_among_the_results_is_refused_and_kept(folder, change):
    (folder / "link").symlink_to(folder / OUT / "cohort")
    before = contents(folder)
    run = run_workflow(folder, with_entry(**change), check=False)
    assert run.returncode and "Copy it to a place outside" in run.stdout
    assert contents(folder) == before


@pytest.mark.parametrize("how", ["moved", "forced", "not downloaded"])
def test_data_out_of_reach_leave_the_results_as_they_are(folder, how):
    (folder / "trials.csv").unlink()
    download = {"folder": "gone", "url": "http://127.0.0.1:9/", "files": {"trials.csv": "0" * 64}}
    study = with_entry(download=download) if how == "not downloaded" else BY_MCMC
    before, options = contents(folder), ["--forceall"] if how == "forced" else []
    run = run_workflow(folder, study, *options, check=False, env={"TWOSTEP_DATA": folder})
    assert run.returncode and "out of reach" in run.stdout
    assert contents(folder) == before
    assert len(load_table(folder / OUT, "table2")) == 4


def test_the_loaders_refuse_what_earlier_settings_left(folder):
    run_workflow(folder, BY_MCMC | {"models": []})
    for name in ("table5", "cohort/comparison.csv", "cohort/fits/M3/group.csv"):
        assert (folder / OUT / (name if "/" in name else f"tables/{name}.csv")).is_file()
        with pytest.raises(InputError, match="as it was last run"):
            load_table(folder / OUT, name)
    with pytest.raises(InputError, match="no model 'M3'"):
        load_fit(folder / OUT, "cohort", "M3")
    assert len(load_table(folder / OUT, "table2")) == 4


def test_an_interrupted_run_blames_nothing_and_its_results_do_not_load(folder):
    command = workflow_command(folder, BY_MCMC | {"priors": "paper"})
    log = folder / OUT / "logs/cohort/M3/fit.log"
    log.unlink()
    options = {"stderr": subprocess.PIPE, "encoding": "utf-8", "start_new_session": True}
    # Tests that a shell runs in the background inherit its deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen, **options) as run:
        wait_until(lambda: log.exists() and log.stat().st_size, run)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[1]
    assert "run the same command again" in said
    assert "memory" not in said and "Traceback" not in said
    with pytest.raises(InputError, match="half updated"):
        load_table(folder / OUT, "table5")


@pytest.mark.parametrize("task", ["daw", "arbitration"])
def test_every_file_that_a_job_makes_is_asked_for_by_name(tmp_path, task):
    """Else a job that fails would leave the results after it looking current."""
    twin = tiny_study()["datasets"]["twin"] | {"paper_role": "data1"}
    paired = MINIMAL | SESSIONS | {"covariates": {"path": "p", "subject": "id", "columns": "age"}}
    study = tiny_study(
        models=["M1", "M3", "M7"],
        analyses=dict.fromkeys((*EVERYTHING, "better_regressions"), True),
        datasets={"twin": twin, "full": twin | {"paper_role": "full_sample"}, "paired": paired},
    )
    if task == "arbitration":
        agents = {"format": "kim2019", "simulate": {"subjects": 2, "sessions": 1}}
        study = tiny_study(models=["lee2014", "pure_mb"], datasets={"agents": agents})
    plan = run_workflow(tmp_path, study, "--dry-run").stdout
    assert "Error" not in plan and "Traceback" not in plan
    made = {file for line in re.findall(r"output: (.*)", plan) for file in line.split(", ")}
    asked = set(re.search(r"rule all:\n +input: (.*)", plan)[1].split(", "))
    assert made == asked


def test_without_a_focal_model_the_selected_one_is_described(tmp_path):
    """The first model has a bonus, and cannot plan or persevere as these agents do."""
    likelihood, _ = model_players("pure_mb", 8, 80, beta_c=2, spread=0.2)
    with_data(tmp_path)
    likelihood.trials.to_csv(tmp_path / "trials.csv", index=False)
    columns = {role: role for role in MINIMAL["columns"]}
    poor = {"bonuses": "bandit", "perseveration": "none", "fixed": {"beta_mb": 0, "beta_mf": 0}}
    study = with_entry(columns=columns) | {
        "models": ["poor", "pure_mb"],
        "define_models": {"poor": poor},
        "mcmc": {"ess": 100},
        "analyses": dict.fromkeys(EVERYTHING, True),
        "recovery": {"parameter_datasets": 1, "model_datasets": 1},
    }
    run_workflow(tmp_path, study)

    out = shutil.move(tmp_path / OUT, tmp_path / "moved")
    assert read_json(out / "cohort/comparison.json")["selected"] == "pure_mb"
    assert load_results(out).focal_model("cohort") == "pure_mb"
    for verdict in ("checks/checks", "recovery/parameters", "reliability"):
        assert read_json(out / f"cohort/{verdict}.json")["model"] == "pure_mb"
    for table, column in [
        ("table5", "parameter"),
        ("subject_parameters", "parameter"),
        ("parameter_recovery", "parameter"),
        ("reliability", "measure"),
        ("correlations", "x"),
    ]:
        names = set(load_table(out, table)[column])
        assert "beta_mb" in names and "phi" not in names, table
    assert load_table(out, "table6").empty
    confusion = load_table(out, "cohort/recovery/confusion.csv")
    assert confusion.set_index(["generating", "selected_model"])["count"]["pure_mb", "pure_mb"] == 1
    assert "bandit bonus amounts to" not in (out / "report.html").read_text(encoding="utf-8")
