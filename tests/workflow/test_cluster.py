"""Resources, and runs on a real one-node SLURM and through the generic profile."""

import hashlib
import json
import os
import platform
import re
import shutil
from pathlib import Path

import pytest

from tests.finished import BY_MCMC, BY_NUTS, FIT, copy_of_finished, fit_tables, with_data
from tests.lab import MINIMAL
from tests.support import ROOT, can_mount, execute, run_workflow, workflow_command

REPORT = "results/tiny/report.html"  # as a target, it is planned without waiting for the data
SLURM_PROGRAMS = ("slurmctld", "slurmd", "munged", "ip")
needs_slurm = pytest.mark.skipif(
    not os.environ.get("TWOSTEP_REQUIRE_SLURM")
    and not (
        can_mount()
        and all(shutil.which(name, path=f"{os.defpath}:/usr/sbin") for name in SLURM_PROGRAMS)
    ),
    reason="needs root and Debian's slurm-wlm, munge and iproute2",
)


def requests(output, rule):
    """The memory and minutes of each of a rule's jobs."""
    found = re.findall(rf"rule {rule}:.*?resources: ([^\n]*)", output, re.DOTALL)
    return [
        tuple(int(re.search(rf"{name}=(\d+)", line)[1]) for name in ("mem_mb", "runtime"))
        for line in found
    ]


def test_requests_follow_the_data_and_yield_to_the_user(tmp_path, tmp_path_factory):
    folder = copy_of_finished(BY_MCMC, tmp_path / "study", tmp_path_factory)
    record = folder / "results/tiny/cohort/dataset.json"

    def asked(subjects, *options):
        size = {"subjects": subjects, "trials": 200 * subjects}
        record.write_text(json.dumps(json.loads(record.read_text()) | size))
        output = run_workflow(folder, BY_MCMC, REPORT, "--dry-run", *options).stdout
        return requests(output, "check_stay")[0]

    small, large = asked(100), asked(100_000)
    assert large[0] > small[0] and large[1] > small[1]
    assert asked(100, "--set-resources", "check_stay:mem_mb=77") == (77, small[1])


def test_model_recovery_asks_for_the_time_of_every_pair_of_models(tmp_path, tmp_path_factory):
    folder = copy_of_finished(BY_MCMC, tmp_path / "study", tmp_path_factory)
    record = folder / "results/tiny/cohort/dataset.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"trials": 10_000_000}))

    def minutes(*models):
        study = BY_MCMC | {
            "datasets": {"cohort": MINIMAL | {"models": list(models)}},
            "analyses": {"model_recovery": True},
        }
        plan = run_workflow(folder, study, REPORT, "--dry-run").stdout
        return requests(plan, "recover_models")[0][1]

    assert minutes("M3", "M5", "M7", "M9") == pytest.approx(4 * minutes("M3", "M5"), rel=0.01)


@pytest.mark.parametrize(("subjects", "threads"), [(100, 1), (1000, 4)])
def test_only_a_large_fit_asks_for_several_cores(tmp_path, subjects, threads):
    twin = {"format": "simulated", "twin": "data2", "n_subjects": subjects, "n_trials": 200}
    study = BY_MCMC | {"datasets": {"cohort": twin}}
    plan = run_workflow(tmp_path, study, f"{FIT}/group.csv", "--dry-run", "--cores", 8).stdout
    assert re.findall(r"^ +threads: (\d+)", plan, re.MULTILINE) == [str(threads)] * (threads > 1)


