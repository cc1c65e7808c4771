"""The report, tables and figures of two tiny studies, run from their raw files."""

import hashlib
import html
import json
import re
import shutil

import arviz as az
import numpy as np
import pandas as pd
import pytest

from tests import reported
from tests.reported import GROUP, IDS, LEVELS, NUMERIC, SESSIONS
from tests.support import ROOT, run_workflow
from twostep.errors import InputError
from twostep.report.write import write_section
from twostep.results import load_fit, load_results, load_table, load_trials
from twostep.tasks.daw.outline import sections as two_step_outline

BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    return folder, reported.fitted_study(folder)


@pytest.fixture(scope="module")
def fitted(run):
    return run[0] / "results/tiny"


@pytest.fixture(scope="module")
def unfitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unfitted")
    reported.unfitted_study(folder)
    return folder / "results/tiny"


@pytest.fixture
def copy(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path / "tiny", ignore=shutil.ignore_patterns("stan"))


def change_json(file, change):
    record = json.loads(file.read_text(encoding="utf-8"))
    change(record)
    file.write_text(json.dumps(record), encoding="utf-8")


def present(folder, table):
    results = load_results(folder)
    (section,) = [s for s in two_step_outline(results.study) if table in s.tables]
    return write_section(section, results)["items"]


def test_a_browser_shows_everything_and_users_text_as_text(fitted, unfitted):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    api = pytest.importorskip("playwright.sync_api")
    expected = {
        fitted: [IDS[0], IDS[1], NUMERIC, f"{GROUP}: {LEVELS[1]} − {LEVELS[0]}", "observation_sd"],
        unfitted: [f"{SESSIONS[1]} − {SESSIONS[0]}", "always the same first choice"],
    }
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        for folder, words in expected.items():
            page, events = browser.new_page(viewport={"width": 1000, "height": 800}), []
            for event in ("request", "dialog", "console", "pageerror"):
                page.on(event, lambda happened, events=events: events.append(happened))
            page.goto(address := (folder / "report.html").as_uri())
            assert [getattr(event, "url", event) for event in events] == [address]

            text = page.inner_text("main")
            assert [word for word in words if word not in text] == []
            assert not re.search(r"\b(nan|None|inf)\b", text)
            assert page.locator("script, main i, main u, [onerror]").count() == 0
            widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
            assert len(widths) == len(list(folder.glob("figures/*.png"))) and min(widths) > 1200
            assert page.evaluate("document.documentElement.scrollWidth") <= 1000
            dead = "[...document.links].filter(a => !document.querySelector(a.hash)).length"
            assert page.evaluate(dead) == 0
            assert ("Simulated data, not people" in text) == (folder == fitted)
        browser.close()


def test_simulated_data_and_grades_show_wherever_they_are_used(fitted):
    for file in fitted.glob("tables/*.csv"):
        table = load_table(fitted, file.stem)
        if file.stem != "table1":  # the models' definitions
            assert table["simulated"].all(), file.name
            assert "model" not in table or table["grade"].notna().all(), file.name
    for file in fitted.glob("captions/*.rst"):
        assert "Simulated data, not people: lab." in file.read_text(encoding="utf-8"), file.name
    sections = [s for f in fitted.glob("captions/*.json") for s in json.loads(f.read_bytes())]
    assert [section["title"] for section in sections if not section["simulated"]] == ["The models"]
    grade = load_fit(fitted, "lab", "bonus").grade
    for name in ("figure4", "figure5", "figure6", "figureS1", "covariate_effects"):
        assert re.search(
            f"Fit of bonus[^.]*: {grade}", (fitted / f"captions/{name}.rst").read_text("utf-8")
        )


def test_pdfs_embed_truetype_fonts(fitted):
    files = list(fitted.glob("figures/*.pdf"))
    assert len(files) == len(list(fitted.glob("figures/*.png"))) > 10
    for content in (file.read_bytes() for file in files):
        assert b"/FontFile2" in content and b"/Type3" not in content


def test_tables_hold_the_numbers_of_the_files_behind_them(fitted):
    subjects = pd.read_csv(fitted / "lab/stay/subjects.csv")
    means = load_table(fitted, "stay_probabilities").set_index("measure").loc["mb_diff"]
    scores = subjects["mb_diff"].dropna().to_numpy()
    assert means["mean"] == pytest.approx(scores.mean())
    assert means["se"] == pytest.approx(scores.std(ddof=1) / np.sqrt(len(scores)))

    accuracy = pd.read_csv(fitted / "lab/checks/accuracy.csv")
    table4 = load_table(fitted, "table4").set_index("predictor")
    for predictor, column in (("bonus", "accuracy"), ("stickiness only", "baseline")):
        quartiles = table4.loc[predictor, ["min", "q25", "median", "q75", "max"]].to_list()
        assert quartiles == pytest.approx(np.percentile(accuracy[column], [0, 25, 50, 75, 100]))

    effects = load_table(fitted, "covariate_effects").set_index(["model", "parameter", "effect"])
    draws = load_fit(fitted, "lab", "bonus").posterior["posterior"]["effect"]
    mean = draws.sel(parameter="phi", covariate=f"{GROUP}[{LEVELS[2]}]").mean().item()
    label = f"{GROUP}: {LEVELS[2]} − {LEVELS[0]}"
    assert effects.loc[("bonus", "phi", label), "mean"] == pytest.approx(mean)


