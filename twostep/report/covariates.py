"""Effects of covariates, and differences between groups, on the models' group level."""

from collections.abc import Iterator

import pandas as pd

from twostep.analysis.influence import Finding, in_words, notable
from twostep.analysis.verdicts import listed
from twostep.fitting.grades import CAUTION
from twostep.layout import INFLUENCE, Data, FitFile, fit_folder
from twostep.report import marks, style
from twostep.report.cells import count, estimate, estimates
from twostep.report.diagnostics import cautions, meaningless
from twostep.report.items import Figure, Item, Method, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results

MOST_LEVELS_IN_PAIRS = 4  # beyond this, the plot sets each level against the reference only
MOST_IN_VERDICT, MOST_PEOPLE_IN_VERDICT = 8, 4
INTERVAL = ("estimate", "ci_low", "ci_high")


def _effects(results: Results, dataset: str, model: str) -> pd.DataFrame:
    labels = style.effect_labels(results.json(dataset, Data.dataset)["covariates"])
    table = results.stacked_fits([(dataset, model)], FitFile.group)
    table = table[table["quantity"].isin(list(labels))].rename(columns={"quantity": "covariate"})
    table.insert(4, "effect", [labels[column] for column in table["covariate"]])
    return table


def _plotted(results: Results, dataset: str, model: str) -> pd.DataFrame:
    """The effects, and the differences between two levels of which neither is the reference."""
    tables = [_effects(results, dataset, model)]
    pairs = results.table(fit_folder(dataset, model), FitFile.contrasts)
    for entry in results.json(dataset, Data.dataset)["covariates"]:
        if 2 < len(levels := entry.get("levels", [])) <= MOST_LEVELS_IN_PAIRS:
            rows = pairs[pairs["covariate"] == entry["name"]]
            rows = rows[rows["level"].isin(levels[1:]) & rows["versus"].isin(levels[1:])]
            tables.append(
                rows.assign(effect=f"{entry['name']}: " + rows["level"] + " − " + rows["versus"])
            )
    return pd.concat(tables, ignore_index=True)


def influential(
    results: Results, dataset: str, rows: pd.DataFrame, file: str, doubt: str
) -> Iterator[Item]:
    """`rows` are those that influence.notable gives, each with its `effect` in words."""
    if rows.empty:
        label = style.dataset_label(results, dataset)
        yield Text(f"In {label}, no effect was found to rest on one person.")
        return
    both = {
        heading: list(map(estimate, *(rows[f"{name}{suffix}"] for name in INTERVAL)))
        for heading, suffix in (("with them", ""), ("without them", "_without"))
    }
    names = "the effect on " + rows["effect"]
    sentences = list(map(in_words, rows["finding"], names, rows["subject"], *both.values()))
    if more := sentences[MOST_PEOPLE_IN_VERDICT:]:
        sentences[-len(more) :] = [f"The table of influential people has {len(more)} more."]
    warning = any(rows["finding"] != Finding.BORDERLINE)
    yield Verdict(dataset, " ".join([*sentences, doubt]), warning=warning)
    shown = rows.assign(dataset=dataset)[["dataset", "effect", "subject", "finding"]].assign(**both)
    caption = f"Estimates with 95% intervals. {file} has everyone who was tried."
    yield Table(None, "Influential people", shown, caption)


def _influence(results: Results, dataset: str) -> Iterator[Item]:
    labels = style.effect_labels(results.json(dataset, Data.dataset)["covariates"])
    rows = notable(results.table(dataset, INFLUENCE), ["covariate", "parameter"])
    rows["effect"] = [f"{p} ({labels[c]})" for p, c in rows[["parameter", "covariate"]].to_numpy()]
    doubt = "Some of the refits are only usable with caution." * any(
        rows["grade_without"] == CAUTION
    )
    yield from influential(results, dataset, rows, INFLUENCE, doubt)


