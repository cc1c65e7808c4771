"""The same subjects measured twice: differences between sessions, and reliability."""

from collections.abc import Iterator

from twostep.fitting.grades import FAILED
from twostep.report import marks, style
from twostep.report.cells import estimates
from twostep.report.diagnostics import meaningless
from twostep.report.items import Figure, Item, Method, Table, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.daw.layout import HalfReliability, SessionContrasts, SessionReliability


def contrasts(results: Results, section: Section) -> Iterator[Item]:
    study = results.study
    table = results.stacked(section.datasets, SessionContrasts.table)
    table["pair"] = table["session"] + " − " + table["versus"]
    models = dict(results.focal_fits(section.datasets))
    focal = table["model"].isna() | (table["model"] == table["dataset"].map(models))
    plotted = {source: table[focal & (table["dataset"] == source)] for source in section.datasets}
    heights = [
        0.25
        + marks.rows_for(rows["measure"].nunique())
        * marks.forest_height(list(rows["pair"].unique()))
        for rows in plotted.values()
    ]
    figure, blocks = marks.blocks(heights)
    fits = []
    for block, (source, rows) in zip(blocks, plotted.items(), strict=True):
        own = [(session, models[source]) for session in study.sessions(source) if source in models]
        fits += own
        yield Verdict(source, results.json(source, SessionContrasts.verdict)["verdict"], own)
        yield from filter(None, (meaningless(results, fit, "parameters") for fit in own))
        labels = {
            p.name: style.scale_label(p) for _, model in own for p in study.models[model].free
        }
        measures = rows.groupby("measure", sort=False)
        title = style.dataset_label(results, source)
        panels = marks.block_panels(block, title, len(measures), marks.COLUMNS, sharey=True)
        for axes, (measure, pairs) in zip(panels, measures, strict=True):
            ends = pairs["ci_low"], pairs["ci_high"]
            marks.forest(axes, list(pairs["pair"]), pairs["difference"], *ends, style.BLUE)
            axes.set_title(labels.get(str(measure), str(measure)))
    caption = (
        "Mean difference within subjects, with its 95% interval, for the stay scores and the "
        "focal model's parameters. A point is filled where the interval excludes 0. The "
        "intervals are not adjusted for their number."
    )
    yield Figure("session_contrasts", "Paired differences between sessions", figure, caption, fits)
    rows = table[focal]
    shown = rows[["dataset", "model", "measure", "pair"]].rename(columns={"pair": "sessions"})
    shown = shown.assign(
        **{"difference [95% CI]": estimates(rows, "difference", "ci")}, p=rows["p"], n=rows["n"]
    )
    caption = f"{style.SCALES} The file has every fitted model."
    yield Table(
        "session_contrasts", "Session contrasts", table.drop(columns="pair"), caption, shown, fits
    )
    yield Method(
        "Sessions were analysed and fitted separately, in the subjects who had all of them. Stay "
        "scores were compared by paired t-tests. Parameters were compared by t-tests on the "
        "posterior group means, whose errors were taken to correlate as the subjects' influences "
        "on them did."
    )


def between_halves(results: Results, section: Section) -> Iterator[Item]:
    return _reliability(results, section, HalfReliability.table, HalfReliability.verdict)


def between_sessions(results: Results, section: Section) -> Iterator[Item]:
    return _reliability(results, section, SessionReliability.table, SessionReliability.verdict)


def _reliability(results: Results, section: Section, file: str, verdict: str) -> Iterator[Item]:
    name = section.tables[0]
    table = results.stacked(section.datasets, file)
    groups = list(table.groupby(["dataset", "between"], sort=False))
    height = max(marks.forest_height(list(rows["measure"])) for _, rows in groups) + 0.35
    figure, panels = style.wrapped_panels(len(groups), 2, height)
    for dataset in section.datasets:
        failed = FAILED in set(table.loc[table["dataset"] == dataset, "grade"])
        yield Verdict(dataset, results.json(dataset, verdict)["verdict"], warning=failed)
    for axes, ((_, between), rows) in zip(panels, groups, strict=True):
        dataset = rows["dataset"].iloc[0]
        colour = style.colour(results, dataset)
        marks.forest(
            axes, list(rows["measure"]), rows["r"], rows["ci_low"], rows["ci_high"], colour
        )
        grades = list(rows["grade"].dropna())
        lines = [style.dataset_label(results, dataset), f"Between {between}"]
        lines += [f"{results.focal_model(dataset)}, worst fit {grade}" for grade in set(grades)]
        axes.set_title("\n".join(style.wrap(line, 42) for line in lines))
        axes.set(xlim=(-1.03, 1.03), xticks=[-1, -0.5, 0, 0.5, 1], xlabel="Correlation")
    caption = (
        "Correlation across subjects between two separate estimates of each measure, with its 95% "
        "interval; a point is filled where that excludes 0. Noise in each estimate attenuates it."
    )
    yield Figure(name, section.title, figure, caption)
    shown = table[["dataset", "measure", "between", "grade", "n"]]
    shown = shown.assign(**{"r [95% CI]": estimates(table, "r", "ci")})
    yield Table(name, "Correlations", table, shown=shown)
    yield Method(
        f"{section.title} was the Pearson correlation, across subjects, of estimates that were "
        "made separately for each."
    )
