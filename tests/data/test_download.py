"""Downloads from a stand-in server on loopback, and when the workflow reads data again."""

import hashlib
import io
import os
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.lab import MINIMAL, lab_trials
from tests.support import jobs_in, planned_jobs, run_workflow
from twostep.data import download
from twostep.errors import InputError
from twostep.files import read_table
from twostep.tasks.daw.data.settings import places_of, trial_files

TABLE = lab_trials().to_csv(index=False).encode()
MEMBERS = {"self_report_study1.csv": 1, "twostep_data_study1/*.csv": 2}


class StandIn(BaseHTTPRequestHandler):
    """Commits the server's faults, one for each request, and then serves its body."""

    def do_GET(self):
        self.server.requests += 1
        fault = self.server.faults.pop(0) if self.server.faults else None
        self.send_response(fault if isinstance(fault, int) else 200)
        if fault == 429:
            self.send_header("Retry-After", "7")
        if fault == "cut with length":
            self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body[: len(self.server.body) // 2 if fault else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.body, server.faults, server.requests, server.pauses = TABLE, [], 0, []
        server.url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setattr(download, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def one_file(server):
    files = {"trials.csv": hashlib.sha256(TABLE).hexdigest()}
    return {"folder": "lab", "url": server.url, "files": files}


def experiment_zip(server, people=("a", "b")):
    """Made-up people in the layout of Gillan's files. Each misses trial 3 at the second stage."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("Experiment 1/self_report_study1.csv", '"","subj.x"\n1,"a"\n2,"b"\n')
        for person in people:
            archive.writestr(
                f"Experiment 1/twostep_data_study1/{person}.csv",
                f"AgeDropdown,30\n{person},INSTRUCT,page_1,900\n\n"
                "1,.5,.5,.5,.5,left,1,700,true,right,2,2,600,1,1\n"
                "2,.5,.5,.5,.5,right,2,700,false,left,1,2,600,0,1\n"
                "3,.5,.5,.5,.5,right,2,700,true,-1,2,3,-1,-1,1\n",
            )
    server.body = buffer.getvalue()
    return {"folder": "lab", "url": server.url, "members": MEMBERS}


def visible(folder):
    return sorted(f.name for f in folder.rglob("*") if f.is_file() and f.suffix != ".lock")


@pytest.mark.parametrize("kind", [one_file, experiment_zip])
def test_a_download_outlasts_a_429_and_cut_streams(server, tmp_path, kind):
    server.faults = [429, "cut with length", "cut without length", 503]
    folder = download.ensure(kind(server), tmp_path)
    assert server.pauses == [7, *download.PAUSES[1:]]
    if kind is one_file:
        assert (folder / "trials.csv").read_bytes() == TABLE
    else:
        assert visible(tmp_path) == ["a.csv", "b.csv", "self_report_study1.csv"]
    download.ensure(kind(server), tmp_path)
    assert server.requests == 5


@pytest.mark.parametrize("kind", [one_file, experiment_zip])
@pytest.mark.parametrize(("faults", "requests"), [(["cut without length"] * 5, 5), ([404], 1)])
def test_a_failed_download_leaves_nothing(server, tmp_path, kind, faults, requests):
    server.faults = list(faults)
    with pytest.raises(InputError, match="fetch the data yourself"):
        download.ensure(kind(server), tmp_path)
    assert (server.requests, visible(tmp_path)) == (requests, [])


def test_a_zip_must_hold_what_was_asked_for(server, tmp_path):
    with pytest.raises(InputError, match="holds 1 of 2 files"):
        download.ensure(experiment_zip(server, ["a"]), tmp_path)
    assert not (tmp_path / "lab").exists()


def test_studies_that_start_together_download_once(server, tmp_path):
    settings = experiment_zip(server)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(download.ensure, [settings] * 4, [tmp_path] * 4))
    assert (server.requests, len(visible(tmp_path))) == (1, 3)


def test_the_workflow_downloads_once_and_follows_the_files(server, tmp_path, monkeypatch):
    monkeypatch.delenv("TWOSTEP_DATA", raising=False)
    entry = {"format": "gillan2016", "download": experiment_zip(server)}
    study = {"study": "lab", "models": [], "datasets": {"cohort": entry}}
    target, both = "results/lab/cohort/trials.csv", {"download": 1, "read_trials": 1}
    assert jobs_in(run_workflow(tmp_path, study, target).stdout) == both
    columns = ["subject", "trial", "choice1", "state", "choice2", "reward"]
    assert read_table(tmp_path / target)[columns].to_numpy().tolist() == [
        [person, *trial] for person in "ab" for trial in ([1, 1, 1, 2, 1], [2, 2, 1, 1, 0])
    ]
    assert not planned_jobs(tmp_path, study, target)

    file = tmp_path / "data/lab/twostep_data_study1/a.csv"
    file.write_text(file.read_text().replace("600,1,1", "600,7,1"))
    os.utime(file, (0, 0))
    refused = run_workflow(tmp_path, study, target, check=False)
    assert "a.csv, row 4, column 'reward': '7'" in refused.stdout
    assert not (tmp_path / target).exists()
    assert server.requests == 1


def test_the_digest_follows_contents_and_names_but_not_dates(tmp_path):
    (tmp_path / "raw").mkdir()
    entry = MINIMAL | {"path": "raw", "subjects": "ids.txt", "covariates": {"path": "people.csv"}}
    for name in ("raw/a.csv", "ids.txt", "people.csv"):
        (tmp_path / name).write_text("1")
    first = places_of(entry, tmp_path).digest(entry, trial_files)
    os.utime(tmp_path / "raw/a.csv", (0, 0))
    assert places_of(entry, tmp_path).digest(entry, trial_files) == first
    seen = [first]
    for change in (
        lambda: (tmp_path / "raw/a.csv").write_text("2"),
        lambda: (tmp_path / "raw/b.csv").write_text("3"),
        lambda: (tmp_path / "raw/a.csv").unlink(),
        lambda: (tmp_path / "raw/b.csv").rename(tmp_path / "raw/c.csv"),
        lambda: (tmp_path / "ids.txt").write_text("2"),
        lambda: (tmp_path / "people.csv").write_text("4"),
    ):
        change()
        assert places_of(entry, tmp_path).digest(entry, trial_files) not in seen
        seen.append(places_of(entry, tmp_path).digest(entry, trial_files))
