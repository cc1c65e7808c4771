"""From a laboratory's files to checked trials and covariates, for any task."""
