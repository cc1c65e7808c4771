"""Put the chapters together as report.html: one file that loads nothing."""

import base64
import html
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jinja2
import yaml
from latex2mathml.converter import convert_to_element

from twostep.equations.typeset import equations
from twostep.layout import FigureFile
from twostep.report import references
from twostep.report.section import CHAPTERS
from twostep.results import Results

TEMPLATES = Path(__file__).parent / "templates"


def mathml(latex: str) -> str:
    """The converter leaves its text half escaped, so that is undone and then done in full."""
    # Without the space, it takes a first case such as {r} for an alignment, and drops it.
    root = convert_to_element(latex.replace(r"\begin{cases}", r"\begin{cases} \,"))
    root.attrib = {"displaystyle": "true"}
    for element in root.iter():
        element.text = element.text and html.unescape(element.text).replace("~", "\xa0")
    return ElementTree.tostring(root, encoding="unicode")


def render(results: Results, chapters: dict[str, list[dict[str, Any]]]) -> str:
    """`chapters` holds, for each chapter, what twostep.report.write.write_section returned."""

    def embedded(name: str) -> str:
        return base64.b64encode(
            results.path(FigureFile.png.format(name=name)).read_bytes()
        ).decode()

    record = results.record
    version, seed = record["versions"]["twostep"], record["seeds"]["study"]
    software = {
        "text": f"The analysis ran in twostep {version}, a Snakemake workflow (Mölder et al., "
        f"2021), with seed {seed}.",
        "references": [references.SNAKEMAKE],
    }
    paragraphs = [
        [
            item
            for section in chapters[name]
            for item in section["items"]
            if item["kind"] == "method"
        ]
        for name in chapters
    ] + [[software]]
    cited = {work for methods in paragraphs for method in methods for work in method["references"]}

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        record=record,
        titles=CHAPTERS,
        chapters=chapters,
        simulated=[source for source in record["datasets"] if results.simulated(source)],
        methods=[
            " ".join(dict.fromkeys(m["text"] for m in methods)) for methods in paragraphs if methods
        ],
        references=sorted(cited),
        settings=yaml.safe_dump(record["config"], allow_unicode=True, sort_keys=False),
        embedded=embedded,
        equations={
            m: {"trial": []} | equations(m) for m in results.study.models.values() if m.equations
        },
        mathml=cache(mathml),
    )
