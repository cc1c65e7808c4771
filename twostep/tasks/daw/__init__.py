"""The two-step task of Daw et al. (2011)."""
