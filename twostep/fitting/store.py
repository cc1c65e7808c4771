"""Writing a fit's files."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from twostep.equations.language import Constant
from twostep.files import PathLike, write_json, write_table
from twostep.fitting.grading import Graded
from twostep.fitting.posterior import from_natural
from twostep.fitting.problem import Problem
from twostep.fitting.summary import contrast_table, subject_means


def write_fit(
    fit: Graded, problem: Problem, files: Mapping[str, PathLike], run: dict[str, Any]
) -> None:
    """`files` go by the names in layout.FitFile, and `run` records how the fit was made."""
    likelihood, posterior = problem.likelihood, fit.posterior
    model, simulated = likelihood.model, likelihood.dataset["simulated"]
    means = subject_means(posterior, model)
    subjects = pd.DataFrame(means, pd.Index(posterior.subjects, name="subject"), model.names)
    tables = {
        "group": fit.group,
        "correlations": fit.correlations,
        "subjects": subjects.reset_index(),
        "subject_checks": fit.subjects,
        "contrasts": contrast_table(posterior, problem.design, likelihood.dataset["covariates"]),
        "trialwise": likelihood.trialwise(from_natural(means, model)),
    }
    for name, table in tables.items():
        write_table(table.assign(grade=fit.grade, simulated=simulated), files[name])
    posterior.write(files["posterior"], model=model.name, grade=fit.grade, simulated=str(simulated))
    record = {"model": model.name, **asdict(fit.diagnostics), **run, "simulated": simulated}
    record |= record.pop("figures") | {"draws": posterior.mean[..., 0].size}
    constants = likelihood.kernel.likelihood.declared(Constant)
    record["constants"] = {name: likelihood.constants[name] for name in constants}
    write_json(record, files["diagnostics"])
