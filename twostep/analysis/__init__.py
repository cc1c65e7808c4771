"""What is concluded from fits and scores, for any task."""
