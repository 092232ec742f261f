"""Where the OpenAPI document needs more than FastAPI can work out."""

from typing import Any

from fastapi.openapi.models import Example

from highlow.errors import Refusal
from highlow.web.dependencies import optional_token, required_token
from highlow.web.docs import examples as story
from highlow.web.http.problems import MEDIA_TYPE, Problem

DESCRIPTION = """\
From nothing to a place on the skill board, under **first steps** below. Open a step, and press
**Execute**.

1. **Sign up.** Copy the `token` from the answer, and keep it: it is shown only once.
2. Press **Authorize**, and paste the token. Do this before you start a game, or the game is a
   guest's and earns no skill.
3. **Start a game.** Copy the `id` from the answer.
4. **Guess the number**, with that `id` as `game_id`, until the `result` is `correct`. The middle of
   `remaining` is always a best guess.
5. **Read a skill board.** Your row is under `me`. Each game that you play well adds up to ten.

To play as a guest, skip the first two steps. The example answers all tell one game, of Sam's.

Every error is `application/problem+json`, with a `code` for programs and a `detail` for people.
Ignore fields that you do not know: later releases add, and never rename or remove.
"""

# A route's first tag names its module in a generated client, so this one always comes second.
FIRST_STEPS = "first steps"
TAGS = [
    {"name": FIRST_STEPS, "description": "The shortest way to the skill board."},
    {"name": "games", "description": "Start, play and review."},
    {"name": "scores", "description": "Boards, records and statistics."},
    {"name": "players", "description": "Your own account. Removing it comes last."},
    {"name": "health", "description": "For load balancers and monitors."},
]

_HEADERS = {
    ("create_game", "201"): ("Location", "string", "The path of the new game."),
    (None, "401"): ("WWW-Authenticate", "string", "A `Bearer` challenge, as in RFC 6750."),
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
    components, paths = document["components"], document["paths"]
    schemas = components["schemas"]
    if "Problem" in schemas:
        return document
    for name in ("HTTPValidationError", "ValidationError"):
        schemas.pop(name, None)
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(problem.pop("$defs"), Problem=problem)
    del components["securitySchemes"][optional_token.scheme_name]
    answers = story.answers()
    for operations in paths.values():
        for operation in operations.values():
            _correct_request(operation, schemas)
            _correct_responses(operation)
            _add_examples(operation, answers.get(operation["operationId"], {}))
    document["paths"] = _in_order(paths, list(answers))
    return document


def _in_order(paths: dict[str, Any], operation_ids: list[str]) -> dict[str, Any]:
    places = {name: place for place, name in enumerate(operation_ids)}
    routes = [(path, method, each) for path in paths for method, each in paths[path].items()]
    routes.sort(key=lambda route: places.get(route[2]["operationId"], len(places)))
    ordered: dict[str, Any] = {}
    for path, method, operation in routes:
        ordered.setdefault(path, {})[method] = operation
    return ordered


def _correct_request(operation: dict[str, Any], schemas: dict[str, Any]) -> None:
    # FastAPI has no way to say that a token is optional.
    if operation.get("security") == [{optional_token.scheme_name: []}]:
        operation["security"] = [{required_token.scheme_name: []}, {}]
    content = operation.get("requestBody", {}).get("content", {})
    if reference := content.get("application/json", {}).get("schema", {}).get("$ref"):
        model = schemas[reference.rpartition("/")[2]]
        operation["requestBody"]["required"] = "required" in model  # No body is read as {}.


def _correct_responses(operation: dict[str, Any]) -> None:
    responses = operation["responses"]
    # FastAPI lists a 422 of its own shape where a route names none.
    if "422" in responses and MEDIA_TYPE not in responses["422"]["content"]:
        del responses["422"]
    for (operation_id, status), (name, kind, meaning) in _HEADERS.items():
        if status in responses and operation_id in (None, operation["operationId"]):
            responses[status]["headers"] = {
                name: {"description": meaning, "schema": {"type": kind}}
            }


def _add_examples(operation: dict[str, Any], answers: dict[str, Any]) -> None:
    """Only now, since FastAPI drops each `null` from an example that a route declares."""
    kinds = {kind.code: kind for kind in Refusal.__subclasses__()}
    for response in operation["responses"].values():
        for media_type, content in response.get("content", {}).items():
            shown = answers
            if media_type == MEDIA_TYPE:
                shown = {
                    code: story.refusal(kinds[code], operation) for code in content["examples"]
                }
            if shown:
                values = {name: each.model_dump(mode="json") for name, each in shown.items()}
                content["examples"] = examples(**values)
