"""The game as pure functions and frozen values: no I/O, clock, randomness or framework."""
