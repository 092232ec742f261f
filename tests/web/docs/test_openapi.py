import json
import os
import re
import subprocess
import sys
from math import floor

import pytest

from tests.support.api import OPENAPI, bearer, ok
from tests.support.processes import Server, run

OPERATIONS = {
    operation["operationId"]: (method, path, operation)
    for path, operations in OPENAPI["paths"].items()
    for method, operation in operations.items()
}


def test_the_committed_document_is_current(serve, sqlite_url):
    assert json.loads(run("openapi").stdout) == OPENAPI, "Run: make openapi"
    assert ok(serve(sqlite_url).get("/openapi.json")) == OPENAPI


def test_every_schema_is_used_and_every_reference_resolves():
    used = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(OPENAPI)))
    assert used == set(OPENAPI["components"]["schemas"])


def test_no_query_parameter_is_nullable():
    parameters = [each for *_, it in OPERATIONS.values() for each in it.get("parameters", ())]
    assert "cursor" in [each["name"] for each in parameters]
    assert [each for each in parameters if '"null"' in json.dumps(each["schema"])] == []


@pytest.mark.parametrize("hints", [0, 1, 2])
def test_the_introductions_advice_gives_only_best_guesses(shared_api, hints):
    (formula,) = re.findall(r"`([^`]*)`, is always a best guess", OPENAPI["info"]["description"])
    game = shared_api.start(secret=37)
    for _ in range(hints):
        game = ok(shared_api.move(game, "hints"))["game"]
    while game["status"] == "in_progress":
        game = shared_api.play(game, [eval(formula, {"floor": floor}, game["remaining"])])["game"]
    assert ok(shared_api.get(f"/games/{game['id']}/review"))["accuracy"] == 1


def test_every_example_succeeds(serve, sqlite_url):
    api = serve(sqlite_url)
    for name, (method, path, operation) in OPERATIONS.items():
        assert operation["summary"]
        assert operation["description"]
        body = operation.get("requestBody")
        examples = body["content"]["application/json"]["examples"].values() if body else [{}]
        for example in examples:
            player = api.sign_up()
            game = api.start(player)
            if name == "review_game":
                ok(api.move(game, "give-up", player))
            values = {"game_id": game["id"]} | {
                parameter["name"]: next(iter(parameter["examples"].values()))["value"]
                for parameter in operation.get("parameters", ())
                if "examples" in parameter
            }
            response = api.request(
                method, path.format(**values), json=example.get("value"), headers=bearer(player)
            )
            # The example of a token's replacement must not work, since everyone would know its key.
            assert response.is_success == (name != "replace_token"), (name, response.text)


SCHEMATHESIS_CONFIG = """
[headers]
Authorization = "Bearer {token}"

[[operations]]
include-operation-id = "make_guess"
parameters = {{ game_id = "{guessed}" }}

[[operations]]
include-operation-id = "take_hint"
parameters = {{ game_id = "{hinted}" }}

[[operations]]
include-operation-id = ["get_game", "review_game", "give_up"]
parameters = {{ game_id = "{finished}" }}

[[operations]]
include-operation-id = "delete_me"
headers = {{ Authorization = "Bearer {leaver}" }}

[[operations]]
include-operation-id = "replace_token"
headers = {{ Authorization = "Bearer {renewer}" }}
"""


def test_schemathesis_finds_no_500_and_no_undocumented_answer(database_url, tmp_path):
    with Server(database_url) as server:
        api = server.api
        player = api.sign_up()
        config = SCHEMATHESIS_CONFIG.format(
            token=player["token"],
            renewer=api.sign_up()["token"],
            leaver=api.sign_up()["token"],
            guessed=api.start(player, min=-(10**9), max=10**9)["id"],
            hinted=api.start(player)["id"],
            finished=api.halve(api.start(player), player)["game"]["id"],
        )
        (tmp_path / "schemathesis.toml").write_text(config)
        seen = len(server.log)
        checks = (
            "not_a_server_error,status_code_conformance,content_type_conformance,"
            "response_headers_conformance,response_schema_conformance"
        )
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json"]
        command += ["--checks", checks, "--seed", "1", "--max-examples", "25", "--no-color"]
        environment = os.environ | {"NO_PROXY": "127.0.0.1"}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
    assert result.returncode == 0, result.stdout + result.stderr
    for method, path, _ in OPERATIONS.values():
        success = rf" {method.upper()} {re.sub(r'{.*}', '[^/ ]+', path)} 20\d "
        assert re.search(success, server.log[seen:]), f"{method} {path} never succeeded"
