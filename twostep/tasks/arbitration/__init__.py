"""The task and models of Kim, Park, O'Doherty and Lee (2019)."""
