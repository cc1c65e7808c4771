"""The two-step models in plain Python, written from their definitions and not from the parts."""

import math

PAPER_KALMAN = {"observation": 0.04, "start": 0.04, "step": 0.025, "decay": 0.9836, "centre": 0.45}


def log_softmax(utilities, chosen):
    top = max(utilities)
    return utilities[chosen] - top - math.log(sum(math.exp(u - top) for u in utilities))


def lapsed(log_chance, p):
    if "epsilon" not in p:
        return log_chance
    return math.log((1 - p["epsilon"]) * math.exp(log_chance) + p["epsilon"] / 2)


def hbayesdm_log_lik(rows, p, parts, common=0.7, kalman=None):
    """ts_par7: three updates in turn, each of which sees the one before."""
    top, low, before = [0.0, 0.0], {1: [0.0, 0.0], 2: [0.0, 0.0]}, None
    for choice1, state, choice2, reward, _ in rows:
        utilities = []
        for a in (1, 2):
            planned = common * max(low[a]) + (1 - common) * max(low[3 - a])
            hybrid = p["w"] * planned + (1 - p["w"]) * top[a - 1]
            utilities.append(p["beta_1"] * hybrid + p["pi"] * (a == before))
        here, a, c, before = low[state], choice1 - 1, choice2 - 1, choice1
        yield log_softmax(utilities, a), log_softmax([p["beta_2"] * x for x in here], c)
        top[a] += p["alpha_1"] * (here[c] - top[a])
        here[c] += p["alpha_2"] * (reward - here[c])
        top[a] += p["lambda"] * p["alpha_1"] * (reward - here[c])


def session_log_lik(rows, p, parts, common=0.7, kalman=PAPER_KALMAN):
    """Both stages' log-likelihood of each (choice1, state, choice2, reward, left)."""
    is_kalman, start = parts.get("learner") == "kalman", parts.get("start_value", 0.5)
    mf, q, variance = [start] * 2, [start] * 4, [kalman["start"] ** 2] * 4
    pressed_left, attention = None, [1] * 4
    habit, waited, seen, last_state = [0, 0], [0] * 4, [set() for _ in range(4)], None
    retention = p.get("alpha_3", 1)
    exploring = [b for b in ("sigma", "bandit", "trial") if b in parts.get("bonuses", [])]

    def plan(x, f):
        states = f(x[:2]), f(x[2:])
        return [common * states[a] + (1 - common) * states[1 - a] for a in (0, 1)]

    for choice1, state, choice2, reward, left in rows:
        a, s = choice1 - 1, state - 1
        k = 2 * s + choice2 - 1
        bonus = {
            "sigma": plan([math.sqrt(v) for v in variance], max),
            "bandit": plan([len(each) for each in seen], sum),
            "trial": plan(waited, sum),
        }
        visited = plan([option // 2 == last_state for option in range(4)], max)
        first = []
        for i, planned in enumerate(plan(q, max)):
            if "w" in p:
                mixed = p["w"] * planned + (1 - p["w"]) * mf[i]
                utility = p["beta_1"] * (mixed + p.get("p", 0) * habit[i])
            else:
                utility = p["beta_mb"] * planned + p["beta_mf"] * mf[i]
                utility += p.get("beta_c", 0) * habit[i]
            for weight, name in zip(("phi", "rho", "psi"), exploring, strict=False):
                utility += p[weight] * bonus[name][i]
            is_left = i + 1 == left
            utility += p.get("beta_left", 0) * is_left
            utility += p.get("beta_key", 0) * (is_left == pressed_left)
            first.append(utility + p.get("beta_state", 0) * visited[i])
        second = [p["beta_2"] * value for value in q[2 * s : 2 * s + 2]]
        yield lapsed(log_softmax(first, a), p), lapsed(log_softmax(second, choice2 - 1), p)

        d1, d2, alpha_1 = q[k] - mf[a], reward - q[k], p.get("alpha_1", 0)
        alpha_2 = p.get("alpha_2_gain" if d2 > 0 else "alpha_2_loss", p.get("alpha_2", 0))
        if "kappa" in p:  # the example of docs/own-models.md
            alpha_2 = p["kappa"] * attention[k]
            attention[k] = (1 - p["eta"]) * attention[k] + p["eta"] * abs(d2)
        e = p.get("lambda", alpha_2)
        if parts.get("eligibility") == "alpha_1_lambda":
            e *= alpha_1
        mf[a] += alpha_1 * d1 + e * d2
        mf[1 - a] = retention * mf[1 - a] + (1 - retention) * start
        if is_kalman:
            gain = variance[k] / (variance[k] + kalman["observation"] ** 2)
            q[k] += gain * d2
            variance[k] *= 1 - gain
            q = [kalman["decay"] * x + (1 - kalman["decay"]) * kalman["centre"] for x in q]
            variance = [kalman["decay"] ** 2 * v + kalman["step"] ** 2 for v in variance]
        else:
            learnt = q[k] + alpha_2 * d2
            q = [retention * x + (1 - retention) * start for x in q]
            q[k] = learnt
        habit = [h + p.get("alpha_h", 1) * ((i == a) - h) for i, h in enumerate(habit)]
        waited = [0 if option == k else n + 1 for option, n in enumerate(waited)]
        seen = [set() if option == k else each | {k} for option, each in enumerate(seen)]
        last_state, pressed_left = s, choice1 == left


def log_lik(trials, p, parts, **task):
    """Of one subject's trials; the learner starts afresh in each session."""
    p = p | parts.get("fixed", {})
    p |= {name: p[source] for name, source in parts.get("tied", {}).items()}
    play = hbayesdm_log_lik if parts.get("weights") == "hbayesdm" else session_log_lik
    rows = trials.reindex(columns=["choice1", "state", "choice2", "reward", "left"])
    return [
        stages
        for _, session in rows.groupby(trials["session"].to_numpy(), sort=False)
        for stages in play(session.itertuples(index=False), p, parts, **task)
    ]
