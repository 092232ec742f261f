"""The number guessing game as a JSON REST API."""

from highlow.settings import Settings
from highlow.web.app import create_app

__all__ = ["Settings", "create_app"]
