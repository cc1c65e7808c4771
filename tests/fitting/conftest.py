import numpy as np
import pytest

from twostep.fitting.posterior import Posterior


@pytest.fixture
def healthy():
    """Independent draws, under names that a file format might mangle."""
    rng, shape = np.random.default_rng(0), (4, 960)
    r = rng.uniform(-0.5, 0.5, (*shape, 1, 1))
    return Posterior(
        mean=rng.normal(size=(*shape, 2)),
        sd=rng.normal(5, 1, (*shape, 2)),
        effect=rng.normal(size=(*shape, 1, 2)),
        theta=rng.normal(size=(*shape, 3, 2)).astype(np.float32),
        subjects=["007", "<b>", "é/x"],
        parameters=["phi", "rho"],
        covariates=["group[=1]"],
        correlation=np.where(np.eye(2), 1, r),
        stats={"diverging": np.zeros(shape, bool)},
    )
