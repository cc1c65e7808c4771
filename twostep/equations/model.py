"""A model as plain values, which a job can be given and a study's record can hold."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Self


@dataclass(frozen=True)
class Parameter:
    """One number per subject. It is Normal across subjects on the scale that `scale` names."""

    name: str
    meaning: str
    mean_scale: float  # the group mean's prior is Normal(mean, mean_scale)
    sd_scale: float  # the group SD's prior is half-Normal(sd_scale)
    mean: float = 0
    own_prior: bool = False  # True where the study's `priors` must not replace these
    bounds: tuple[float, float] | None = None
    positive: bool = False
    fixed: float | None = None
    smooth: bool = True  # False where the likelihood has steps in it, which NUTS cannot sample
    effects: tuple[str, ...] = ()  # what it weighs, in words that all of a task's models share

    @property
    def scale(self) -> str | None:
        return "probit" if self.bounds else "log" if self.positive else None

    def on_own_scale(self, value: str, module: str = "") -> str:
        """The formula that takes a value from the hierarchy's scale to the parameter's."""
        if not self.bounds:
            return f"{module}exp({value})" if self.positive else value
        low, high = self.bounds
        stretch = "" if self.bounds == (0, 1) else f"{low} + ({high} - {low}) * "
        return f"{stretch}{module}Phi({value})"


@dataclass(frozen=True)
class Model:
    name: str
    task: str
    family: str
    description: str
    citation: str
    parameters: tuple[Parameter, ...]
    equations: str = ""  # all of its parts as one; results of version 0.2.0 do not hold them

    @property
    def free(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.parameters if parameter.fixed is None)

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.free]

    @property
    def effects(self) -> set[str]:
        return {
            e for parameter in self.parameters if parameter.fixed != 0 for e in parameter.effects
        }

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Self:
        def known(kind: Any, entry: dict[str, Any]) -> dict[str, Any]:
            values = {
                field.name: entry[field.name] for field in fields(kind) if field.name in entry
            }
            return {k: tuple(x) if isinstance(x, list) else x for k, x in values.items()}

        parameters = tuple(Parameter(**known(Parameter, each)) for each in record["parameters"])
        return cls(**known(cls, record | {"parameters": parameters}))
