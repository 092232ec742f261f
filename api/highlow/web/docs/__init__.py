"""The OpenAPI document and Swagger. The routes import only the names below."""

from fastapi.openapi.models import Example

# A route's first tag names its module in a generated client, so this tag always comes second.
FIRST_STEPS = "first steps"


def examples(**values: object) -> dict[str, Example]:
    """Named examples. Swagger fills in the first."""
    return {
        name: Example(summary=name.replace("_", " ").capitalize(), value=value)
        for name, value in values.items()
    }
