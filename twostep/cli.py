"""The `twostep` command: write a study file, and hand it to Snakemake."""

import argparse
import os
import re
import runpy
import shlex
import sys
from pathlib import Path

from twostep.errors import InputError
from twostep.study.file import parse

LIBRARY = Path(__file__).parent
# The workflow lies inside the library in an installed wheel, and beside it in a checkout.
WORKFLOW = LIBRARY / "workflow" if (LIBRARY / "workflow/Snakefile").is_file() else LIBRARY.parent
SNAKEFILE = WORKFLOW / "Snakefile"
STUDY_FILE = Path("study.yaml")
INTRODUCTION = """\
# A study. As it stands it runs on simulated data. For your own, replace the entries under
# `datasets` with the example at the end. docs/configuration.md explains every key.
"""


def init(file: Path) -> None:
    """Write the demo study under the file's name, so that its results get their own folder."""
    name = "_".join(re.findall(r"[A-Za-z0-9]+", file.stem)) or STUDY_FILE.stem
    settings = (WORKFLOW / "config.yaml").read_text(encoding="utf-8").split("\nstudy:")[1]
    heading = f"{INTRODUCTION}\nstudy: '{name}' # results go to results/{name}/\n"
    try:
        with file.open("x", encoding="utf-8") as study:
            study.write(heading + settings.partition("\n")[2])
    except OSError as error:
        sys.exit(f"Cannot write {file}: {error.strerror}. Name another file.")
    option = "" if file == STUDY_FILE else f" --configfile {shlex.quote(str(file))}"
    print(f"Wrote {file}. It runs on simulated data until you describe your own in it.")
    print(f"Run it with `twostep run{option}`, or in a checkout with `./run{option}`.")


def _profile(name: str) -> str:
    """Lets `profiles/slurm` name the workflow's own profile from any folder."""
    bundled = WORKFLOW / name
    return str(bundled) if not Path(name).exists() and bundled.is_dir() else name


def snakemake_arguments(given: list[str]) -> list[str]:
    """The user's options, after defaults for the Snakefile, the study and the cores."""
    if given and given[0].endswith((".yaml", ".yml")):
        # As a target, the study file would count as up to date and the wrong study would run.
        given = [f"--configfile={given[0]}", *given[1:]]
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--profile", action="append", default=[])
    profiles, given = parser.parse_known_args(given)
    parser.add_argument("--configfile", "--configfiles", nargs="*")
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?", const="all")
    options, _ = parser.parse_known_args(given)

    # Snakemake would stop at a fault of syntax without naming its line.
    for file in options.configfile or filter(Path.is_file, [STUDY_FILE]):
        parse(Path(file))

    defaults = [f"--profile={_profile(name)}" for name in profiles.profile]
    if not (options.cores or defaults or os.environ.get("SNAKEMAKE_PROFILE")):
        defaults += ["--cores", "all"]
    if options.configfile is None and STUDY_FILE.is_file():
        print(f"Running {STUDY_FILE}.", file=sys.stderr)
        defaults += ["--configfile", str(STUDY_FILE)]
    elif options.configfile is None:
        print("No study was named, so this is the demo, on simulated data.", file=sys.stderr)
    return [*defaults, "--snakefile", str(SNAKEFILE), *given]


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        try:
            arguments = snakemake_arguments(sys.argv[2:])
        except InputError as error:
            sys.exit(str(error))
        # Snakemake reads its options from here, and the workflow looks for --forceall.
        sys.argv[1:] = arguments
        runpy.run_module("snakemake", run_name="__main__")
    parser = argparse.ArgumentParser(prog="twostep", description="Analyse two-step task data.")
    commands = parser.add_subparsers(required=True)
    commands.add_parser("init", help="write a commented study file").add_argument(
        "file", nargs="?", type=Path, default=STUDY_FILE, help="default: %(default)s"
    )
    commands.add_parser("run", help=f"run {STUDY_FILE} or --configfile; takes Snakemake's options")
    init(parser.parse_args().file)


if __name__ == "__main__":
    main()
