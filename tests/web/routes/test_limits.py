from datetime import timedelta

from tests.support.api import bearer, ok, refused


def test_new_games_are_limited_for_each_player_and_each_guests_address(serve, database_url, world):
    api = serve(database_url, game_rate_limit="2/minute")
    sam, kim = api.sign_up(), api.sign_up()
    # Uvicorn trusts a proxy on this machine.
    callers = [bearer(sam), bearer(kim), {}, {"X-Forwarded-For": "203.0.113.9"}]
    for headers in callers * 2:
        game = ok(api.post("/games", headers=headers), 201)
    world.wait(seconds=20.5)
    for headers in callers:
        response = api.post("/games", headers=headers)
        refused(response, 429, "rate_limited")
        assert response.headers["retry-after"] == "40"
    assert len(api.walk("/players/me/games", sam)) == 2
    ok(api.guess(game, 5))
    world.wait(seconds=40)
    api.start(sam)


def test_sign_ups_are_limited_for_each_address(serve, database_url, world):
    api = serve(database_url, signup_rate_limit="1/day")
    api.sign_up()
    response = api.post("/players", json={"name": "Sam"})
    refused(response, 429, "rate_limited")
    assert int(response.headers["retry-after"]) == timedelta(days=1).total_seconds()
    ok(api.post("/players", json={"name": "Sam"}, headers={"X-Forwarded-For": "203.0.113.9"}), 201)
    world.wait(days=1)
    api.sign_up()


def test_a_clock_that_is_set_back_holds_nobody_up(serve, sqlite_url, world):
    api = serve(sqlite_url, game_rate_limit="3/minute")
    api.start()
    world.wait(hours=-1)
    for _ in range(6):
        api.start()
        world.wait(seconds=31)


def test_a_name_that_is_taken_spends_a_sign_up(serve, sqlite_url):
    api = serve(sqlite_url, signup_rate_limit="2/day")
    statuses = [api.post("/players", json={"name": name}).status_code for name in "aab"]
    assert statuses == [201, 409, 429]


def test_an_ipv6_customers_addresses_share_a_limit(serve, sqlite_url):
    api = serve(sqlite_url, signup_rate_limit="1/day")
    addresses = ("2001:db8:0:1::1", "2001:db8:0:1::2", "2001:db8:0:2::1")
    answers = [api.post("/players", headers={"X-Forwarded-For": each}) for each in addresses]
    assert [each.status_code for each in answers] == [201, 429, 201]
