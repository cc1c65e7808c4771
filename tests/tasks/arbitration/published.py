"""The arbitration models as a plain, dense transcription of their equations."""

import itertools
import math

import numpy as np
import pandas as pd


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def rate(name, lowest, reliability, c, p, parts):
    amplitude = p[f"a_{name}"]
    steepness = math.log(amplitude / lowest - 1)
    form, which = parts.get("modulation", "scale"), parts.get("modulated", "alpha")
    c = 3 - c if parts.get("sign") == "swapped" else c
    if which in (name, "both"):
        if form == "scale":
            amplitude *= c / 2
        elif form == "amplitude":
            amplitude *= 1 + p[f"c_{name}"] * (c / 2 if which == "both" else c)
        elif form == "steepness":
            steepness *= 1 + p[f"c_{name}"] * (c - 1)
    return amplitude / (1 + math.exp(steepness * reliability))


def plain(trials, p, parts, random_timeouts=False):
    """A row for each main trial, with trialwise.csv's names. States and actions count from 1."""
    leak, structure = parts.get("mode") == "replication", parts.get("model_free", "by_goal")
    keeps_training = (
        parts.get("training") == "all" if "training" in parts else structure == "single"
    )
    control = parts.get("control", "arbitration")
    weight = {"arbitration": 0.7, "model_based": 0.99, "model_free": 0.01}[control]
    T, mb, mf = np.full((12, 5, 11), 1 / 11), np.zeros((12, 5)), np.zeros((3, 12, 5))
    window, omega, before, rows = [], np.zeros(3), (5, 5, 5), []

    def backup(s, a, R):
        mb[s, a] = T[s, a] @ (R[1:] + mb[1:, 1:].max(axis=1))

    for t in trials.itertuples():
        v, c, row = (t.value1, t.value2, t.value3), t.complexity, {}
        R = np.array([0, 0, 0, 0, 0, v[0], v[0], v[1], v[2], v[1], 0, v[2]], float)
        goal = v.index(max(v))
        if t.training and not keeps_training:
            mf[:] = 0
        table = mf[0 if structure == "single" else goal]
        steps = [(1, t.choice1, t.state, t.reward * leak, t.timeout1)]
        steps.append((t.state, t.choice2, t.final_state, t.reward, t.timeout2))
        for stage, (s, a, arrived, r, timed_out) in enumerate(steps, start=1):
            if v != before:
                for pair in itertools.product((2, 3, 1), (1, 2, 3, 4)):
                    backup(*pair, R)
            factor = {"explorative": 2 / c, "constant": 1, "exploitative": c}
            q = (weight * mb[s] + (1 - weight) * table[s])[1 : 3 if stage == 1 else 2 * c + 1]
            chance = softmax(factor[parts.get("temperature", "explorative")] * p["tau"] * q)[a - 1]
            values = {"log_lik": math.log(0.5 if random_timeouts and timed_out else chance)}
            values |= {"weight_mb": weight, "q_mb": mb[s, a], "q_mf": table[s, a], "q": q[a - 1]}

            mb_rate, mf_rate = (0.15, 0.18) if t.training else (p["lambda"], p["lambda"])
            values["spe"] = 1 - T[s, a, arrived - 1]
            T[s, a] *= 1 - mb_rate
            T[s, a, arrived - 1] += mb_rate
            backup(s, a, np.where(np.arange(12) == arrived, r, R))
            ahead = table[arrived, 1 : 2 * c + 1]
            values["rpe"] = r + softmax(p["tau"] * ahead) @ ahead - table[s, a]
            table[s, a] += mf_rate * values["rpe"]

            if control == "arbitration" and not t.training:
                window = [*window, row.get("spe_stage1", 0) if leak else values["spe"]][-10:]
                N, zeros = len(window), sum(spe <= p["omega"] for spe in window)
                f = np.array([(N + 3) * (N + 4) / (N + 2 - n) for n in (zeros, N - zeros, 0)])
                values["reliability_mb"] = f @ [0.7, -0.2, -0.2] / f.sum()
                k = goal if structure == "by_goal_reliability" else 0
                omega[k] += p["eta"] * (abs(values["rpe"]) - omega[k])
                values["reliability_mf"] = 0.7 * (1 - omega[k] / 10)
                alpha = rate("alpha", 0.02, values["reliability_mf"], c, p, parts)
                beta = rate("beta", 0.12, values["reliability_mb"], c, p, parts)
                limit = alpha / (alpha + beta)
                weight = limit + (weight - limit) * math.exp(-0.1 * (alpha + beta))
            row |= {f"{name}_stage{stage}": value for name, value in values.items()}
        before = v
        if t.training:
            mf[:] = table
        if not t.training:
            rows.append(row)
    return pd.DataFrame(rows)
