"""What the rules of the workflow call on. Nothing else in the library imports it."""
