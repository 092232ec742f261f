"""The OpenAPI document's introduction, and corrections to what FastAPI generates."""

from typing import Any

from highlow.web.dependencies import optional_token, required_token
from highlow.web.docs import FIRST_STEPS, examples
from highlow.web.docs.answers import example_answers
from highlow.web.http.problem_details import Problem

DESCRIPTION = """\
From nothing to a place on the skill board, under **first steps** below. Open a step, and press
**Execute**. This page carries your token and your game's `id` from each step to the next,
and keeps them in this browser.

1. **Sign up.** To play as the same player elsewhere, keep the `token`: it is shown only once.
2. **Start a game.**
3. **Guess the number**, until the `result` is `correct`. The middle one of the numbers that are
   `remaining` is always a best guess: `min + step * floor(count / 2)`.
4. **Read a skill board.** Your row is under `me`. Each game that you play well adds up to ten.

To play as a guest, skip the first step. To use a token that you have, press **Authorize**. The
example answers all tell of one player, Sam.

Every error is `application/problem+json`, with a `code` for programs and a `detail` for people.
Ignore fields that you do not know: later releases add, and never rename or remove.
"""

TAGS = [
    {"name": FIRST_STEPS, "description": "The shortest way to the skill board."},
    {"name": "games", "description": "Start, play and review."},
    {"name": "daily", "description": "One game a day, with a streak and standings."},
    {"name": "scores", "description": "Boards, records and statistics."},
    {"name": "players", "description": "Your own account. Removing it comes last."},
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
    """Correct FastAPI's document in place. Doing so twice does no harm."""
    components, paths = document["components"], document["paths"]
    schemas = components["schemas"]
    if "Problem" in schemas:
        return document
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(problem.pop("$defs"), Problem=problem)
    del components["securitySchemes"][optional_token.scheme_name]
    answers = example_answers()
    for operations in paths.values():
        for operation in operations.values():
            _correct_request(operation, schemas)
            _correct_responses(operation, answers[operation["operationId"]])
    document["paths"] = _in_order(paths, list(answers))
    return document


def _in_order(paths: dict[str, Any], operation_ids: list[str]) -> dict[str, Any]:
    routes = [(path, method, each) for path in paths for method, each in paths[path].items()]
    routes.sort(key=lambda route: operation_ids.index(route[2]["operationId"]))
    ordered: dict[str, Any] = {}
    for path, method, operation in routes:
        ordered.setdefault(path, {})[method] = operation
    return ordered


def _correct_request(operation: dict[str, Any], schemas: dict[str, Any]) -> None:
    # FastAPI has no way to say that a token is optional.
    if operation.setdefault("security", []) == [{optional_token.scheme_name: []}]:
        operation["security"] = [{required_token.scheme_name: []}, {}]
    # A query cannot say null, so a generated client would send the word.
    for schema in (parameter["schema"] for parameter in operation.get("parameters", ())):
        if len(choices := schema.get("anyOf", ())) == 2 and choices[1] == {"type": "null"}:
            schema.update(schema.pop("anyOf")[0])
    content = operation.get("requestBody", {}).get("content", {})
    if reference := content.get("application/json", {}).get("schema", {}).get("$ref"):
        model = schemas[reference.rpartition("/")[2]]
        operation["requestBody"]["required"] = "required" in model  # An empty body means {}.


def _correct_responses(operation: dict[str, Any], answers: dict[str, Any]) -> None:
    responses = operation["responses"]
    for (operation_id, status), (name, kind, meaning) in _HEADERS.items():
        if status in responses and operation_id in (None, operation["operationId"]):
            responses[status]["headers"] = {
                name: {"description": meaning, "schema": {"type": kind}}
            }
    # These are added only now, because FastAPI drops each `null` from a route's own examples.
    shown = {name: answer.model_dump(mode="json") for name, answer in answers.items()}
    for response in responses.values():
        if shown and (content := response.get("content", {}).get("application/json")):
            content["examples"] = examples(**shown)
