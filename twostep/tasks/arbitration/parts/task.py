"""One trial of the task of Kim et al. (2019). States 1 to 3 offer actions; 4 to 11 are final."""

from twostep.equations.language import choose, constant, given, happen, outcome, random, softmax
from twostep.tasks.arbitration.parts.learners import (
    U1,
    U2,
    learn,
    look_ahead,
    share_training,
    show_choice,
)

choice1 = outcome((1, 2))
state = outcome((2, 3))
choice2 = outcome((1, 4))
final_state = outcome((4, 11))
reward = outcome()

value1 = given()
value2 = given()
value3 = given()
values_changed = given((0, 1))
goal = given((1, 3))  # the token of highest value
complexity = given((1, 2))
training = given((0, 1))
ends_training = given((0, 1))
drawn1 = given((0, 1))  # 1 where a choice counts as the computer's random draw
drawn2 = given((0, 1))
leaked_reward = given()  # the trial's reward, which only replication mode reads so early
transition_probability = given()
payout_probability = constant()

early_reward = 0


def R(s: int) -> float:
    """The value of a state's token."""
    return value1 if s in (5, 6) else value2 if s in (7, 9) else value3 if s in (8, 11) else 0


def successor(is_primary: int) -> int:
    return 2 * state + (choice2 in (2, 4)) + 4 * (is_primary == (choice2 > 2))


def trial() -> None:
    look_ahead()
    if not training:
        if drawn1:
            choose(choice1, 2, 0.5)
        else:
            choose(choice1, 2, softmax(U1, choice1, 2))
        happen(state, 1 + choice1 if random() < transition_probability else 4 - choice1)
    show_choice(1, 1, choice1)
    learn(1, 1, choice1, state, early_reward)

    look_ahead()
    if not training:
        if drawn2:
            choose(choice2, 2, 0.5)
        elif complexity == 1:
            choose(choice2, 2, softmax(U2, choice2, 2))
        else:
            choose(choice2, 4, softmax(U2, choice2, 4))
        happen(final_state, successor(random() < transition_probability))
        happen(reward, R(final_state) if random() < payout_probability else 0)
    show_choice(2, state, choice2)
    learn(2, state, choice2, final_state, reward)
    share_training()
