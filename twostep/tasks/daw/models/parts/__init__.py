"""The equations of the two-step models. These files are read and compiled, and never run."""
