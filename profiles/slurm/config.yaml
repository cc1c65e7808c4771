# ./run --profile profiles/slurm --configfile STUDY.yaml
# Memory and run time come from twostep/workflow/resources.py.
# docs/cluster.md says how to adapt this file.
executor: slurm
jobs: 100
local-cores: 2
# Each retry doubles a job's memory and run time.
retries: 2
keep-going: true
# Seconds that a shared file system may take to show a finished job's files.
latency-wait: 60
# The plugin's default, sacct, waits for ever on a cluster that keeps no accounts.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

# default-resources:
#   slurm_account: mylab
#   slurm_partition: short
