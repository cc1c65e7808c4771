"""Two tiny studies that the tests of the report share, full of text that must stay text."""

import numpy as np
import pandas as pd

from tests.players import rule_players
from tests.support import run_workflow, tiny_study

IDS = ['<img src=x onerror="alert(1)">', "=1+1", "007", "a/b $x^$", "{{ 7*191 }}", "NA it's"]
NUMERIC, GROUP = "age $\\bad{$ <i>", '=group "q"'
LEVELS = ["01", "<script>alert(2)</script>", "$_$ {% x %}"]
SESSIONS = ["<u>drug</u> $\\x$", "007"]
COLUMNS = ("subject", "trial", "choice1", "state", "choice2", "reward")


def _table(folder, name, trials, **more):
    trials.to_csv(folder / f"{name}.csv", index=False)
    columns = [*COLUMNS, *(["session"] if "sessions" in more else [])]
    return {
        "format": "table",
        "path": f"{name}.csv",
        "columns": dict(zip(columns, columns, strict=True)),
        "transition_probability": 0.7,
        "reward_range": [0, 1],
    } | more


def _trials(subjects, trials, seed, stay=1):
    table = rule_players(subjects, trials, seed, mean=(stay, 0.5, 0, 0.4))
    names = dict(zip(table["subject"].unique(), IDS, strict=False))
    return table.assign(subject=table["subject"].replace(names))


def fitted_study(folder):
    """Covariates, two models and every switch."""
    trials = _trials(9, 48, seed=1, stay=1.8)  # well above chance
    subjects = trials["subject"].unique()
    people = {"id": subjects, NUMERIC: np.arange(9) ** 2, GROUP: LEVELS * 3}
    pd.DataFrame(people).to_csv(folder / "people.csv", index=False)
    covariates = {"path": "people.csv", "subject": "id", "columns": [NUMERIC, GROUP]}
    covariates["levels"] = {GROUP: LEVELS}
    switches = ("parameter_recovery", "model_recovery", "random_effects", "reliability")
    study = tiny_study(
        models=["bonus", "plain"],
        focal_model="bonus",
        define_models={
            "bonus": {"bonuses": ["bandit"], "fixed": {"beta_mf": 0, "alpha_2": 0.5, "alpha_3": 1}},
            "plain": {"learner": "kalman", "fixed": {"beta_mf": 0}},
        },
        analyses=dict.fromkeys((*switches, "better_regressions"), True),
        recovery={"parameter_datasets": 1, "model_datasets": 1, "ess": 20},
        mcmc={"ess": 100},
        lags=2,
        datasets={
            "lab": _table(
                folder, "lab", trials, covariates=covariates, simulated=True, paper_role="data2"
            )
        },
    )
    study["checks"] |= {"regressions": 1, "loo_draws": 4000}
    run_workflow(folder, study)
    return study


def unfitted_study(folder):
    """No model: separate sessions, and a lone subject who never switches."""
    runs = [_trials(6, 60, seed).assign(session=label) for seed, label in enumerate(SESSIONS)]
    lone = _trials(1, 40, seed=3)
    lone = lone.assign(choice1=1, state=np.where(lone["choice1"] == lone["state"], 1, 2))
    datasets = {
        "paired": _table(
            folder, "paired", pd.concat(runs), sessions="separate", session_labels=SESSIONS
        ),
        "lone": _table(folder, "lone", lone),
    }
    study = tiny_study(models=[], datasets=datasets)
    run_workflow(folder, study)
    return study
