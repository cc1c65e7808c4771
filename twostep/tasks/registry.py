"""The behavioural tasks, and where each keeps what is particular to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    name: str  # also its folder under stan/, and its files under rules/ and schemas/
    formats: tuple[str, ...]
    catalogue: str  # module with NAMED, DEFAULT_MODELS, FOCAL_MODEL and compose()
    encoding: str  # module that turns trials into Stan's data, and Stan's records into trials


TASKS = {
    task.name: task
    for task in (
        Task(
            "two_step",
            ("table", "hbayesdm", "gillan2016", "simulated"),
            "twostep.tasks.daw.models.catalogue",
            "twostep.tasks.daw.models.encoding",
        ),
        Task(
            "arbitration",
            ("kim2019",),
            "twostep.tasks.arbitration.catalogue",
            "twostep.tasks.arbitration.encoding",
        ),
    )
}
