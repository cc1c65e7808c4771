"""From the files of the two-step task to checked trials."""
