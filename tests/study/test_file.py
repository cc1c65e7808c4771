"""A study file means what it says, and its faults come with their lines."""

import subprocess
import sys

import pytest
import yaml

from tests.support import ROOT
from twostep.cli import snakemake_arguments
from twostep.errors import InputError
from twostep.study.load import read_study

STUDY = """\
study: s
datasets:
  d:
    format: hbayesdm
    path: choices.txt
"""


def read(folder, text, key=None, **overrides):
    """As the workflow does, after Snakemake has read the file in YAML's usual way."""
    file = folder / "study.yaml"
    file.write_text(text, encoding="utf-8")
    config = yaml.safe_load(text)
    return read_study((config[key] if key else config) | overrides, [file])


def under(key, text):
    return f"other: 1\n{key}:\n" + "".join(f"  {line}\n" for line in text.splitlines())


@pytest.mark.parametrize("key", [None, "module"])
@pytest.mark.parametrize(
    "name", ["010", "008", "0x1F", "1_000", "1:30", "1e3", "1.10", "+5", "no", "2024-03-01", ".inf"]
)
def test_an_id_stays_the_text_that_was_written(tmp_path, name, key):
    text = (
        f"{STUDY}    exclude:\n      subjects:\n        - {name}\n    missed: [{name}, -1, 0.5]\n"
    )
    entry = read(tmp_path, under(key, text) if key else text, key).entry("d")
    assert entry["exclude"]["subjects"] == [name]
    assert entry["missed"] == [name, -1, 0.5]


def test_a_name_that_is_a_key_stays_text_too(tmp_path):
    assert read(tmp_path, STUDY.replace("  d:", "  010:")).sources == ["010"]


def test_numbers_and_switches_are_read_as_a_person_would(tmp_path):
    text = f"{STUDY}    transition_probability: .70\n    reward_range: [0.0, 1e2]\n"
    text += "seed: 010\nnuts: {draws: 1e3, warmup: 2_000}\nanalyses: {random_effects: yes}\n"
    study = read(tmp_path, text)
    settings, entry = study.settings, study.entry("d")
    assert (settings.seed, settings.nuts.draws, settings.nuts.warmup) == (10, 1000, 2000)
    assert settings.analyses.random_effects is True
    assert (entry["transition_probability"], entry["reward_range"]) == (0.7, [0, 100])


def test_the_command_line_overrides_the_file(tmp_path):
    assert read(tmp_path, f"{STUDY}seed: 010\n", seed=3).settings.seed == 3


def test_entries_may_share_keys_and_override_them(tmp_path):
    text = STUDY.replace("  d:", "  d: &shared") + "    exclude: {subjects: [010]}\n"
    entry = read(tmp_path, f"{text}  e:\n    <<: *shared\n    path: other.txt\n").entry("e")
    assert (entry["path"], entry["exclude"]["subjects"]) == ("other.txt", ["010"])


def test_one_value_stands_for_a_list_of_one(tmp_path):
    text = f"{STUDY}    covariates: {{path: p.csv, subject: id, columns: age}}\n"
    study = read(tmp_path, f"{text}models: mine\ndefine_models: {{mine: {{bonuses: bandit}}}}\n")
    assert study.entry("d")["covariates"]["columns"] == ["age"]
    assert "phi" in study.models["mine"].names
    assert read(tmp_path, f"{STUDY}    models: M5\n").models_of("d") == ["M5"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("    path: other.txt\n", "line 6: 'path' is also given on line 5"),
        ("seed: 1\nmodels: []\n'seed': 2\n", "line 8: 'seed' is also given on line 6"),
        ("nuts: {draws: 50, draws: 60}\n", "line 6: 'draws' is also given on line 6"),
        ("nuts:\n  chains: 2\n  chain: 2\n", "line 8: nuts: unknown key 'chain'"),
        ("modles: []\n", "line 6: top level: unknown key 'modles'"),
        ("method: importance\n", "line 6: method: .* replaced by `mcmc`.* Remove this line"),
        ("seed: 1\nimportance: {ess: 8000}\n", "line 7: importance: .* Remove .* `mcmc.ess`"),
        ("nuts:\n  chains: 1\n", "line 7: nuts.chains: 1 is less than"),
        ("seed: 1\nmodels: [M10]\n", "line 7: models: unknown model"),
        ("    n_trials: 10\n", "line 6: datasets.d.n_trials: `format: hbayesdm` does not take"),
    ],
)
def test_a_fault_comes_with_its_line(tmp_path, more, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, STUDY + more)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("    citation: Smith: a study\n", "line 6: mapping values are not allowed"),
        ("\tseed: 1\n", r"line 6: found character '\\t'"),
        ("models: [M3\nseed: 1\n", "line 6: while parsing a flow sequence"),
        ("    file_name: *.csv\n", "line 6: .*alias"),
        ("    citation: 2024-13-45\n", "line 6: 2024-13-45 looks like a date"),
    ],
)
def test_a_fault_of_syntax_is_explained_before_snakemake_starts(tmp_path, more, message):
    (tmp_path / "s.yaml").write_text(STUDY + more)
    with pytest.raises(InputError, match=message):
        snakemake_arguments([str(tmp_path / "s.yaml")])


@pytest.mark.parametrize("file", ["config.yaml", "studies/kim2019.yaml"])
def test_planning_needs_no_package_that_snakemake_lacks(file):
    code = f"""if True:
        import pathlib, sys, yaml
        sys.modules.update(dict.fromkeys(["numpy", "pandas", "numba", "matplotlib", "pooch"]))
        from twostep.study.load import read_study
        from twostep.workflow import guards, plan, resources
        file = pathlib.Path("{file}")
        print(plan.Plan(read_study(yaml.safe_load(file.read_bytes()), [file]), file.parent).results)
    """
    assert "tables/diagnostics.csv" in subprocess.check_output(
        [sys.executable, "-c", code], cwd=ROOT, text=True
    )
