"""Put the chapters together as one file."""

from pathlib import Path

from job import inputs, outputs, params
from twostep.files import read_json, whole
from twostep.layout import CHAPTER, OUTDATED
from twostep.report.page import render
from twostep.results import Results

results = Results(Path(inputs.study).parent, read_json(inputs.study))
chapters = {name: results.json(CHAPTER.format(name=name)) for name in params.chapters}
with whole(outputs[0]) as file:
    file.write_text(render(results, chapters), encoding="utf-8")
(results.folder / OUTDATED).unlink(missing_ok=True)