@needs_slurm
def test_slurm_gives_the_numbers_of_a_local_run(tmp_path, tmp_path_factory):
    """The first job is cancelled once."""
    folder = with_data(tmp_path / "études on slurm")
    command = workflow_command(
        folder,
        BY_MCMC,
        *(f"{FIT}/group.csv", "--profile", ROOT / "profiles/slurm", "--cores", 2),
        *("--slurm-init-seconds-before-status-checks", 1),
        *("--seconds-between-status-checks", 1),
    )
    session = """
        scontrol update PartitionName=main State=DOWN
        "$@" &
        while kill -0 $! && [ -z "$(squeue --noheader)" ]; do sleep 0.2; done
        scancel 1
        scontrol update PartitionName=main State=UP
        wait $! && squeue --states=all --sort=i --noheader --format="%k %T %m %l" >jobs
    """
    # Snakemake waits for ever for a job whose state it cannot learn.
    cluster = ["timeout", "--signal=KILL", "15m", ROOT / "tests/one_node_slurm.sh"]
    execute([*cluster, "sh", "-c", session, "-", *command], cwd=folder)

    jobs = [line.split() for line in (folder / "jobs").read_text().splitlines()]
    submitted = [re.match(r"rule_(\w+?)(_wildcards|$)", job[0])[1] for job in jobs]
    assert submitted == ["read_trials", "read_trials", "fit_mcmc"]
    assert [job[1] for job in jobs] == ["CANCELLED", "COMPLETED", "COMPLETED"]
    for column in (2, 3):
        first, second = (int(re.match(r"\d+", job[column])[0]) for job in jobs[:2])
        assert second == 2 * first
    local = copy_of_finished(BY_MCMC, tmp_path / "local", tmp_path_factory)
    assert fit_tables(folder) == fit_tables(local)


def test_the_generic_profile_submits_each_chain(tmp_path, tmp_path_factory):
    folder = copy_of_finished(BY_NUTS, tmp_path / "study", tmp_path_factory)
    expected = fit_tables(folder)
    shutil.rmtree(folder / FIT)
    qsub = tmp_path / "qsub"
    qsub.write_text(
        f'#!/bin/bash\necho "$@" >>"{folder}/submitted"\n(cd / && "${{@: -1}}") >&2\necho 1.pbs\n'
    )
    qsub.chmod(0o755)
    run_workflow(
        folder,
        BY_NUTS,
        *(f"{FIT}/group.csv", "--profile", ROOT / "profiles/generic"),
        *("--seconds-between-status-checks", 1),
        env={"PATH": f"{tmp_path}:{os.environ['PATH']}"},
    )
    submitted = re.findall(
        r"-N (\w+) .*mem=\d+mb -l walltime=\d+ ", (folder / "submitted").read_text()
    )
    assert submitted == ["sample_chain", "sample_chain", "join_chains"]
    assert fit_tables(folder) == expected


def test_a_download_stays_on_the_login_node(tmp_path):
    """The file is there already, so nothing is fetched. A job that was submitted would fail."""
    file = with_data(tmp_path / "public") / "trials.csv"
    files = {file.name: hashlib.sha256(file.read_bytes()).hexdigest()}
    download = {"folder": "public", "url": "http://127.0.0.1/", "files": files}
    study = BY_NUTS | {"datasets": {"cohort": MINIMAL | {"download": download}}}
    options = ["results/tiny/cohort/downloaded", "--profile", ROOT / "profiles/generic"]
    options += ["--cluster-generic-submit-cmd", "false", "--seconds-between-status-checks", 1]
    output = run_workflow(tmp_path, study, *options, env={"TWOSTEP_DATA": tmp_path}).stdout
    assert "localrule download:" in output


@pytest.fixture
def executable(tmp_path, tmp_path_factory):
    return copy_of_finished(BY_NUTS, tmp_path / "study", tmp_path_factory) / "results/tiny/stan/M3"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="knows x86-64's instructions only")
def test_a_program_needs_nothing_of_the_processor_that_built_it(executable):
    code = execute([os.environ.get("OBJDUMP", "objdump"), "--disassemble", executable]).stdout
    assert "%xmm" in code
    assert not re.search(r"%[yz]mm|vfmadd", code)


def test_building_leaves_cmdstan_as_conda_installed_it(executable):
    prefix = Path(os.environ["CMDSTAN"]).parents[1]
    (record,) = prefix.glob("conda-meta/cmdstan-*.json")
    files = (file for file in Path(os.environ["CMDSTAN"]).rglob("*") if file.is_file())
    assert [file for file in files if file.stat().st_mtime > record.stat().st_mtime] == []