def _verdict(fit: tuple[str, str], effects: pd.DataFrame) -> Verdict:
    dataset, model = fit
    clear = effects[marks.excludes_zero(effects, "hdi")]
    total = count(len(effects), "effect")
    if clear.empty:
        text = (
            f"Under {model}, the 95% HDI includes 0 for all {total}. That does not show that they "
            "are 0."
        )
        return Verdict(dataset, text, [fit])
    named = clear["parameter"] + " (" + clear["effect"] + ") " + estimates(clear, "mean", "hdi")
    found = list(named.head(MOST_IN_VERDICT))
    found += [f"{len(clear) - len(found)} more"] if len(clear) > len(found) else []
    text = (
        f"Under {model}, the 95% HDI excludes 0 for {len(clear)} of {total}: {listed(found)}. "
        "The intervals are not adjusted for their number."
    )
    return Verdict(dataset, text, [fit])


def _shown(table: pd.DataFrame, fits: list[tuple[str, str]], columns: list[str]) -> pd.DataFrame:
    rows = table.loc[[fit in fits for fit in zip(table["dataset"], table["model"], strict=True)]]
    keys = ["dataset", "model", "parameter", *columns]
    return rows[keys].assign(**{"mean [95% HDI]": estimates(rows, "mean", "hdi")})


def covariate_effects(results: Results, section: Section) -> Iterator[Item]:
    study = results.study
    focal = results.focal_fits(section.datasets)
    plotted = {fit: _plotted(results, *fit) for fit in focal}
    heights = [
        0.25
        + marks.rows_for(len(study.models[model].free))
        * marks.forest_height(list(rows["effect"].unique()))
        for (_, model), rows in plotted.items()
    ]
    figure, blocks = marks.blocks(heights)
    for block, (fit, effects) in zip(blocks, plotted.items(), strict=True):
        if refusal := meaningless(results, fit, "effects"):
            yield refusal
        else:
            yield _verdict(fit, effects)
            yield from _influence(results, fit[0])
        free, colour = study.models[fit[1]].free, style.colour(results, fit[0])
        panels = marks.block_panels(
            block, style.fit_label(results, *fit), len(free), marks.COLUMNS, sharey=True
        )
        for axes, parameter in zip(panels, free, strict=True):
            rows = effects[effects["parameter"] == parameter.name]
            marks.forest(
                axes, list(rows["effect"]), rows["mean"], rows["hdi_low"], rows["hdi_high"], colour
            )
            axes.set_title(style.scale_label(parameter))
    caption = (
        "Change in each parameter's group mean for one SD of a numeric covariate, or between two "
        "groups, with the other covariates held constant: posterior mean and 95% HDI. A point is "
        "filled where the interval excludes 0."
    ) + cautions(results, focal)
    yield Figure(section.figures[0], "Effects on the model's parameters", figure, caption, focal)

    fits = study.fits(section.datasets)
    table = pd.concat([_effects(results, *fit) for fit in fits], ignore_index=True)
    caption = f"{style.SCALES} The file has every fitted model.{cautions(results, focal)}"
    shown = _shown(table, focal, ["effect"])
    yield Table(section.tables[0], "Effects of covariates", table, caption, shown, focal)
    table = results.stacked_fits(fits, FitFile.contrasts)
    caption = (
        "A row with a second level is the first minus the second; one without is the level's own "
        f"mean. {caption}"
    )
    shown = _shown(table, focal, ["covariate", "level", "versus"])
    yield Table(section.tables[1], "Group means and contrasts", table, caption, shown, focal)
    yield Method(
        "Covariates entered the group mean of every parameter linearly and together: numeric "
        "ones z-scored across subjects, categorical ones as centred indicators. Their priors "
        "were Normal around 0, with half the scale of the prior on the group SD. Effects are "
        "given as posterior means with 95% highest-density intervals. Each subject's influence on "
        "them was approximated, and the model was refitted without each one who might have "
        "changed an effect."
    )