def test_table6_keeps_the_papers_order_in_the_report(copy):
    (table,) = present(copy, "table6")
    assert [row[-1] for row in table["rows"]] == ["0.570", "0.330", "0.330", "0.570"]
    assert [row[1] for row in table["rows"]] == ["1", "2", "1", "2"]


def test_only_the_kalman_learner_is_given_kalman_constants(fitted):
    fixed = load_table(fitted, "table1").set_index("model")["fixed"]
    assert fixed["bonus"] == "alpha_2 = 0.5, alpha_3 = 1, beta_mf = 0, p_common"
    assert "observation_sd" in fixed["plain"]
    page = html.unescape((fitted / "report.html").read_text(encoding="utf-8"))
    assert re.search(r"plain used .*observation_sd = 0.04, .* decay = 0.8 and centre = 0.15", page)


def test_methods_tell_only_what_was_run(fitted, unfitted):
    with_models, without = ((f / "report.html").read_text("utf-8") for f in (fitted, unfitted))
    for words in (
        "Metropolis-within-Gibbs",
        "LKJ(2)",
        "<math",
        "Rigoux",
        "Akam",
        "Wilson",
        "leave-one-out",
    ):
        assert words in with_models and words not in without
    assert "No-U-Turn" not in with_models
    assert "Eppinger" in without and "Laplace approximation" in without
    assert "importance sampling" not in with_models and "in Stan" not in with_models
    draws = load_fit(fitted, "lab", "bonus").posterior["posterior"].sizes
    assert (
        f"{draws['chain'] * draws['draw']:,}" in re.search("Each fit kept .* draws", with_models)[0]
    )


def test_correlations_have_intervals_from_the_hierarchy_and_no_p_value(fitted):
    row = load_table(fitted, "parameter_correlations").set_index(["x", "y"]).loc["beta_mb", "phi"]
    draws = load_fit(fitted, "lab", "bonus").posterior["posterior"]["correlation"]
    draws = draws.sel(parameter="beta_mb", other_parameter="phi").to_numpy()
    assert row["mean"] == pytest.approx(draws.mean())
    inside = (row["hdi_low"] <= draws) & (draws <= row["hdi_high"])
    assert inside.mean() == pytest.approx(0.95, abs=0.01)
    assert not any(
        "p" in load_table(fitted, name) for name in ("correlations", "lab/correlations.csv")
    )


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_arviz_scores_a_loaded_fit_as_the_workflow_does(fitted):
    ours = load_table(fitted, "lab/comparison.csv").set_index("model")
    fits = {model: load_fit(fitted, "lab", model).posterior for model in ours.index}
    compared = az.compare(fits)
    for model, fit in fits.items():
        loo = az.loo(fit)
        assert loo.n_data_points == 9 * 48
        assert loo.elpd == pytest.approx(ours.loc[model, "elpd"], abs=0.5)
        assert compared.loc[model, "elpd"] == pytest.approx(loo.elpd, abs=5)  # which it rounds


def guess(folder, people):
    file = folder / "lab/fits/bonus/loo.csv"
    loo = pd.read_csv(file, dtype={"subject": str}, keep_default_na=False)
    lead = np.where(np.arange(len(loo)) < people, 0.5, 20)
    loo.assign(elpd=loo["elpd_chance"] + lead, se_over_chance=1).to_csv(file, index=False)


def test_a_person_at_chance_is_named(copy):
    guess(copy, people=1)
    verdict, table, _ = present(copy, "chance")
    subject = load_fit(copy, "lab", "bonus").subjects["subject"][0]
    assert f"1 of 9 subjects: {subject}." in verdict["text"] and not verdict["warning"]
    assert [row[2] for row in table["rows"]] == [subject]


@pytest.mark.parametrize(
    "table", ["chance", "table5", "covariate_effects", "parameter_correlations"]
)
def test_a_sample_at_chance_gets_no_numbers_in_the_summary(copy, table):
    guess(copy, people=9)
    (verdict,) = [item for item in present(copy, table) if item["kind"] == "verdict"]
    assert verdict["warning"] and re.fullmatch(
        r"\D* from chance, \D* mean nothing.", verdict["text"]
    )


def test_an_effect_that_rests_on_one_person_is_shown_with_and_without_them(copy):
    row = {"covariate": NUMERIC, "parameter": "phi", "subject": "007", "finding": "decides"}
    row |= {"estimate": 0.5, "ci_low": 0.2, "ci_high": 0.8, "shift": -2, "grade_without": "good"}
    row |= {"estimate_without": 0.1, "ci_low_without": -0.3, "ci_high_without": 0.5}
    pd.DataFrame([row]).to_csv(copy / "lab/influence.csv", index=False)
    verdict = present(copy, "covariate_effects")[1]
    assert verdict["warning"] and verdict["text"] == (
        f"The conclusion on the effect on phi ({NUMERIC}, per SD) rests on subject 007: it is "
        "0.50 [0.20, 0.80] with them, and 0.10 [−0.30, 0.50] without them."
    )


