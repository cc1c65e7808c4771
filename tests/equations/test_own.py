"""A lab's own file: what it may say, and what its ordinary mistakes are met with."""

import re

import pytest

from tests.equations.manual import EXAMPLE, MANUAL, own_model
from twostep.equations.parts import Part
from twostep.errors import InputError
from twostep.tasks.daw.definition import DAW

RULE = "alpha_2 = kappa * A[state, choice2]"
UPDATE = "A[state, choice2] += eta * (abs(d2) - A[state, choice2])"
BONUS = 'k = weight("k", scale=1, sd_scale=1)\ndef bonus(a):\n    return k * '
UNSCALED = "exp(U(x) + (x == choice1)) / (exp(U(1)) + exp(U(2)))"
MANY = "".join(f"x{n} = rate('x')\n" for n in range(16))
SUM = " + ".join(f"x{n}" for n in range(16))
# What the example has, what is written instead, text of the line to be named, and the remedy.
MISTAKES = [
    ("kappa * A", "kapa * A", "kapa", "Did you mean kappa"),
    ("alpha_2 =", "alpha2 =", "alpha2", "Did you mean alpha_2"),
    ("def remember", "def remeber", "remeber", "Did you mean remember"),
    ("def remember():", "def remember()", "def remember", "colons"),
    ("def remember():", "def remember(reward):", "def remember", r"`def remember\(\):`"),
    ("abs(d2)", "tanh(d2)", "tanh", "use sum, exp"),
    ("abs(d2)", "np.abs(d2)", "np.abs", "See docs/own-models.md"),
    ("abs(d2)", "d2^2", "d2^2", r"Write \*\*"),
    ("abs(d2)", "e ** d2", "e ** d2", r"Write exp\(x\)"),
    ("kappa =", "import numpy as np\nkappa =", "import", "Remove the line"),
    ("kappa =", "from math import e\nkappa =", "import", "Remove the line"),
    ("kappa =", "from math import log10 as log\nkappa =", "import", "Remove the line"),
    ("kappa * A[state, choice2]", "kappa * A[state - 1, choice2]", "- 1", "Count from 1"),
    ("kappa * A[state, choice2]", "kappa * A[3, choice2]", "A[3", "from 1 to 2"),
    ("kappa * A[state, choice2]", "kappa * A[state]", "A[state]", "takes 2 in"),
    ("kappa * A[state, choice2]", "kappa * A[state][choice2]", "][", r"as in Q\[s, c\]"),
    (RULE, "alpha_2 = alpha_2 * kappa", "alpha_2 *", "a new name"),
    (RULE, "beta_mb = kappa * A[state, choice2]", "beta_mb", "not known yet.*memory"),
    (RULE, f"{RULE}\nbeta_2 = abs(d2)", "beta_2", "not known yet.*memory"),
    (RULE, f"{RULE}\n{BONUS}(a == choice1)", "choice1", "choice1 is not known yet"),
    (RULE, f"{RULE}\n{BONUS}reward * rep[a]", "reward", "reward is not known yet"),
    (RULE, f"{RULE}\n{BONUS}schedule1 * a", "def bonus", "cannot know schedule1"),
    (RULE, f"{RULE}\n{BONUS}2", "def bonus", "Make it depend on a"),
    (RULE, f"{RULE}\ndef U2(c):\n    return beta_2 * Q[state, choice2]", "U2", "depend on c"),
    (RULE, f"{RULE}\ndef U1(a):\n    return MB(choice1) + MF[a]", "choice1", "not known yet"),
    ("kappa = rate", "kappa = 2 * rate", "kappa = 2", "a line of its own"),
    ("kappa = rate", "lambda = rate", "lambda", "Write lambda_"),
    (RULE, f"{RULE}\ndef chance(U, x):\n    return {UNSCALED}", "def chance", "add up to 1"),
    (RULE, f"{RULE}\n{BONUS.replace('k', 'phi')}rep[a]", "phi = ", "phi is taken"),
    (RULE, f"{RULE}\np_common = 0.9", "p_common", "change the task"),
    (RULE, f"{RULE}\nreward = 1", "reward = ", "reward is taken"),
    (RULE, f"{RULE}\nQ = memory(2, 2, start=0)", "Q = ", "Q is taken"),
    (RULE, f"{RULE}\nalpha_2 = 1", "alpha_2 = 1", "Keep one"),
    (RULE, f"{RULE}\nA[1, 1] = 0", "A[1, 1]", "Move it"),
    (RULE, f"{RULE} / 0", "/ 0", "no value for .* and 0"),
    (RULE, f"{RULE} / rep[1]", "rep[1]", "no value for .* and 0.*guard it"),
    (RULE, f"{RULE} + 1 / 0", "/ 0", "Check its numbers"),
    ("abs(d2)", "log(reward)", "log(", "no value for 0"),
    ("abs(d2)", "sqrt(d2)", "sqrt(", "no value for -"),
    (UPDATE, "a = eta * abs(d2)", "a = eta * ", "never used"),
    (UPDATE, "pass", "A = memory", "A never changes"),
    (UPDATE, f"{UPDATE}\n    alpha_1 = eta", "alpha_1", "Use a memory"),
    (UPDATE, f"{UPDATE}\n    return A[1, 1]", "def remember", "return nothing"),
    (UPDATE, "if reward:\n        y = eta\n    A[1, 1] = y", "= y", "y is not known yet"),
    (UPDATE, "while d2 > eta:\n        A[1, 1] = 0", "while", "not in the language"),
    (RULE, "alpha_2 = kappa", "eta = ", "no choice depends on eta"),
    (", start=1", "", "A = memory", "start.*shows how"),
    ('surprise")', 'surprise", 0.3)', "0.3", "shows how"),
    ('surprise")', 'surprise", low=2)', "low", "`low` must be below"),
    (RULE, f"{MANY}{RULE} * ({SUM})", "x15 = ", "25 free parameters. Leave 1 to 24"),
]


