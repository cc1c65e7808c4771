"""tests/stored holds the tables and fits that version 0.2.0 made of three simulated agents."""

import json

import arviz
import h5py
import numpy as np
import pandas as pd
import pytest

from tests.support import ROOT
from twostep.results import load_fit, load_results, load_table, load_trials

STORED = ROOT / "tests/stored"


def assert_stored(table, name):
    pd.testing.assert_frame_equal(
        table, pd.read_csv(STORED / name, dtype=table.dtypes.to_dict()), obj=name
    )


def test_the_study_describes_itself_as_it_was_run():
    results = load_results(STORED)
    assert results.record["versions"]["twostep"] == "0.2.0"
    assert (results.study.datasets, list(results.study.models)) == (["twin"], ["M2", "daw2011"])
    assert results.study.settings.method == "importance"
    assert not results.study.settings.correlated
    assert results.focal_model("twin") in results.study.models
    assert results.simulated("twin")


def test_beta_1_keeps_the_scale_that_it_was_fitted_on():
    scales = {p.name: p.scale for p in load_results(STORED).study.models["daw2011"].free}
    assert (scales["beta_1"], scales["w"]) == (None, "probit")


def test_every_table_opens_with_its_values():
    names = [file.relative_to(STORED).as_posix() for file in STORED.rglob("*.csv")]
    assert len(names) > 30
    for name in names:
        assert_stored(load_table(STORED, name), name)
    assert_stored(load_table(STORED, "table5"), "tables/table5.csv")
    assert_stored(load_trials(STORED, "twin"), "twin/trials.csv")


@pytest.mark.parametrize("model", ["M2", "daw2011"])
def test_every_fit_opens_with_its_values(model):
    fit, folder = load_fit(STORED, "twin", model), f"twin/fits/{model}"
    assert fit.diagnostics == json.loads((STORED / folder / "diagnostics.json").read_bytes())
    assert fit.grade == fit.diagnostics["grade"]
    for name in ("group", "subjects", "trialwise"):
        assert_stored(getattr(fit, name), f"{folder}/{name}.csv")
    with h5py.File(STORED / folder / "posterior.nc") as file:
        for name in ("group_mean", "group_sd", "theta"):
            np.testing.assert_array_equal(fit.posterior["posterior"][name], file["posterior"][name])
    summary = arviz.summary(fit.posterior, var_names=["group_mean", "group_sd"], round_to="none")
    np.testing.assert_allclose(summary["mean"], fit.group["mean"])
