"""A real process, set up as hosts set it up."""

import socket

import httpx
import psycopg
import pytest
from sqlalchemy import make_url

from highlow.storage.engine.connections import transaction
from highlow.storage.engine.urls import parse_url
from tests.support.api import refused
from tests.support.backstage import execute
from tests.support.postgres import new_database
from tests.support.processes import Crowd, Server, at_once, on, one_line_failure, run, wait_for


def administer(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


def test_kubernetes_variables_and_dockers_quotes_do_no_harm(tmp_path):
    environment = {
        "HIGHLOW_PORT": "tcp://10.0.0.7:8000",
        "HIGHLOW_DATABASE_URL": '"sqlite:///x.db"',
    }
    assert run("migrate", env=environment, cwd=tmp_path).returncode == 0
    assert (tmp_path / "x.db").exists()


def test_what_psql_takes_connects_and_no_password_is_printed(postgres_url):
    url = make_url(postgres_url)
    role = f"me@{url.database}"
    administer(postgres_url, f"CREATE ROLE \"{role}\" LOGIN SUPERUSER PASSWORD 'S3cret'")
    for text in (
        f"postgresql://{url.host}:{url.port}/{url.database}?user={role}&password=S3cret",
        f"postgres://{url.host}:{url.port},{url.host}:1/{url.database}?user={role}&password=S3cret",
        f"host={url.host} port={url.port} dbname={url.database} user={role} password=S3cret",
    ):
        result = on(text, "migrate")
        assert result.stdout.startswith("Created ") or "is up to date" in result.stdout, result
        assert "S3cret" not in result.stdout
    for extra in ("pgbouncer=true", "schema=public"):
        line = one_line_failure(on(f"{postgres_url}?{extra}", "migrate"))
        assert f"Drop {extra.partition('=')[0]}=" in line


def test_a_latin_1_database_is_one_line_and_can_be_copied_out(postgres_server, sqlite_url):
    with new_database(postgres_server, "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0") as url:
        assert "LATIN1" in one_line_failure(on(url, "serve", "--port", 0))
        assert on(url, "migrate").returncode == on(url, "copy", sqlite_url).returncode == 0


def test_no_other_setting_of_the_database_changes_an_answer(postgres_url, serve, world):
    settings = {
        "DateStyle": "German, DMY",
        "client_encoding": "LATIN1",
        "default_transaction_isolation": "serializable",
        "statement_timeout": "3s",
        "synchronous_commit": "off",
        "standard_conforming_strings": "off",
        "timezone": "Asia/Kathmandu",
    }
    name = make_url(postgres_url).database
    administer(
        postgres_url, *(f"ALTER DATABASE {name} SET {k} = '{v}'" for k, v in settings.items())
    )
    api = serve(postgres_url)
    player = api.sign_up("李\\雷")
    game = api.start(player)
    assert all(each.is_success for each in at_once([lambda: api.guess(game, 70, player)] * 8))
    row = api.board()["items"][0]
    assert (row["player"]["name"], row["finished_at"]) == ("李\\雷", "2026-03-04T12:00:00.000000Z")
    assert execute(postgres_url, "SHOW synchronous_commit") == ["on"]
    assert execute(postgres_url, "SHOW statement_timeout") == ["1h"]  # A command's own.


def test_a_read_starts_no_parallel_workers_even_where_the_database_favours_them(postgres_url):
    name = make_url(postgres_url).database
    costs = ("parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size")
    administer(
        postgres_url,
        "CREATE TABLE numbers AS SELECT generate_series(1, 10000)",
        *(f"ALTER DATABASE {name} SET {cost} = 0" for cost in costs),
    )
    explain = "EXPLAIN SELECT count(*) FROM numbers"
    with psycopg.connect(postgres_url) as outsider:
        assert "Parallel" in str(outsider.execute(explain).fetchall())
    with transaction(parse_url(postgres_url), writes=False) as reader:
        assert "Parallel" not in str(reader.exec_driver_sql(explain).all())


@pytest.mark.parametrize("is_told", [True, False])
def test_a_role_limited_to_four_connections(postgres_url, is_told):
    name = make_url(postgres_url).database
    administer(
        postgres_url,
        f"CREATE ROLE {name} LOGIN CONNECTION LIMIT 4",
        f"ALTER DATABASE {name} OWNER TO {name}",
    )
    limit = {"HIGHLOW_DATABASE_CONNECTIONS": "4"} if is_told else {}
    with Server(str(make_url(postgres_url).set(username=name)), env=limit) as server:
        api = server.api
        with Crowd(api, [None] * 8) as crowd:
            if is_told:
                reads = at_once([lambda: api.get("/games")] * 30)
                assert {each.status_code for each in reads} == {200}
                crowd.wait_for_answers(100)
            else:
                advice = "HIGHLOW_DATABASE_CONNECTIONS"
                wait_for(lambda: at_once([lambda: api.get("/games")] * 8) and advice in server.log)
    assert not (is_told and crowd.failures)


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
def test_all_ipv6_addresses_take_ipv4_too(sqlite_url):
    with Server(sqlite_url, "--host", "::") as server:
        for host in ("[::1]", "127.0.0.1"):
            url, forwarded = (
                f"http://{host}:{server.api.base_url.port}",
                {"X-Forwarded-For": "192.0.2.7"},
            )
            assert httpx.get(f"{url}/health", headers=forwarded, trust_env=False).is_success
    assert server.log.count("192.0.2.7") == 2


@pytest.mark.parametrize("value", ['"127.0.0.1"', ""])
def test_the_trusted_proxies_are_read_like_any_setting(sqlite_url, value):
    with Server(sqlite_url, env={"FORWARDED_ALLOW_IPS": value}) as server:
        server.api.get("/health", headers={"X-Forwarded-For": "192.0.2.7"})
    assert "192.0.2.7" in server.log


def test_a_proxys_basic_header_is_named(sqlite_url):
    with Server(sqlite_url) as server:
        problem = refused(server.api.post("/games", auth=("class", "hush")), 401, "invalid_token")
    assert "Basic" in problem["detail"]
    assert "proxy" in problem["detail"]
