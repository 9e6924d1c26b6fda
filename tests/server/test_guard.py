import pytest

from slqa.server.guard import Access

BODY = {"question": "Who won?", "context": "Ana won."}


def status(client, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return client.post("/ask", json=BODY, headers=headers).status_code


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST.", "qa.localhost", "[::1]:80"])
def test_local_names_are_served(client, host):
    assert status(client, host=host) == 200


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.example", "127.0.0.1.example", "[", ""]
)
def test_other_names_get_nothing(client, host):
    assert status(client, host=host) == 403
    assert "--allow-host" in client.get("/", headers={"host": host}).json()["error"]


def test_only_the_servers_own_page_may_post(client):
    own = str(client.base_url).rstrip("/")
    assert status(client, origin=own) == status(client, sec_fetch_site="same-origin") == 200
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert status(client, origin=origin) == 403
    for site in ("cross-site", "same-site"):
        assert status(client, sec_fetch_site=site) == 403
    assert client.get("/", headers={"sec-fetch-site": "cross-site"}).is_success  # a link to it


def test_a_named_proxy_is_served_whether_or_not_it_rewrites_host(serve, eager_reader):
    client = serve(eager_reader, Access(names=frozenset({"127.0.0.1", "qa.example"})))
    assert status(client, host="qa.example", origin="https://qa.example") == 200
    assert status(client, origin="http://qa.example:8080") == 200
    assert status(client, host="other.example") == 403
    assert status(client, origin="http://127.0.0.1:1") == 403


def test_beyond_loopback_any_name_is_served(serve, eager_reader):
    client = serve(eager_reader, Access(loopback=False))
    assert status(client, host="backend:8000", origin="http://qa.example") == 200
    assert status(client, sec_fetch_site="cross-site") == 403


def test_a_key_guards_all_but_the_page_the_docs_and_health(serve, eager_reader):
    client = serve(eager_reader, Access(key="sesame"))
    for wrong in ("Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", b"Bearer s\xe9same"):
        assert status(client, authorization=wrong) == 401
    assert status(client, authorization="bearer sesame", host="proxy.example") == 200
    for path in ("/", "/ask", "/v2/rerank", "/page/ask", "/page/attention", "/page/files?name=a"):
        assert client.post(path, json=BODY).headers["www-authenticate"] == "Bearer"
    assert client.get("/page/about").status_code == 401
    for path in ("/", "/docs", "/static/page.js", "/health"):
        assert client.get(path).is_success
    assert client.get("/openapi.json").json()["paths"]["/ask"]["post"]["security"]
