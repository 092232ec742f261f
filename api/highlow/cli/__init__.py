"""The `highlow` command."""
