"""The model-based weight by condition, and switching against it."""

from collections.abc import Iterator

from twostep.fitting.grades import FAILED
from twostep.report import marks, style
from twostep.report.items import Figure, Item, Method, Table, Text, Verdict
from twostep.report.section import Section
from twostep.results import Results
from twostep.tasks.arbitration.layout import Weight
from twostep.tasks.arbitration.report.shared import MEANS, anova_text, draw_cells, shown_anova
from twostep.tasks.arbitration.weight import SWITCHING_FACTORS, WITHIN

SPLITS = {"switching": "B  Split over all trials", WITHIN: "C  Split within conditions"}


def weight(results: Results, section: Section) -> Iterator[Item]:
    fits = results.focal_fits(section.datasets)
    figure, blocks = marks.blocks([2.8] * len(fits))
    for block, fit in zip(blocks, fits, strict=True):
        dataset, model = fit
        first, *others = marks.block_panels(block, style.fit_label(results, *fit), 3, 3)
        draw_cells(first, results.table(dataset, Weight.conditions), "weight_mb")
        first.set(title="A  Weight by condition", ylabel="Model-based weight")
        switching = results.table(dataset, Weight.switching)
        for axes, (measure, title) in zip(others, SPLITS.items(), strict=True):
            draw_cells(axes, switching, measure, SWITCHING_FACTORS, ["goal stays", "goal changes"])
            axes.set(title=title, xlabel="Model-based weight", ylabel="Share of switches")
            axes.set_ylim(-0.02, 1.02)
        for axes in (first, *others):
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.24))

        by_condition = results.table(dataset, Weight.anova)
        by_weight = results.table(dataset, Weight.switching_anova)
        text = (
            f"The model-based weight under {model}: {anova_text(by_condition, 'weight_mb')}. "
            f"Switching by that weight: {anova_text(by_weight, 'switching')}. With the weight "
            f"split within conditions: {anova_text(by_weight, WITHIN)}."
        )
        if results.grade(*fit) == FAILED:
            text = f"The fit of {model} failed, so its model-based weight means nothing."
        yield Verdict(dataset, text, [fit])

    yield Text(
        "The weight is a model's output, not a measurement. Where the model's rates depend on "
        "complexity, so must the weight, whatever the subjects did; and estimates that share a "
        "group distribution vary too little, which inflates F. These tests describe the fitted "
        "model. The model comparison is the test of whether it is right.",
        warning=True,
    )
    caption = (
        f"{MEANS} In B and C, low and high are the two sides of a subject's median weight at the "
        "second choice. Complexity changes the number of actions to switch to, and may change the "
        "weight; C removes that confound. B is the counterpart of the paper's Supplementary "
        "Figure 2C."
    )
    yield Figure("weight", "The model-based weight", figure, caption, fits)
    for name, title, file, caption in (
        (
            "weight_anova",
            "ANOVA of the model-based weight",
            Weight.anova,
            "The counterpart of the paper's Supplementary Table 4.",
        ),
        ("switching_by_weight", "ANOVA of switching by weight", Weight.switching_anova, ""),
    ):
        table = results.stacked(section.datasets, file)
        yield Table(name, title, table, caption, shown_anova(table), fits)
    yield Method(
        "The model-based weight was computed along each subject's trials at their posterior mean "
        "parameters, and averaged over both choices."
    )
