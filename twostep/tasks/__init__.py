"""The behavioural tasks. Each keeps here all that is particular to it."""
