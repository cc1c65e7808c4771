"""Which items a study gets, and the arithmetic and rounding behind them."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.players import model_players
from twostep.equations.typeset import equations
from twostep.files import write_json
from twostep.report.cells import cells, estimate, interval, number
from twostep.report.page import mathml
from twostep.report.section import by_chapter
from twostep.results import Results
from twostep.study.load import load_study
from twostep.tasks.arbitration import catalogue as arbitration
from twostep.tasks.daw.models import catalogue as daw
from twostep.tasks.daw.outline import sections as two_step_outline
from twostep.tasks.daw.report import PUBLISHED
from twostep.tasks.daw.report.models import worked_table
from twostep.tasks.daw.report.replication import replication
from twostep.tasks.registry import TASKS

NUMBERED = {f"{kind}{n}" for kind in ("table", "figure") for n in range(1, 8)} | {"figureS1"}
ALWAYS = {"figure1", "figure2", "table2"}
ANY_MODEL = ALWAYS | {"table1", "table4", "table5", "figure4", "figure5", "figure6"}


def twin(**more):
    return {"format": "simulated", "twin": "data2", "n_subjects": 5, "n_trials": 40} | more


def outline(datasets=None, **settings):
    datasets = datasets or {"a": twin()}
    study = load_study({"study": "s", "datasets": datasets, **settings})
    return [each for chapter in by_chapter(two_step_outline(study)).values() for each in chapter]


def items(sections):
    return {name: section for section in sections for name in [*section.tables, *section.figures]}


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        ([], ALWAYS),
        (["daw2011"], ANY_MODEL),
        (["M7"], ANY_MODEL | {"table7"}),
        (["M3", "M5"], ANY_MODEL | {"table3", "figure3", "table6", "table7"}),
        (["M3", "M1"], ANY_MODEL | {"figureS1"}),
    ],
)
def test_numbered_items_appear_only_where_they_apply(models, expected):
    made = set(items(outline(models=models)))
    assert made & NUMBERED == expected
    assert "replication" not in made


def test_the_papers_roles_give_every_item_and_keep_the_full_sample_apart():
    roles = {role: twin(paper_role=role) for role in ("data1", "data2", "full_sample")}
    made = items(outline(roles))
    assert set(made) >= NUMBERED
    assert made["figure7"].datasets == ["full_sample"]
    for name in (NUMBERED | {"replication"}) - {"figure7", "table1"}:
        assert made[name].datasets == ["data1", "data2"], name


def test_no_two_sections_write_the_same_file():
    switches = ("parameter_recovery", "model_recovery", "random_effects", "reliability")
    paired = {"format": "hbayesdm", "path": "x", "sessions": "separate", "session_labels": [1, 2]}
    datasets = {"a": twin(paper_role="data1"), "b": twin(paper_role="full_sample"), "c": paired}
    sections = outline(datasets, analyses=dict.fromkeys((*switches, "better_regressions"), True))
    for kind in ("tables", "figures"):
        names = [name for section in sections for name in getattr(section, kind)]
        assert len(names) == len(set(names)) > 15


def test_table6_follows_the_papers_equation():
    expected = [0.19, 0.38, 0.57, 0.11, 0.22, 0.33, 0.11, 0.22, 0.33, 0.19, 0.38, 0.57]
    assert list(worked_table(0.7)["bonus"]) == pytest.approx(expected)


def test_table6_agrees_with_the_bonus_that_the_model_computes():
    likelihood, theta = model_players("M5", subjects=1, trials=5)
    # Options A2, A1, B2 and B1 in turn leave the counters at (2, 3) in A and (0, 1) in B.
    trials = likelihood.trials.assign(state=[1, 1, 2, 2, 1], choice2=[2, 1, 2, 1, 1])
    replayed = likelihood.with_trials(trials).replay(theta[None], ["bonus1", "bonus2"])
    worked = worked_table(0.7).query("phi == 0.1 and counters_a == '(2, 3)'")
    bonuses = [0.1 * replayed[f"bonus{choice}"][0, -1] for choice in worked["choice1"]]
    assert list(worked["bonus"]) == pytest.approx(bonuses)


def test_the_published_numbers_are_the_reference_transcription(reference):
    pd.testing.assert_frame_equal(pd.read_csv(PUBLISHED), pd.read_csv(reference / "published.csv"))


def planted_results(folder, grades):
    """A real data2 whose regression and group parameters are the published ones plus 0.25."""
    study = load_study(
        {"study": "s", "models": list(grades), "datasets": {"d": twin(paper_role="data2")}}
    )
    published = pd.read_csv(PUBLISHED).query("dataset == 'data2'")
    ours = published.assign(value=published["value"] + 0.25)
    terms = ours.query("table == 2").pivot(index="quantity", columns="statistic", values="value")
    group = ours.query("table == 5").rename(
        columns={"statistic": "quantity", "quantity": "parameter", "value": "mean"}
    )
    tables = {
        "stay/regression.csv": terms.rename_axis("term")
        .reset_index()
        .eval("ci_low = estimate - 0.1")
        .eval("ci_high = estimate + 0.1")
        .assign(boundary_estimate=np.nan),
        "fits/M5/group.csv": group.assign(hdi_low=group["mean"] - 1, hdi_high=group["mean"] + 1),
        "checks/accuracy.csv": pd.DataFrame({"accuracy": [0.5, 0.6, 1.0]}),
        "checks/bonus_ratio.csv": pd.DataFrame({"ratio": [0.1, np.nan, 0.3]}),
    }
    elpd = {
        "M3": [-13, -11],
        "M5": [-10, -10],
        "M7": [-11, -11],
        "M9": [-9, -12],
        "M3_trace": [0, 0],
    }
    for model in grades:
        tables[f"fits/{model}/loo.csv"] = pd.DataFrame({"subject": ["a", "b"], "elpd": elpd[model]})
    for name, table in tables.items():
        (folder / "d" / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(folder / "d" / name, index=False)
    for model, grade in grades.items():
        write_json({"grade": grade}, folder / "d/fits" / model / "diagnostics.json")
    models = {name: model.to_dict() for name, model in study.models.items()}
    record = {"task": "two_step", "config": study.config, "models": models}
    return Results(folder, record | {"datasets": {"d": {"simulated": False}}})


def test_every_published_number_stands_beside_ours(tmp_path):
    grades = dict.fromkeys(["M3", "M5", "M7", "M9", "M3_trace"], "good") | {"M7": "failed"}
    results = planted_results(tmp_path, grades)
    verdict, table = replication(results, items(two_step_outline(results.study))["replication"])
    rows = table.frame.set_index(["table", "quantity", "statistic"]).sort_index()
    assert len(rows) == 41 and rows["ours"].notna().all()
    assert np.allclose(rows.loc[[2, 5], "difference"], 0.25)
    # Relative to the best of the paper's four models, although M3_trace is better.
    assert rows.loc[(3, "M3"), "ours"].to_dict() == pytest.approx({"elpd_diff": -4, "se_diff": 2})
    assert rows.loc[(4, "accuracy", "mean"), "ours"] == pytest.approx(0.7)
    assert rows.loc[(7, "bonus_ratio", "median"), "difference"] == pytest.approx(0.2 - 0.17)
    assert list(rows.index[~rows["counts_as_replication"]].unique("table")) == [3]
    assert "Of 20 published estimates" in verdict.text and "16 lie inside" in verdict.text
    assert "reward:transition estimate (0.16 published, 0.41 here)" in verdict.text


def test_numbers_read_as_in_a_paper():
    assert [number(x) for x in (-1234.56, 0.5, 0.0312, -1e-9, np.nan)] == [
        *("−1,234.6", "0.50", "0.031", "0.0000", "–")
    ]
    assert estimate(0.091, -0.013, 1.2) == "0.09 [−0.01, 1.20]"
    table = pd.DataFrame(
        {"p": [0.0004, 0.0499, np.nan], "n": [1000, 2, 3], "id": ["a", None, "007"]}
    )
    assert cells(table)["rows"] == [
        ["< 0.001", "1,000", "a"],
        ["0.050", "2", "–"],
        ["–", "3", "007"],
    ]
    assert cells(table.head(0))["rows"] == []


@given(*[st.floats(-1e4, 1e4).filter(lambda x: x == 0 or abs(x) > 1e-12)] * 2)
def test_rounding_never_moves_the_end_of_an_interval_across_zero(low, high):
    shown = interval(low, high).strip("[]").replace("−", "-").split(", ")
    for text, value in zip(shown, (low, high), strict=True):
        read = float(text.replace(",", ""))
        assert np.sign(read) == np.sign(value)
        assert abs(read - value) <= 0.0501


def test_text_within_an_equation_stays_text():
    typeset = mathml(r"\alpha < \text{<script>a&b</script>}")
    assert "~" not in mathml(r"\text{starts~at}")
    assert "<mi>α</mi><mo>&lt;</mo>" in typeset and "<script" not in typeset


def test_correlations_between_parameters_need_a_hierarchy_that_has_them():
    assert "parameter_correlations" in items(outline())
    assert "parameter_correlations" not in items(outline(correlated=False))
    assert "parameter_correlations" not in items(outline(priors="paper"))


@pytest.mark.parametrize(
    ("task", "named"), [("two_step", daw.NAMED), ("arbitration", arbitration.NAMED)]
)
def test_the_equations_of_named_models_keep_every_letter_and_show_no_latex(task, named):
    lines = {
        x for name in named for each in equations(TASKS[task].model(name)).values() for _, x in each
    }
    assert len(lines) > 50
    assert [latex for latex in lines if set("\\§^") & set(mathml(latex))] == []
    for latex in lines:
        for letter in set(re.findall(r"\{([a-zA-Z])\}", latex)):
            assert mathml(latex).count(f">{letter}<") >= latex.count(f"{{{letter}}}"), latex
