# Snakemake reads this for every run, beside any profile that you name.

# What a killed run left unfinished is done again without being asked for.
rerun-incomplete: true
# The default scheduler starts a solver for every choice, and these jobs gain nothing by it.
scheduler: greedy
# Each rule has a digest of its code among its parameters, so a script's date need not count.
rerun-triggers: [mtime, params, input, software-env]
