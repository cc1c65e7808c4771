"""The equations of the arbitration models. These files are read and compiled, and never run."""
