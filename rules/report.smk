# Tables, figures and the report, for any task. The task's own rules set SECTIONS.

from dataclasses import asdict

from twostep.workflow.fingerprint import LIBRARY
from twostep.report.outline import all_fits
from twostep.report.section import CHAPTERS, by_chapter

CONTENTS = by_chapter(SECTIONS)
TEMPLATES = sorted((LIBRARY / "report/templates").iterdir())


rule record_study:
    input:
        expand(OUT / "{source}/dataset.json", source=STUDY.sources),
    output:
        OUT / "study.json",
    log:
        LOGS / "record_study.log",
    conda:
        ENVIRONMENT
    params:
        code=code("record_study"),
        settings=SETTINGS,
        task=STUDY.task.name,
        models={name: model.to_dict() for name, model in STUDY.models.items()},
        fit_seeds={
            f"{model} on {dataset}": STUDY.seed("fit", dataset, model)
            for dataset, model in all_fits(STUDY, STUDY.datasets)
        },
    script:
        "../scripts/record_study.py"


for chapter, sections in CONTENTS.items():
    figures = [name for section in sections for name in section.figures]

    rule:
        name:
            f"present_{chapter}"
        input:
            sorted({OUT / file for section in sections for file in section.inputs}),
            study=OUT / "study.json",
        output:
            [
                OUT / f"tables/{name}.csv"
                for section in sections
                for name in section.tables
            ],
            [OUT / f"figures/{name}.pdf" for name in figures],
            [OUT / f"captions/{name}.rst" for name in figures],
            [
                report(
                    OUT / f"figures/{name}.png",
                    caption=str(OUT.resolve() / f"captions/{name}.rst"),
                    category=CHAPTERS[chapter],
                    labels={"figure": name},
                )
                for name in figures
            ],
            chapter=OUT / f"captions/{chapter}.json",
        log:
            LOGS / f"present_{chapter}.log",
        conda:
            ENVIRONMENT
        params:
            code=code(
                "present", *(file for section in sections for file in section.code)
            ),
            sections=[asdict(section) for section in sections],
        script:
            "../scripts/present.py"


rule write_report:
    input:
        study=OUT / "study.json",
        chapters=expand(OUT / "captions/{chapter}.json", chapter=CONTENTS),
        figures=[
            OUT / f"figures/{name}.png"
            for section in SECTIONS
            for name in section.figures
        ],
    output:
        OUT / "report.html",
    log:
        LOGS / "write_report.log",
    conda:
        ENVIRONMENT
    params:
        code=code("write_report", *TEMPLATES),
    script:
        "../scripts/write_report.py"
