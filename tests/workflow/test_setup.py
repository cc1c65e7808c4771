"""./run's set-up, with stand-ins for the package manager and for micromamba's releases."""

import hashlib
import os
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support import ROOT, wait_until

TOOLS = "bash cat chmod curl cut dirname env flock mkdir mv perl rm sha256sum shasum sleep uname"

# Like the real ones, it refuses a folder that is in use. It waits while the file `hold` exists.
MANAGER = """#!/usr/bin/env bash
set -e
[[ "$1 $2 $3 $5" == "env create --prefix --file" && -f $6 && ! -e $4 ]]
mkdir -p "$4/bin" "$4/etc/conda/activate.d"
printf '#!/bin/sh\\necho "$@"\\n' >"$4/bin/python"
chmod +x "$4/bin/python"
echo "${0##*/}" >>"$HOME/builds"
while [[ -e $HOME/hold ]]; do sleep 0.05; done
[[ ! -e $HOME/offline ]]
echo "export CMDSTAN=$4/cmdstan" >"$4/etc/conda/activate.d/cmdstan.sh"
"""


class Machine:
    """A home folder with a checkout in it, and no programs but the ordinary ones."""

    def __init__(self, home):
        self.home, self.checkout, self.programs = home, home / "twostep", home / "bin"
        self.env = {"HOME": str(home), "PATH": str(self.programs)}
        shutil.copytree(ROOT / "envs", self.checkout / "envs")
        shutil.copy(ROOT / "run", self.checkout)
        self.programs.mkdir()
        for tool in filter(None, map(shutil.which, TOOLS.split())):
            (self.programs / Path(tool).name).symlink_to(tool)

    def install(self, name, text=MANAGER):
        (self.programs / name).write_text(text)
        (self.programs / name).chmod(0o755)

    def start(self, *arguments):
        return subprocess.Popen(
            [self.checkout / "run", *(arguments or ("exec", "env"))],
            cwd=self.home,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def run(self, *arguments, fails=False):
        process = self.start(*arguments)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    @property
    def builds(self):
        file = self.home / "builds"
        return file.read_text().split() if file.exists() else []


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def releases(machine):
    """What a loopback server hands out, by the ending of the name asked for."""
    files = {"": MANAGER.encode(), ".sha256": hashlib.sha256(MANAGER.encode()).hexdigest().encode()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(Path(self.path).suffix)
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        machine.env["TWOSTEP_MICROMAMBA_RELEASE"] = f"http://127.0.0.1:{server.server_port}"
        yield files
        server.shutdown()


@pytest.mark.parametrize("manager", ["micromamba", "mamba", "conda"])
def test_any_manager_builds_once_inside_the_checkout(machine, manager):
    machine.install(manager)
    machine.run()
    variables = machine.run().splitlines()
    assert machine.builds == [manager]
    assert f"CMDSTAN={machine.checkout}/.environment/conda/cmdstan" in variables
    assert "OPENBLAS_NUM_THREADS=1" in variables


def test_arguments_folder_and_exit_status_pass_through(machine):
    machine.install("conda")
    machine.run()
    assert machine.run("-n", "a b").endswith("twostep.cli run -n a b\n")
    assert machine.run("bench", "gradient").endswith("-m benchmarks gradient\n")
    output = machine.run("exec", "bash", "-c", 'echo "$PWD $1"; exit 3', "-", "a  b", fails=True)
    assert output == f"{machine.home} a  b\n"


@pytest.mark.parametrize("failing", ["ruff", "snakefmt", "snakemake", "mypy", "pytest", None])
def test_the_checks_fail_if_any_one_does(machine, failing):
    machine.install("conda")
    for tool in ("ruff", "snakefmt", "snakemake", "mypy", "pytest"):
        machine.install(tool, f"#!/bin/sh\necho {tool}\nexit {int(tool == failing)}\n")
    assert machine.run("test", fails=bool(failing)).split()[-1] == (failing or "pytest")


def test_new_pins_or_a_moved_checkout_rebuild(machine):
    machine.install("conda")
    machine.run()
    with (machine.checkout / "envs/environment.yaml").open("a") as pins:
        pins.write("      - six==1.16.0\n")
    machine.run()
    assert len(machine.builds) == 2
    machine.checkout = machine.checkout.rename(machine.home / "moved")
    assert f"CMDSTAN={machine.home}/moved/" in machine.run()


def test_a_killed_set_up_recovers(machine):
    machine.install("conda")
    (machine.home / "hold").touch()
    killed = machine.start()
    wait_until(lambda: machine.builds, killed)
    os.killpg(killed.pid, signal.SIGKILL)
    killed.communicate()
    (machine.home / "hold").unlink()
    assert "CMDSTAN=" in machine.run()


def test_a_failed_set_up_runs_nothing_and_recovers(machine):
    machine.install("conda")
    (machine.home / "offline").touch()
    output = machine.run(fails=True)
    assert "call ./run again" in output
    assert "PATH=" not in output
    (machine.home / "offline").unlink()
    assert "CMDSTAN=" in machine.run()


@pytest.mark.parametrize("absent", ["perl", "flock"])
def test_two_calls_at_once_share_one_build(machine, absent):
    (machine.programs / absent).unlink(missing_ok=True)
    if not any((machine.programs / tool).exists() for tool in ("perl", "flock")):
        pytest.skip("needs both flock and perl")
    machine.install("conda")
    (machine.home / "hold").touch()
    first = machine.start()
    wait_until(lambda: machine.builds, first)
    second = machine.start()
    assert "waiting" in second.stdout.readline()
    (machine.home / "hold").unlink()
    assert all("CMDSTAN=" in call.communicate()[0] for call in (first, second))
    assert machine.builds == ["conda"]


@pytest.mark.parametrize("name", ["my studies", "études"])
def test_an_awkward_checkout_gets_its_environment_in_the_cache(machine, name):
    machine.install("conda")
    machine.checkout = machine.checkout.rename(machine.home / name)
    assert f"CMDSTAN={machine.home}/.cache/twostep/" in machine.run()

    machine.env["XDG_CACHE_HOME"] = str(machine.checkout)
    assert "Set TWOSTEP_ENVIRONMENT" in machine.run(fails=True)
    machine.env["TWOSTEP_ENVIRONMENT"] = str(machine.home / "chosen")
    assert f"CMDSTAN={machine.home}/chosen/" in machine.run()


def test_micromamba_is_fetched_when_there_is_no_manager(machine, releases):
    assert "CMDSTAN=" in machine.run()
    assert machine.builds == ["micromamba"]


@pytest.mark.parametrize(
    ("ending", "served", "message"),
    [
        ("", MANAGER.encode()[:-10], "does not match its published checksum"),
        (".sha256", b"\n", "does not match its published checksum"),
        (".sha256", None, "could not download"),
    ],
    ids=["cut_off", "blank_checksum", "no_checksum"],
)
def test_an_unverified_micromamba_is_never_run(machine, releases, ending, served, message):
    whole, releases[ending] = releases[ending], served
    assert message in machine.run(fails=True)
    assert machine.builds == []
    releases[ending] = whole
    assert "CMDSTAN=" in machine.run()


@pytest.mark.parametrize(
    ("platform", "cause"), [("Darwin x86_64", "Intel"), ("Linux aarch64", "needs Rust")]
)
def test_a_platform_without_wheels_is_told_before_the_set_up(machine, platform, cause):
    machine.install("micromamba")
    (machine.programs / "uname").unlink()
    machine.install("uname", f"#!/bin/sh\necho {platform}\n")
    assert cause in machine.run(fails=True)
    assert machine.builds == []

    machine.install("cargo")
    machine.run(fails=platform.startswith("Darwin"))
