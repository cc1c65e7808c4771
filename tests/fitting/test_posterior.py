from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from twostep.errors import InputError
from twostep.fitting.posterior import Posterior


@pytest.mark.parametrize("plain", [False, True])
def test_a_posterior_is_stored_whole(healthy, tmp_path, plain):
    if plain:
        healthy = replace(healthy, correlation=None, covariates=[], effect=healthy.effect[:, :, :0])
    healthy.write(file := tmp_path / "posterior.nc")
    stats = xr.load_dataset(file, group="sample_stats", engine="h5netcdf")
    read = replace(Posterior.read(file), stats={name: x.to_numpy() for name, x in stats.items()})
    np.testing.assert_equal(vars(read), vars(healthy))


def test_a_later_format_is_refused(healthy, tmp_path, monkeypatch):
    healthy.write(tmp_path / "posterior.nc")
    monkeypatch.setattr("twostep.fitting.posterior.FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="Upgrade"):
        Posterior.read(tmp_path / "posterior.nc")
