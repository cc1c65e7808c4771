# Where each job runs on a cluster, and what it asks for. Included after all other rules.

import json

from twostep.tasks.daw.data.settings import places_of, trial_files
from twostep.workflow.resources import Size, measured_use, request

# These take seconds, or need the network, and so stay on the login node.
LOCAL_SCRIPTS = {
    "compare_models",
    "correlations",
    "download",
    "present",
    "record_study",
    "reliability",
    "session_contrasts",
    "summarise_model_recovery",
    "summarise_parameter_recovery",
    "take_part",
    "write_report",
}
BYTES_PER_TRIAL = 12  # the shortest row of a table of trials


def size_before_reading(source):
    entry = STUDY.reading(source)
    if "n_subjects" in entry:
        return Size(entry["n_subjects"], entry["n_subjects"] * entry["n_trials"])
    try:
        files = trial_files(entry, places_of(entry, STUDY.folder))
    except InputError:  # the reader explains it
        return Size()
    return Size(trials=sum(file.stat().st_size for file in files) / BYTES_PER_TRIAL)


def size_of(job, wildcards):
    """Snakemake asks again just before a job starts, when its data set has been read."""
    if job in ("read_trials", "simulate_twin"):
        return size_before_reading(wildcards.source)
    name = wildcards.get("dataset") or wildcards.get("source")
    if not name or not (OUT / name / "dataset.json").is_file():
        return Size()
    dataset = json.loads((OUT / name / "dataset.json").read_bytes())
    blocks = int(wildcards.get("blocks", 1))
    models = len(recovered_models(name))
    return Size(dataset["subjects"] / blocks, dataset["trials"] / blocks, models)


def requested(resource, job):
    def amount(wildcards, attempt):
        estimate = measured_use(job, size_of(job, wildcards), SETTINGS)
        return request(estimate, attempt)[resource]

    return amount


def place_rules():
    # By script, since a module renames rules. --set-resources and `use rule ... with` win.
    for own in workflow.modifier.rules:
        script = Path(own.script or "").stem
        if script in LOCAL_SCRIPTS:
            workflow.localrules(own.name)
        elif script:
            chosen = workflow.resource_settings._parsed_overwrite_resources.get(
                own.name, {}
            )
            _, stated = own.ruleinfo.resources or ((), {})
            job = "pilot" if own.params.get("step") == "pilot" else script
            for resource in {"mem_mb", "runtime"} - {*chosen, *stated}:
                own.resources[resource] = requested(resource, job)


place_rules()
