"""Write the paper's nine programs afresh from their equations."""

from pathlib import Path

from twostep.equations.stan import program_text
from twostep.tasks.daw.definition import DAW

for name in DAW.catalogue.default:
    file = Path(__file__).with_name(f"{name}.stan")
    file.write_text(program_text(DAW.model(name), file.with_name("hierarchy.stan")), "utf-8")
