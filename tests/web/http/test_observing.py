import re

from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import ok
from tests.support.processes import Server, wait_for


def test_each_request_is_one_log_line_that_a_client_cannot_forge(sqlite_url):
    with Server(sqlite_url) as server:
        api = server.api
        responses = [
            api.post("/games", headers={"X-Request-Id": "from-the-proxy.1"}),
            api.get("/games/a%0Ab%1B[31m?_token=hush", headers={"X-Request-Id": "two words"}),
            api.head("/health", headers={"X-Forwarded-For": b"a b\x9b"}),
            api.post("/games", json={"min": 50.5}),
            api.put("/games"),
        ]
    first, second, third, *others = (response.headers["x-request-id"] for response in responses)
    assert first == "from-the-proxy.1"
    assert re.findall(r"^\S+ \S+ INFO (.*) \d+\.\dms(.*)$", server.log, re.MULTILINE)[1:] == [
        (f"{first} 127.0.0.1 POST /games 201", ""),
        (f"{second} 127.0.0.1 GET /games/a%0Ab%1B%5B31m 404", " game_not_found"),
        (f"{third} a%20b%C2%9B HEAD /health 200", ""),
        (f"{others[0]} 127.0.0.1 POST /games 422", " invalid_request"),
        (f"{others[1]} 127.0.0.1 PUT /games 405", " method_not_allowed"),
    ]
    # Four lines announce the server and its new database, and one its stop.
    assert len(server.log.splitlines()) == 4 + 6 + 1


def test_a_token_that_is_taken_for_an_id_is_not_logged(sqlite_api, caplog):
    token = sqlite_api.sign_up()["token"]
    with caplog.at_level("INFO", "highlow"):
        for path in (f"/players/{token}/stats", f"/games/%22{token.upper()}"):
            sqlite_api.get(path)
        wait_for(lambda: "/games/%22hl_*** 404" in caplog.text)
    lines = [each.getMessage() for each in caplog.records if each.name == "highlow"]
    assert "/players/hl_***/stats 404" in str(lines)
    assert token[3:] not in str(lines).lower()


def test_metrics_count_by_route_template(serve, sqlite_url):
    api = serve(sqlite_url, metrics=True)
    for _ in range(2):
        ok(api.guess(api.start(), 5))
    api.get("/no/such/path")
    api.request("PURGE", "/games")
    families = text_string_to_metric_families(api.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]

    def values(name):
        return {tuple(each.labels.values()): each.value for each in samples if each.name == name}

    assert values("highlow_requests_total") == {
        ("POST", "/games", "201"): 2,
        ("POST", "/games/{game_id}/guesses", "200"): 2,
        ("GET", "other", "404"): 1,
        ("other", "/games", "405"): 1,
    }
    assert values("highlow_request_duration_seconds_count")["POST", "/games"] == 2
