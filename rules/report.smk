# The record of the study, and its tables, figures and report, for any task.

from twostep.layout import FigureFile
from twostep.report.section import CHAPTERS


rule record_study:
    input:
        [OUT / source / Data.dataset for source in STUDY.sources],
    output:
        OUT / layout.RECORD,
    log:
        LOGS / "record_study.log",
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.code("record_study"),
        config=STUDY.config,
        task=STUDY.task.name,
        models={name: model.to_dict() for name, model in STUDY.models.items()},
        fit_seeds={
            f"{model} on {dataset}": STUDY.seed("fit", dataset, model)
            for dataset, model in STUDY.fits(STUDY.datasets)
        },
        files=PLAN.results,
    script:
        "../scripts/record_study.py"


for chapter in PLAN.chapters:

    rule:
        name:
            f"present_{chapter}"
        input:
            PLAN.paths(PLAN.chapter_inputs(chapter)),
            study=OUT / layout.RECORD,
        output:
            PLAN.paths(
                PLAN.chapter_outputs(chapter, FigureFile.pdf, FigureFile.caption)
            ),
            [
                report(
                    OUT / FigureFile.png.format(name=name),
                    caption=str(OUT.resolve() / FigureFile.caption.format(name=name)),
                    category=CHAPTERS[chapter],
                    labels={"figure": name},
                )
                for name in PLAN.figures(chapter)
            ],
        log:
            LOGS / f"present_{chapter}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            code=PLAN.report_code("present"),
            chapter=chapter,
        script:
            "../scripts/present.py"


rule write_report:
    input:
        RESULTS,
        study=OUT / layout.RECORD,
    output:
        OUT / layout.REPORT,
    log:
        LOGS / "write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=PLAN.report_code("write_report"),
        chapters=list(PLAN.chapters),
    script:
        "../scripts/write_report.py"
