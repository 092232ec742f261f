"""The OpenAPI document's introduction, and corrections to what FastAPI generates."""

from typing import Any

from highlow.web.dependencies import optional_token, required_token
from highlow.web.docs import FIRST_STEPS, examples
from highlow.web.docs.responses import example_responses
from highlow.web.http.problem_details import Problem

DESCRIPTION = """\
To play your first game, follow the four requests under **first steps** below. Open each one, and
press **Execute**. This page fills in your token and your game's `id` for you, and keeps them in
this browser.

1. **Sign up.** Copy the `token` if you want to play as the same player elsewhere. It is shown only
   once.
2. **Start a game.**
3. **Guess the number**, until the `result` is `correct`. Each response says which numbers are
   `remaining`. The one in their middle, `min + step * floor(count / 2)`, is always a best guess.
4. **Read a skill board.** Your row is under `me`. Each well-played game adds up to 10 to your
   skill, which can reach 100.

To play as a guest, skip the first step. To use a token that you already have, press **Authorize**.
The example responses all follow one player, Sam.

Every error is `application/problem+json`, with a `code` for programs and a `detail` for people.
Ignore fields that you do not know, because later releases may add some.
"""

TAGS = [
    {"name": FIRST_STEPS, "description": "The shortest way to the skill board."},
    {"name": "games", "description": "Start, play and review."},
    {"name": "daily", "description": "One game a day, with a streak and standings."},
    {"name": "scores", "description": "Boards, records and statistics."},
    {"name": "players", "description": "Read, rename or remove your own account."},
    {"name": "health", "description": "For load balancers and monitors."},
]

_HEADERS = {
    ("create_game", "201"): ("Location", "string", "The path of the new game."),
    ("start_daily_game", "201"): ("Location", "string", "The path of the new game."),
    (None, "401"): ("WWW-Authenticate", "string", "A `Bearer` challenge, as in RFC 6750."),
    (None, "429"): ("Retry-After", "integer", "Seconds to wait."),
    (None, "503"): ("Retry-After", "integer", "Seconds to wait."),
}


def finish(document: dict[str, Any]) -> dict[str, Any]:
    """Correct FastAPI's document in place. Routes that a user added are left as they are."""
    components, paths = document["components"], document["paths"]
    if optional_token.scheme_name not in components["securitySchemes"]:
        return document  # FastAPI caches the document, and this one is already corrected.
    del components["securitySchemes"][optional_token.scheme_name]
    schemas = components["schemas"]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(problem.pop("$defs"), Problem=problem)

    operations = {
        operation["operationId"]: (path, method, operation)
        for path, methods in paths.items()
        for method, operation in methods.items()
    }
    ordered_paths: dict[str, dict[str, Any]] = {}
    for operation_id, example_bodies in example_responses().items():
        path, method, operation = operations[operation_id]
        _correct_request(operation, schemas)
        _correct_responses(operation, example_bodies)
        ordered_paths.setdefault(path, {})[method] = operation
    for path, methods in paths.items():  # Added routes come last.
        ordered_paths.setdefault(path, {}).update(methods)
    document["paths"] = ordered_paths
    return document


def _correct_request(operation: dict[str, Any], schemas: dict[str, Any]) -> None:
    # FastAPI has no way to say that a token is optional.
    if operation.setdefault("security", []) == [{optional_token.scheme_name: []}]:
        operation["security"] = [{required_token.scheme_name: []}, {}]
    # A query has no null. If the schema allowed one, a generated client would send the word.
    for schema in (parameter["schema"] for parameter in operation.get("parameters", ())):
        choices = schema.get("anyOf", ())
        if len(choices) == 2 and choices[1] == {"type": "null"}:
            schema.update(schema.pop("anyOf")[0])
    content = operation.get("requestBody", {}).get("content", {})
    if reference := content.get("application/json", {}).get("schema", {}).get("$ref"):
        model = schemas[reference.rpartition("/")[2]]
        operation["requestBody"]["required"] = "required" in model  # An empty body means {}.


def _correct_responses(operation: dict[str, Any], example_bodies: dict[str, Any]) -> None:
    responses = operation["responses"]
    for (operation_id, status), (name, kind, meaning) in _HEADERS.items():
        if status in responses and operation_id in (None, operation["operationId"]):
            responses[status]["headers"] = {
                name: {"description": meaning, "schema": {"type": kind}}
            }
    # These are added only now, because FastAPI drops each `null` from a route's own examples.
    shown = {name: body.model_dump(mode="json") for name, body in example_bodies.items()}
    for response in responses.values():
        if shown and (content := response.get("content", {}).get("application/json")):
            content["examples"] = examples(**shown)
