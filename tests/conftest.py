import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

# Every test, and every workflow that a test starts, shares one build of each compiled model.
os.environ.setdefault("TWOSTEP_CACHE", str(ROOT / ".snakemake" / "compiled"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """A test is slow if its module runs the workflow."""
    for item in items:
        if {"run_workflow", "execute", "fitted_study"} & set(vars(item.module)):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("TWOSTEP_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs public data: set TWOSTEP_DATA to the folder that holds it")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def reference(public_data):
    folder = public_data.parent / "reference"
    if not folder.is_dir():
        pytest.skip("needs the independent values in a folder `reference` beside TWOSTEP_DATA")
    return folder
