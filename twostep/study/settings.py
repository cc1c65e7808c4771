"""The settings that every task shares. schema.yaml has their limits and defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, get_type_hints


@dataclass(frozen=True)
class Nuts:
    chains: int
    warmup: int
    draws: int
    adapt_delta: float
    max_treedepth: int


@dataclass(frozen=True)
class Mcmc:
    ess: int


@dataclass(frozen=True)
class Checks:
    simulations: int
    regressions: int
    loo_draws: int


@dataclass(frozen=True)
class Analyses:
    parameter_recovery: bool
    model_recovery: bool
    random_effects: bool


@dataclass(frozen=True)
class Recovery:
    parameter_datasets: int
    model_datasets: int
    ess: int | None = None
    models: Sequence[str] = ()


@dataclass(frozen=True)
class Settings:
    study: str
    seed: int
    models: Sequence[str]
    focal_model: str
    method: str
    priors: str
    nuts: Nuts
    checks: Checks
    analyses: Analyses
    recovery: Recovery
    # Results of version 0.2.0 record neither of these.
    mcmc: Mcmc = Mcmc(0)
    correlated: bool = False


def structured[T](kind: type[T], values: Mapping[str, Any]) -> T:
    """A dataclass from those of the checked values that it has a field for."""
    hints = {name: hint for name, hint in get_type_hints(kind).items() if name in values}
    nested = {name: hint for name, hint in hints.items() if is_dataclass(hint)}
    plain = {name: values[name] for name in hints}
    return kind(**plain | {name: structured(hint, values[name]) for name, hint in nested.items()})  # type: ignore[arg-type]