def test_simulated_data_never_count_as_a_replication(fitted, copy):
    table = load_table(fitted, "replication")
    assert table["ours"].notna().any() and not table["counts_as_replication"].any()

    change_json(copy / "study.json", lambda study: study["datasets"]["lab"].update(simulated=False))
    present(copy, "replication")
    table = load_table(copy, "replication")
    assert list(table["counts_as_replication"]) == list(table["table"] == 2)
    assert table.loc[table["table"] == 5, "note"].eq("needs M5").all()
    ours = load_table(copy, "lab/stay/regression.csv").set_index("term").loc["reward"]
    row = table.set_index(["quantity", "statistic"]).loc[("reward", "estimate")]
    estimate = np.nansum(ours[["estimate", "boundary_estimate"]].to_numpy(float))
    assert row["difference"] == pytest.approx(estimate - 0.64)


@pytest.mark.parametrize("table", ["table5", "covariate_effects"])
def test_a_failed_fit_blocks_the_verdict(copy, table):
    change_json(copy / "lab/fits/bonus/diagnostics.json", lambda fit: fit.update(grade="failed"))
    items = {item["kind"]: item for item in present(copy, table)}
    assert items["verdict"]["warning"] and "failed" in items["verdict"]["text"]
    assert not re.search(r"\d", items["verdict"]["text"])
    assert "Fit of bonus: failed" in items["figure"]["note"]
    assert "Fit of bonus: failed" in items["table"]["note"]


def test_thousands_of_flagged_subjects_take_a_few_rows(copy):
    ids = [f"s{number}" for number in range(5000)]
    quality = {"subject": ids, "trials": 40, "flags": "under 50 trials", "excluded": False}
    pd.DataFrame(quality).to_csv(copy / "lab/quality.csv", index=False)
    reasons = [f"{9 + number / 100:.1f}% of trials missed" for number in range(5000)]
    dropped = pd.DataFrame({"subject": ids, "session": None, "trial": None, "reason": reasons})
    dropped.to_csv(copy / "lab/exclusions.csv", index=False)
    shown = json.dumps(present(copy, "data_quality"), ensure_ascii=False)
    assert len(shown) < 4000
    assert "9.0–59.0% of trials missed" in shown and "4,995 more" in shown


def test_the_record_has_the_settings_checksums_and_seeds(run, fitted):
    record = load_results(fitted).record
    assert record["config"]["lags"] == 2 and record["config"]["priors"] == "weak"
    digests = {hashlib.sha256(file.read_bytes()).hexdigest() for file in run[0].glob("*.csv")}
    assert set(record["datasets"]["lab"]["inputs"].values()) == digests
    seed = load_fit(fitted, "lab", "plain").diagnostics["seed"]
    assert record["seeds"]["fits"]["plain on lab"] == seed
    assert record["versions"]["pandas"] == pd.__version__
    assert "numba" in record["versions"] and "cmdstan" not in record["versions"]


def test_the_loaders_keep_ids_and_refuse_what_they_cannot_read(copy):
    assert set(IDS) <= set(load_trials(copy, "lab")["subject"])
    fit = load_fit(copy, "lab", "bonus")
    assert len(fit.trialwise) == 9 * 48
    assert list(fit.subjects["subject"]) == list(fit.posterior["posterior"]["subject"].values)
    with pytest.raises(InputError, match="Did you mean 'bonus'"):
        load_fit(copy, "lab", "bonsu")
    with pytest.raises(InputError, match=r"table9\.csv does not exist"):
        load_table(copy, "table9")
    with pytest.raises(InputError, match=r"holds no study\.json"):
        load_trials(copy / "lab", "lab")
    change_json(copy / "study.json", lambda study: study.update(format_version=2))
    with pytest.raises(InputError, match="format version 2"):
        load_table(copy, "table2")


def test_the_docs_name_every_file_and_column(fitted, unfitted):
    page = (ROOT / "docs/outputs.md").read_text(encoding="utf-8")
    named = {part for span in re.findall(r"`([^`\n]+)`", page) for part in span.split("/")}
    named |= {"beta_c", "beta_2"}  # subjects.csv has a column per parameter
    missing = set()
    for file in [*fitted.rglob("*.*"), *unfitted.rglob("*.*")]:
        if file.is_dir() or {"logs", "captions", "runs", "pieces"} & set(
            file.parts[len(fitted.parts) :]
        ):
            continue
        missing |= set() if {file.name, file.stem} & named else {file.name}
        if file.suffix == ".csv" and file.name != "covariates.csv":
            missing |= set(pd.read_csv(file, nrows=0)) - named
        elif file.suffix == ".json":
            missing |= set(json.loads(file.read_bytes())) - named
    assert missing == set()


def test_snakemakes_own_report_has_the_captions(run):
    folder, study = run
    run_workflow(folder, study, "--report", "workflow.html")
    page = (folder / "workflow.html").read_text(encoding="utf-8")
    assert "Figure 2. Stay probabilities and difference scores" in page
    assert "Simulated data, not people" in page