@pytest.mark.parametrize(("right", "wrong", "line", "remedy"), MISTAKES)
def test_a_mistake_gets_its_file_its_line_and_a_remedy(tmp_path, right, wrong, line, remedy):
    text = EXAMPLE.replace(right, wrong, 1)
    number = next(n for n, each in enumerate(text.splitlines(), 1) if line in each and n > 2)
    with pytest.raises(InputError, match=rf"surprise\.py, line {number}: .*{remedy}"):
        own_model(tmp_path, text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.py cannot be read.*Check its name"):
        own_model(tmp_path, EXAMPLE, equations=["absent.py"])


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"surprise\.py holds no equations"):
        own_model(tmp_path, "# To be written.")


def test_a_name_that_this_model_does_not_use_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 8: no choice depends on alpha_2"):
        own_model(tmp_path, EXAMPLE, learner="kalman")


def test_a_fixed_value_cannot_bring_a_division_by_zero(tmp_path):
    with pytest.raises(InputError, match=r"line 8: .* has no value"):
        own_model(tmp_path, EXAMPLE.replace(RULE, f"{RULE} / eta"), fixed={"eta": 0})


def test_the_example_is_short_and_says_what_it_replaces(tmp_path):
    model = own_model(tmp_path, EXAMPLE)
    assert len(EXAMPLE.splitlines()) <= 25
    assert set(model.names) ^ set(DAW.model("M5").names) == {"alpha_2", "kappa", "eta"}
    assert model.description.endswith("equations of surprise.py (new alpha_2)")


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ('q0 = rate("start")\nstart_value = q0', {"q0"}),
        ('beta_2 = positive("second-stage inverse temperature")', set()),
        ('b1 = rate("belief")\ndef P(s, a):\n    return b1 if s == a else 1 - b1', {"b1"}),
        (f"from math import exp\n{BONUS}(exp(1) / rep[a] if rep[a] > 0 else 0)", {"k"}),
        (
            "n = memory(start=0)\ndef remember():\n    n += 1\ndef show():\n    record('m', n)",
            set(),
        ),
    ],
)
def test_sound_files_are_taken(tmp_path, text, new):
    assert set(own_model(tmp_path, text).names) == {*DAW.model("M5").names, *new}


def test_the_manual_lists_only_names_that_the_model_has():
    rows = MANUAL[MANUAL.index("| You may use |") : MANUAL.index("## Mistakes")]
    cells = " ".join(re.findall(r"^\|(.*?)\|", rows, re.M))
    assert set() < set(re.findall(r"`(\w+)", cells)) <= set(Part.of(DAW.model("M5")).meanings)
