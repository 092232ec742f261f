"""Where the OpenAPI document needs more than FastAPI can work out."""

from typing import Any

from fastapi.openapi.models import Example

from highlow.web.dependencies import optional_token, required_token
from highlow.web.problems import MEDIA_TYPE, Problem

DESCRIPTION = """\
Start a game with `POST /games`, then send guesses to `POST /games/{game_id}/guesses` until one is
`correct`. Nobody has to sign up. To get on the leaderboards, take a token from `POST /players`.

Every error is `application/problem+json`, with a `code` for programs and a `detail` for people.
Ignore fields that you do not know: later releases add, and never rename or remove.
"""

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


def finish(document: dict[str, Any]) -> dict[str, Any]:
    """Correct FastAPI's document in place. Doing so twice does no harm."""
    components = document["components"]
    schemas = components["schemas"]
    if "Problem" in schemas:
        return document
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(problem.pop("$defs"), Problem=problem)
    del components["securitySchemes"][optional_token.scheme_name]
    for operations in document["paths"].values():
        for operation in operations.values():
            _correct_responses(operation)
            # FastAPI has no way to say that a token is optional.
            if operation.get("security") == [{optional_token.scheme_name: []}]:
                operation["security"] = [{required_token.scheme_name: []}, {}]
            content = operation.get("requestBody", {}).get("content", {})
            if reference := content.get("application/json", {}).get("schema", {}).get("$ref"):
                # No body is read as {}.
                operation["requestBody"]["required"] = (
                    "required" in schemas[reference.split("/")[-1]]
                )
    return document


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
