"""The number guessing game as a JSON REST API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from highlow.settings import Settings
    from highlow.web.app import create_app

__all__ = ["Settings", "create_app"]

_MODULES = {"Settings": "highlow.settings", "create_app": "highlow.web.app"}


def __getattr__(name: str) -> object:
    """Import these on first use, so that the rules and `highlow --help` load no framework."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
