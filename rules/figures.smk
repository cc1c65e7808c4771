# The two-step task's tables and figures, which the rules of report.smk make.

from twostep.tasks.daw.report.outline import two_step_outline

SECTIONS = two_step_outline(STUDY)
