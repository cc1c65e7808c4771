"""The workflow outside a checkout: as a wheel, from a git URL, and as a Snakemake module."""

import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from tests.finished import BY_MCMC, copy_of_finished, fit_tables, with_data
from tests.support import ROOT, SNAKEMAKE, can_mount, copy_checkout, execute, jobs_in
from twostep.cli import SNAKEFILE, init, snakemake_arguments
from twostep.equations import cache
from twostep.errors import InputError
from twostep.fitting.toolchain import CMDSTAN_VERSION, find_cmdstan
from twostep.study.load import load_study

NO_CHECKOUT = {"PYTHONPATH": ""}
PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile")


def files_under(folder):
    return {
        str(file.relative_to(folder)): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def installation(source, tmp_path_factory):
    """A virtual environment that holds the wheel, and borrows its dependencies from this one."""
    folder = tmp_path_factory.mktemp("installation")
    execute([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source])
    execute([sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder])
    wheel = next(folder.glob("*.whl"))
    execute([*PIP, "--python", folder / "bin/python", "install", *OFFLINE, wheel], env=NO_CHECKOUT)
    return folder


def package_in(installation):
    return next(installation.glob("lib/python3.*/site-packages/twostep"))


def without_compilers(folder):
    """The start of a command that finds no CmdStan, no `make` no compiler and no cache."""
    folder.mkdir()
    for name in ("bash", "which"):  # the SLURM plugin of the extra `cluster` calls the second
        (folder / name).symlink_to(shutil.which(name))
    return ["env", "-i", f"PATH={folder}", f"HOME={folder}", "OPENBLAS_NUM_THREADS=1"]


def test_a_read_only_installation_without_a_compiler_runs_a_study_to_its_report(
    installation, tmp_path, tmp_path_factory
):
    folder, twostep = with_data(tmp_path / "mes études"), installation / "bin/twostep"
    execute([twostep, "init"], cwd=folder, env=NO_CHECKOUT)
    as_written = execute([twostep, "run", "--dry-run"], cwd=folder, env=NO_CHECKOUT).stdout
    assert "results/study/report.html" in as_written

    (folder / "study.yaml").write_text(yaml.safe_dump(BY_MCMC))
    before = files_under(package_in(installation))
    command = [*without_compilers(tmp_path / "home"), twostep, "run", "--cores", 1]
    if can_mount():  # permissions do not bind root
        protect = 'mount --bind -o ro "$0" "$0" && "$@"'
        command = ["unshare", "--mount", "sh", "-c", protect, installation, *command]
    execute(command, cwd=folder, env=NO_CHECKOUT)
    assert files_under(package_in(installation)) == before
    assert "M3" in (folder / "results/tiny/report.html").read_text(encoding="utf-8")
    assert list((tmp_path / "home/.cache/twostep/kernels").glob("*.py"))
    local = copy_of_finished(BY_MCMC, tmp_path / "local", tmp_path_factory)
    assert fit_tables(folder) == fit_tables(local)


def test_the_wheel_holds_every_file_of_the_workflow(source, installation):
    wanted = set()
    for name in files_under(source).keys() - {"pyproject.toml", "LICENSE"}:
        if not name.startswith(".git/"):
            wanted.add(
                name.removeprefix("twostep/") if name.startswith("twostep/") else f"workflow/{name}"
            )
    assert set(files_under(package_in(installation))) == wanted


def test_a_git_url_installs_the_same_files_as_the_wheel(source, installation, tmp_path):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Test"]):
        execute([*git, *step])
    execute([*PIP, "install", *OFFLINE, "--target", tmp_path, f"git+{source.as_uri()}"])
    assert files_under(tmp_path / "twostep") == files_under(package_in(installation))
    assert (tmp_path / "bin/twostep").is_file()


def test_another_snakefile_uses_the_installed_workflow_as_a_module(installation, tmp_path):
    manual = (ROOT / "docs/installation.md").read_text(encoding="utf-8")
    (tmp_path / "Snakefile").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    study = BY_MCMC | {"study": "mylab", "models": []}
    (with_data(tmp_path) / "config.yaml").write_text(yaml.safe_dump({"twostep": study}))
    snakemake = [installation / "bin/python", *SNAKEMAKE[1:], "--cores", 1]

    execute([*snakemake, "count_subjects"], cwd=tmp_path, env=NO_CHECKOUT)
    assert (tmp_path / "subject_count.txt").read_text().strip() == "6"
    study["models"] = ["M3"]
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"twostep": study}))
    plan = execute([*snakemake, "--dry-run"], cwd=tmp_path, env=NO_CHECKOUT).stdout
    assert {"twostep_fit_mcmc", "twostep_write_report"} <= set(jobs_in(plan))
    assert "twostep_read_trials" not in jobs_in(plan)


def test_init_keeps_a_file_that_exists_and_names_the_study_after_it(tmp_path):
    file = tmp_path / "drug 2024.yaml"
    init(file)
    assert load_study(yaml.safe_load(file.read_bytes())).settings.study == "drug_2024"
    file.write_text("mine")
    with pytest.raises(SystemExit, match="Name another file"):
        init(file)
    assert file.read_text() == "mine"


@pytest.mark.parametrize(
    ("given", "study", "cores", "executor"),
    [
        ("", "study.yaml", "all", None),
        ("a.yaml -n", "a.yaml", "all", None),
        ("--configfile a.yaml -c3", "a.yaml", "3", None),
        ("--profile profiles/slurm --configfile=a.yaml", "a.yaml", None, "slurm"),
    ],
)
def test_what_snakemake_makes_of_the_options(given, study, cores, executor, tmp_path, monkeypatch):
    from snakemake.cli import parse_args, parse_cores

    monkeypatch.chdir(tmp_path)
    Path("study.yaml").touch()
    Path("a.yaml").touch()
    _, options = parse_args(snakemake_arguments(given.split()))
    assert [str(file) for file in options.configfile] == [study]
    assert options.cores == (cores and parse_cores(cores))
    assert (options.executor, Path(options.snakefile)) == (executor, SNAKEFILE)
    assert not options.targets


@pytest.mark.parametrize(
    ("absent", "command"),
    [
        ("g++", r"apt-get install g\+\+ make|dnf install|xcode-select"),
        ("make", r"apt-get install g\+\+ make|dnf install|xcode-select"),
        ("cmdstan", f"install_cmdstan --version {CMDSTAN_VERSION}"),
    ],
)
def test_a_missing_tool_comes_with_its_command(absent, command, tmp_path, monkeypatch):
    for name in {"g++", "make"} - {absent}:
        (tmp_path / name).symlink_to(shutil.which("true"))
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path), "HOME": str(tmp_path)})
    with pytest.raises(InputError, match=command):
        find_cmdstan()


def test_a_cache_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TWOSTEP_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(InputError, match="Set TWOSTEP_CACHE"):
        cache.folder()


def test_a_scratch_folder_that_make_cannot_use_is_named(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/my scratch")
    with pytest.raises(InputError, match="Set TMPDIR"):
        find_cmdstan()


def test_the_environment_pins_all_that_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    *conda, pip = yaml.safe_load((ROOT / "envs/environment.yaml").read_bytes())["dependencies"]
    pinned = dict(pin.split("==") for pin in pip["pip"])
    for needed in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["cluster"]
    ):
        assert pinned[needed.name] in needed.specifier
    assert f"cmdstan={CMDSTAN_VERSION}" in conda
