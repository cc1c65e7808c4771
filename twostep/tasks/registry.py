"""The behavioural tasks, by the names that results record."""

from twostep.tasks.arbitration.definition import ARBITRATION
from twostep.tasks.daw.definition import DAW

TASKS = {task.name: task for task in (DAW, ARBITRATION)}
