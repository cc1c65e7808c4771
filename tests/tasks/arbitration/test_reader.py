import http.server
import shutil
import threading

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

from tests.tasks.arbitration.test_support import CHOICES, read, real, sessions  # noqa: F401
from twostep.data.download import ensure
from twostep.errors import InputError
from twostep.study.load import read_study
from twostep.tasks.arbitration import matfile, source
from twostep.tasks.arbitration.reader import read_dataset

# ruff: noqa: F811


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Five subjects' files and their main trials. A quarter of sbj02's choices timed out."""
    folder, rng, trials = tmp_path_factory.mktemp("written"), np.random.default_rng(5), []
    for n in range(1, 6):
        played = sessions(rng, 2)
        for session in played:
            session[["rt1", "rt2"]] = rng.uniform(300, 900, (len(session), 2))
            session[["onset1", "onset2", "onset3"]] = np.arange(3 * len(session)).reshape(-1, 3)
            session["timeout1"] = session["trial"] % 2 * (n == 2)
        matfile.write_sessions(played[:1], folder / f"sbj0{n}_pre_info.mat")
        matfile.write_sessions(played[1:], folder / f"sbj0{n}_fmri_info.mat")
        trials += played[1:]
    return folder, pd.concat(trials, ignore_index=True)


@pytest.fixture
def folder(written, tmp_path):
    return shutil.copytree(written[0], tmp_path / "lab [1] données")


def test_the_real_files(real):
    main = real.trials[real.trials["scored"] == 1]
    assert (real.record["subjects"], real.record["trials"], len(main)) == (24, 7277, 7277)
    assert len(main.groupby(["subject", "session"])) == 121 and len(real.trials) == 7277 + 24 * 40
    timeouts = real.quality.set_index("subject")["timeouts"]
    assert (timeouts.sum(), timeouts["sbj16"], timeouts["sbj24"]) == (412, 239, 77)
    assert real.record["published_sample"] and not real.record["simulated"]
    first = main[main["subject"] == "sbj16"].iloc[0]  # as its event log has it
    times = first[["onset1", "onset2", "onset3", "rt1"]].to_list()
    assert times == pytest.approx([8.135, 13.133, 17.262, 1102], rel=1e-3)


def test_what_is_written_is_read(written, folder):
    dataset, expected = read(folder), written[1]
    main = dataset.trials.query("training == 0").reset_index(drop=True)
    pd.testing.assert_frame_equal(main[list(expected)], expected, check_dtype=False)
    assert (dataset.trials.groupby("subject").head(40)["scored"] == 0).all()
    assert list(dataset.quality["flags"] != "") == [False, True, False, False, False]
    assert not dataset.record["published_sample"] and not dataset.record["citation"]


def test_exclusions_and_covariates(folder):
    (folder / "people.csv").write_text("id,age\nsbj05,40\nsbj03,30\nsbj01,20\n")
    dataset = read(
        folder,
        exclude={"subjects": ["sbj04"], "max_share_missed": 0.2},
        covariates={"path": "people.csv", "subject": "id", "columns": ["age"]},
    )
    assert list(dataset.exclusions["subject"]) == ["sbj02", "sbj04"]
    assert list(dataset.trials["subject"].unique()) == ["sbj01", "sbj03", "sbj05"]
    assert list(dataset.covariates["age"]) == [-1, 0, 1]
    with pytest.raises(InputError, match="names subjects who have no trials"):
        read(folder, subjects=["sbj1"])


def alter(file, name, place, value):
    content = loadmat(file)
    content[name][0, 1][place] = value
    savemat(file, {key: content[key] for key in (matfile.BEHAVIOUR, matfile.EVENTS)})


@pytest.mark.parametrize(
    ("column", "value"),
    [(3, 5), (5, 1), (6, 1), (7, 0), (8, 1.5), (1, np.nan), (16, 0.5), (19, 11)],
)
def test_a_bad_cell_is_refused_with_its_place(folder, column, value):
    alter(folder / "sbj03_fmri_info.mat", matfile.BEHAVIOUR, (6, column - 1), value)
    with pytest.raises(
        InputError, match=f"sbj03_fmri_info.mat, session 2, row 7, column {column} "
    ):
        read(folder)


def test_all_faulty_files_are_reported_at_once(folder):
    alter(folder / "sbj01_fmri_info.mat", matfile.EVENTS, (6, 1), 24)
    cut = folder / "sbj02_fmri_info.mat"
    cut.write_bytes(cut.read_bytes()[:3000])
    (folder / "sbj03_pre_info.mat").rename(folder / "somebody_pre_info.mat")
    shutil.copy(folder / "sbj04_fmri_info.mat", folder / "sbj05_fmri_info.mat")
    with pytest.raises(InputError) as refusal:
        read(folder)
    for fault in ("does not log", "not a whole", "Number them", "only one file", "occur twice"):
        assert fault in str(refusal.value)
    refusal.match("from subject 'sbj04', session 1, trial 1 and from subject 'sbj05'")


def test_an_impossible_time_is_unknown_and_many_are_refused(folder):
    alter(folder / "sbj03_fmri_info.mat", matfile.BEHAVIOUR, (6, 8), -0.2)
    dataset = read(folder)
    unknown = dataset.trials.loc[dataset.trials["rt1"].isna(), ["subject", "session", "trial"]]
    assert unknown.to_numpy().tolist() == [["sbj03", "2", 7]]
    assert "Column 'rt1' has an impossible value in 1 of" in dataset.record["notes"][0]
    alter(folder / "sbj03_fmri_info.mat", matfile.BEHAVIOUR, (slice(None), 8), np.nan)
    with pytest.raises(InputError, match="too many impossible values"):
        read(folder)


def test_other_files_are_named_and_ids_must_differ_by_more_than_zeros(folder):
    (folder / "late").mkdir()
    for kind in ("pre", "fmri"):
        (folder / f"sbj05_{kind}_info.mat").rename(folder / f"late/sbj05_{kind}_info.mat")
    files = ["late/sbj05_fmri_info.mat", "late/sbj05_pre_info.mat"]
    assert read(folder).exclusions["file"].tolist() == files
    for kind in ("pre", "fmri"):
        (folder / f"late/sbj05_{kind}_info.mat").rename(folder / f"sbj1_{kind}_info.mat")
    with pytest.raises(InputError, match="'sbj01', 'sbj1'"):
        read(folder)


def test_other_files_cannot_pass_for_the_download(folder):
    entry, files = {"format": "kim2019", **CHOICES}, sorted(folder.iterdir())
    with pytest.raises(InputError, match="not the authors'"):
        read_dataset("kim", entry, files, source.places_of(folder))


def test_download_by_blob_id_from_a_stand_in(public_data, real, tmp_path):
    files = {blob: name for name, blob in source.manifest("git_blob").items()}

    class Blobs(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            raw = self.headers["Accept"] == "application/vnd.github.raw+json"
            file = public_data / "kim2019" / files[self.path.removeprefix("/git/blobs/")]
            body = file.read_bytes() if raw else b'{"encoding": "base64"}'
            self.send_response(200 if raw else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Blobs) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/git/blobs/"
        try:
            fetched = ensure(source.download_of({"url": url}), tmp_path)
        finally:
            server.shutdown()
    assert read(fetched).record["published_sample"]
    assert not read(fetched, exclude={"subjects": ["sbj16"]}).record["published_sample"]


@pytest.mark.parametrize(
    ("settings", "entry", "message"),
    [
        ({"models": ["arbitration", "arbitration_replication"]}, {}, "cannot be compared"),
        (
            {"models": ["arbitration_replication"], "analyses": {"parameter_recovery": True}},
            {},
            "cannot be recovered",
        ),
        ({"analyses": {"reliability": True}}, {}, "analyses: unknown key 'reliability'"),
        ({}, {"kalman": "paper"}, "datasets.kim: unknown key 'kalman'"),
        ({}, {"path": "x", "simulate": {"subjects": 1, "sessions": 1}}, "cannot go with"),
    ],
)
def test_senseless_studies_are_refused(settings, entry, message):
    datasets = {"kim": {"format": "kim2019", **entry}}
    with pytest.raises(InputError, match=message):
        read_study({"study": "s", "datasets": datasets, **settings}, [])
