"""What happens around a route. The routes import only the names below."""

from highlow.web.http.problem_details import (
    BAD_BODY,
    BAD_TOKEN,
    UNREAD_BODY,
    only_problems,
    problems,
)
from highlow.web.http.routing import CookielessRoute, LenientRoute

__all__ = [
    "BAD_BODY",
    "BAD_TOKEN",
    "UNREAD_BODY",
    "CookielessRoute",
    "LenientRoute",
    "only_problems",
    "problems",
]
