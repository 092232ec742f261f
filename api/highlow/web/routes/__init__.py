"""A route says what it takes, what it can refuse and whom it calls, and no more."""
