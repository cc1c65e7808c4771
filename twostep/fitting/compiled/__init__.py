"""The inner loops of fitting, which Numba compiles. A number here holds a chain in each lane."""
