"""After a fault nothing looks finished, and the next run does what is missing, to the same end."""

import os
import shutil
import signal
import subprocess

import pytest

from tests.finished import BY_MCMC, BY_NUTS, FIT, copy_of_finished, fit_tables
from tests.support import (
    can_mount,
    execute,
    jobs_in,
    planned_jobs,
    run_workflow,
    wait_until,
    workflow_command,
)

TARGET = f"{FIT}/group.csv"
SECOND_CHAIN = f"{FIT}/pieces/chain2.npz"


@pytest.fixture
def sampled(tmp_path, tmp_path_factory):
    return copy_of_finished(BY_NUTS, tmp_path / "study", tmp_path_factory)


def undo_second_chain(folder):
    for file in [folder / SECOND_CHAIN, *(folder / FIT).glob("*.*")]:
        file.unlink()


def hinder_sampler(folder, command):
    """Have the sampler run a shell command first, for as long as the returned file exists."""
    sampler, switch = folder / "results/tiny/stan/M3", folder / "hindered"
    real = sampler.rename(folder / "sampler")
    sampler.write_text(
        f'#!/bin/sh\nif [ -e "{switch}" ] && [ "$1" != info ]; then {command}; fi\n'
        f'exec "{real}" "$@"\n'
    )
    shutil.copystat(real, sampler)
    switch.touch()
    return switch


def test_a_killed_chain(sampled):
    expected = fit_tables(sampled)
    undo_second_chain(sampled)
    # The system kills Stan in the middle of its draws, when their file passes 8 kB.
    switch = hinder_sampler(sampled, "ulimit -c 0; ulimit -f 16")
    failed = run_workflow(sampled, BY_NUTS, TARGET, check=False)
    assert failed.returncode
    assert "run the same command again" in failed.stdout
    assert [file.name for file in (sampled / FIT).rglob("*.*")] == ["chain1.npz"]

    switch.unlink()
    again = run_workflow(sampled, BY_NUTS, TARGET)
    assert jobs_in(again.stdout) == {"sample_chain": 1, "join_chains": 1}
    assert fit_tables(sampled) == expected


def test_a_killed_snakemake(sampled):
    expected = fit_tables(sampled)
    half = (sampled / SECOND_CHAIN).read_bytes()[:2000]
    undo_second_chain(sampled)
    switch = hinder_sampler(sampled, f'touch "{sampled}/started"; sleep 600')
    command = workflow_command(sampled, BY_NUTS, TARGET)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as killed:
        wait_until((sampled / "started").exists, killed)
        os.killpg(killed.pid, signal.SIGKILL)
    (sampled / SECOND_CHAIN).write_bytes(half)
    switch.unlink()

    locked = run_workflow(sampled, BY_NUTS, TARGET, check=False)
    assert locked.returncode
    assert "--unlock" in locked.stdout
    run_workflow(sampled, BY_NUTS, "--unlock")
    again = run_workflow(sampled, BY_NUTS, TARGET)
    assert jobs_in(again.stdout) == {"sample_chain": 1, "join_chains": 1}
    assert fit_tables(sampled) == expected


# Runs the command on a disk that has 150 kB left, and then copies the study back.
ON_A_FULL_DISK = """
    mount -t tmpfs -o size=20m none disk && cp -a study/. disk || exit
    head -c 150k /dev/zero >disk/room; cat /dev/zero >disk/filler 2>/dev/null; rm disk/room
    ! "$@" && rm -r disk/filler study && cp -a disk study
"""


@pytest.mark.skipif(not can_mount(), reason="needs root, to mount a small disk")
@pytest.mark.parametrize("scratch", ["disk", "."], ids=["scratch_too", "results_only"])
def test_a_full_disk(scratch, tmp_path, tmp_path_factory):
    folder = copy_of_finished(BY_MCMC, tmp_path / "study", tmp_path_factory)
    expected = fit_tables(folder)
    shutil.rmtree(folder / FIT)
    (folder / "results/tiny/report.html").write_text("a report whose removal frees no room")
    command = workflow_command(tmp_path / "disk", BY_MCMC)
    failed = execute(
        ["unshare", "--mount", "sh", "-c", ON_A_FULL_DISK, "-", *command],
        cwd=tmp_path,
        env={"TMPDIR": tmp_path / scratch},
    )
    assert "The disk is full" in failed.stdout
    assert list((folder / FIT).rglob("*.*")) == []
    assert not (folder / "results/tiny/report.html").exists()

    # The figures of the earlier fit are still there, and must not get into a new report.
    planned = planned_jobs(folder, BY_MCMC, "results/tiny/report.html")
    assert {"fit_mcmc", "check_stay", "present_models", "write_report"} <= set(planned)
    again = run_workflow(folder, BY_MCMC, TARGET)
    assert jobs_in(again.stdout) == {"fit_mcmc": 1}
    assert fit_tables(folder) == expected


def test_two_studies_run_side_by_side(tmp_path, tmp_path_factory):
    folder = copy_of_finished(BY_NUTS, tmp_path / "study", tmp_path_factory)
    expected = fit_tables(folder)
    undo_second_chain(folder)
    switch = hinder_sampler(
        folder, f'touch "{folder}/started"; while [ -e "{folder}/hindered" ]; do sleep 0.1; done'
    )
    other = BY_NUTS | {"study": "other", "seed": 2}
    other_target = TARGET.replace("tiny", "other")
    command = workflow_command(folder, BY_NUTS, TARGET)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        try:
            wait_until((folder / "started").exists, first)
            run_workflow(folder, other, other_target)
        finally:
            switch.unlink()
    assert first.returncode == 0
    assert fit_tables(folder) == expected
    assert (folder / other_target).read_bytes() != expected["group"]
    assert not planned_jobs(folder, other, other_target)
