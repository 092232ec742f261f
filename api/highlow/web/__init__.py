"""The HTTP API and the play page."""
