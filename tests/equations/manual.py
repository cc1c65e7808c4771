"""The worked example, taken from the manual itself."""

import re

import yaml

from tests.support import ROOT
from twostep.tasks.daw.definition import DAW

MANUAL = (ROOT / "docs/own-models.md").read_text(encoding="utf-8")
EXAMPLE, _SETTINGS = (
    re.search(f"```{kind}\n(.*?)```", MANUAL, re.S)[1] for kind in ("python", "yaml")
)
SETTINGS = yaml.safe_load(_SETTINGS)


def own_model(folder, text, **keys):
    """M5 with a lab's file."""
    (folder / "surprise.py").write_text(text, encoding="utf-8")
    return DAW.model("own", {"bonuses": ["bandit"], "equations": ["surprise.py"], **keys}, folder)
