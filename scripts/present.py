"""Write the tables, figures and captions of one chapter of the report."""

from pathlib import Path

from job import inputs, params
from twostep.files import read_json, write_json
from twostep.layout import CHAPTER
from twostep.report.section import by_chapter
from twostep.report.write import write_section
from twostep.results import Results

results = Results(Path(inputs.study).parent, read_json(inputs.study))
sections = by_chapter(results.study.task.sections(results.study))[params.chapter]
shown = [written for section in sections if (written := write_section(section, results))]
write_json(shown, results.folder / CHAPTER.format(name=params.chapter))
