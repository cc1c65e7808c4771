"""One trial of the task, and what every model may use. Choices and states count from 1."""

from twostep.equations.language import (
    choose,
    constant,
    given,
    happen,
    outcome,
    random,
    shared,
    softmax,
)
from twostep.tasks.daw.models.parts.hybrid import (
    U1,
    U2,
    learn_first_stage,
    learn_repetition,
    learn_second_stage,
)

choice1 = outcome((1, 2))
state = outcome((1, 2))
choice2 = outcome((1, 2))
reward = outcome()
left = given((1, 2))  # the first-stage option that is shown on the left
p_common = constant()

# Only simulated agents need to know what each option pays.
schedule1 = given(for_agents=True)
schedule2 = given(for_agents=True)
schedule3 = given(for_agents=True)
schedule4 = given(for_agents=True)
binary_rewards = constant()


def other(x: int) -> int:
    return 3 - x


def P(s: int, a: int) -> float:
    """The chance that first choice a leads to state s."""
    return p_common if s == a else 1 - p_common


def chance(U: object, x: int) -> float:
    return softmax(U, x, 2)


@shared
def bonus(a: int) -> float:
    """Whatever other parts add to the utility of first choice a."""
    return 0


@shared
def remember() -> None:
    """Whatever other parts keep of the trial."""


@shared
def show() -> None:
    """The columns of trialwise.csv."""


def due() -> float:
    first = schedule1 if state == 1 else schedule3
    second = schedule2 if state == 1 else schedule4
    return first if choice2 == 1 else second


def trial() -> None:
    choose(choice1, 2, chance(U1, choice1))
    happen(state, choice1 if random() < p_common else other(choice1))
    choose(choice2, 2, chance(U2, choice2))
    happen(reward, random() < due() if binary_rewards else due())
    show()
    learn_first_stage()
    learn_second_stage()
    learn_repetition()
    remember()
