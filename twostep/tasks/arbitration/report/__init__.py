"""The arbitration study's sections of the report."""
