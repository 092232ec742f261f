"""Where the OpenAPI document needs more than FastAPI can work out."""

from typing import Any

from fastapi.openapi.models import Example

from highlow.web.problems import MEDIA_TYPE, Problem

DESCRIPTION = """\
Start a game with `POST /games`, then send guesses to `POST /games/{game_id}/guesses` until one is
`correct`. Nobody has to sign up. To get on the leaderboards, take a token from `POST /players`.

Every error is `application/problem+json`, with a `code` for programs and a `detail` for people.
Ignore fields that you do not know: later releases add, and never rename or remove.
"""

_TOKEN = {"type": "http", "scheme": "bearer", "description": "The `token` from POST /players."}
_HEADERS = {
    ("create_game", "201"): ("Location", "string", "The path of the new game."),
    (None, "401"): ("WWW-Authenticate", "string", "Always `Bearer`."),
    (None, "429"): ("Retry-After", "integer", "Seconds to wait."),
    (None, "503"): ("Retry-After", "integer", "Seconds to wait."),
}


def examples(**values: object) -> dict[str, Example]:
    """Named examples. Swagger fills in the first."""
    return {
        name: Example(summary=name.replace("_", " ").capitalize(), value=value)
        for name, value in values.items()
    }


def complete(document: dict[str, Any]) -> None:
    """Correct FastAPI's document in place."""
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(problem.pop("$defs"), Problem=problem)
    document["components"]["securitySchemes"] = {"token": _TOKEN}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            _correct_responses(operation)
            if "401" in operation["responses"]:  # A route that can refuse a token reads one.
                guests: list[dict[str, Any]] = [] if path.startswith("/players/me") else [{}]
                operation["security"] = [{"token": []}, *guests]
            if body := operation.get("requestBody"):
                name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                body["required"] = "required" in schemas[name]  # No body is read as {}.


def _correct_responses(operation: dict[str, Any]) -> None:
    responses = operation["responses"]
    # FastAPI lists its own 422 on each route with a parameter, even one that takes any text.
    if "422" in responses and MEDIA_TYPE not in responses["422"]["content"]:
        del responses["422"]
    for (operation_id, status), (name, kind, meaning) in _HEADERS.items():
        if status in responses and operation_id in (None, operation["operationId"]):
            responses[status]["headers"] = {
                name: {"description": meaning, "schema": {"type": kind}}
            }
