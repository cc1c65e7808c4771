# Fitting, for any task.

PROBLEM = {
    "constants": PLAN.constants,
    "priors": SETTINGS.priors,
    "correlated": SETTINGS.correlated,
}


include: f"{SETTINGS.method}.smk"
