"""Every route with every kind of caller."""

import re
from pathlib import Path

import psycopg
import pytest
from fastapi.routing import iter_route_contexts
from postgres import each_database as db  # noqa: F401
from sqlalchemy import select

from hearthwatch.store import schema
from hearthwatch.store.database import Database

LEVELS = ("alerts", "daily", "home", "location")
CALLERS = (
    *("owner", "person"),
    *(f"carer {level}" for level in LEVELS),
    *(f"clinician {level}" for level in LEVELS),
    *("stranger", "other person"),  # accounts with no right to this person
    "sender",
    *(None, "revoked", "revoked sender"),
)
OUTCOMES = {"y": (200, 201, 202, 204, 303), "f": (403,), "n": (404,), "u": (401,), "c": (409,), "b": (422,)}
P, A = "/api/v1/people/{person_id}", "/api/v1/alerts/{alert_id}"
ORGANISATION = "/api/v1/organisations/{organisation_id}"
DESK, CENTRE = "/api/v1/desk/alerts/{alert_id}", "/api/v1/centre/alerts/{alert_id}"
TEAM = "/api/v1/teams/{team_id}"
AWAY, IGNORE = {"kind": "away"}, {"kind": "ignore", "from": "2025-03-04", "to": "2025-03-04"}
ENTRIES = {
    "identity": {"record_number": "SIM 1"},
    "scores": {"test": "MoCA", "value": 25, "on": "2025-03-04"},
    "events": {"name": "A new tablet", "from": "2025-03-04"},
    "care-visits": {"at": "08:00", "until": "09:00", "from": "2025-03-04"},
}

# The letters follow CALLERS: y is done, f forbidden, n not found, c in conflict, and u unauthorised.
TABLE = [
    ("yy yyyy yyyy yy y yyy", "GET", "/healthz", None),
    ("yy yyyy yyyy yy y yyy", "GET", "/openapi.json", None),
    ("yf ffff ffff ff f uuu", "GET", "/metrics", None),
    ("yy yyyy yyyy yy y yyy", "GET", "/acknowledge/{code}", None),
    ("yy yyyy yyyy yy y yyy", "POST", "/acknowledge/{code}", None),
    ("ff ffff ffff ff y uuu", "POST", "/api/v1/readings", []),
    ("ff ffff ffff ff f uuu", "POST", "/api/v1/gateway/readings", []),
    ("ff ffff ffff ff y uuu", "POST", "/api/v1/owntracks", {}),
    ("ff ffff ffff ff y uuu", "GET", "/api/v1/osmand", None),
    ("ff ffff ffff ff y uuu", "POST", "/api/v1/osmand", None),
    ("ff ffff ffff ff y uuu", "GET", "/api/v1/traccar", None),
    ("ff ffff ffff ff y uuu", "POST", "/api/v1/traccar", {}),
    ("yy yyyy yyyy yy y yyy", "POST", "/api/v1/session", {"name": "spare", "password": "a simulated password"}),
    ("yy yyyy yyyy yy f uuu", "GET", "/api/v1/session", None),
    ("yy yyyy yyyy yy f uuu", "DELETE", "/api/v1/session", None),
    ("yy yyyy yyyy yy f uuu", "GET", "/api/v1/people", None),
    ("yf ffff ffff ff f uuu", "POST", "/api/v1/people", {"name": "Cy (simulated)", "zone": "UTC"}),
    ("yy yyyy yyyy nn f uuu", "GET", P, None),
    ("yf ffff ffff ff f uuu", "DELETE", P, None),
    ("yy yyyy yyyy nn f uuu", "GET", P + "/settings", None),
    ("yf ffyy ffyy nn f uuu", "PATCH", P + "/settings", {"coldest_c": 14}),
    ("yy ffff ffff nn f uuu", "PATCH", P + "/settings", {"zone": "UTC"}),
    ("yy ffff ffff nn f uuu", "PATCH", P + "/settings", {"repeat_minutes": 5}),
    ("yy ffff ffff nn f uuu", "PATCH", P + "/settings", {"keep_fixes_days": 0}),
    ("yf ffff ffff nn f uuu", "PATCH", P + "/settings", {"keep_readings_days": 30, "hottest_c": 30}),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/sensors", None),
    ("yf ffyy ffyy nn f uuu", "PATCH", P + "/sensors", {"sensor": "Lounge", "correction": {"room": "Den"}}),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/sources", None),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/readings", None),
    ("yy fffy fffy nn f uuu", "GET", P + "/fixes", None),
    ("yy fffy fffy nn f uuu", "GET", P + "/position", None),
    ("yy fyyy fyyy nn f uuu", "GET", P + "/days", None),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/findings", None),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/export/readings", None),
    ("yy fyyy fyyy nn f uuu", "GET", P + "/export/days", None),
    ("yy yyyy yyyy nn f uuu", "GET", P + "/export/alerts", None),
    ("yf ffff ffff nn f uuu", "GET", P + "/imports", None),
    ("bf ffff ffff nn f uuu", "POST", P + "/imports", None),  # b is a bad request, since it has no file
    ("nf ffff ffff nn f uuu", "GET", P + "/imports/work", None),
    ("nf ffff ffff nn f uuu", "DELETE", P + "/imports/{number}", None),
    ("yy yyyy yyyy yy f uuu", "GET", "/api/v1/insights", None),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/insights/{name}", None),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/schedule", None),
    ("yf ffyy ffyy nn f uuu", "POST", P + "/schedule", {"name": "lunch", "sensor": "Fridge Door", "at": "13:00"}),
    ("yf ffyy ffyy nn f uuu", "DELETE", P + "/schedule/{step_id}", None),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/report", None),
    *(("yy ffyy ffyy nn f uuu", "GET", f"{P}/{shelf}", None) for shelf in (*ENTRIES, "vital-limits")),
    *(("yf ffyy ffyy nn f uuu", "POST", f"{P}/{shelf}", body) for shelf, body in ENTRIES.items()),
    *(("nf ffnn ffnn nn f uuu", "DELETE", f"{P}/{shelf}/{{entry_id}}", None) for shelf in ENTRIES),
    ("yf ffff ffyy nn f uuu", "POST", P + "/vital-limits", {"vital": "pulse", "high": 100}),
    ("nf ffff ffnn nn f uuu", "DELETE", P + "/vital-limits/{entry_id}", None),
    ("yy fffy fffy nn f uuu", "GET", P + "/places", None),
    ("yf fffy fffy nn f uuu", "POST", P + "/places", {"name": "Shop", "lat": 10, "lon": 10}),
    ("nf fffn fffn nn f uuu", "DELETE", P + "/places/{entry_id}", None),
    ("nn nnnn nnnn nn f uuu", "GET", A + "/whereabouts", None),  # this alert is about stillness
    ("cf cccc cccc nn f uuu", "POST", A + "/fine", None),
    ("cf cccc cccc nn f uuu", "DELETE", A + "/fine", None),
    ("nn fffn fffn nn f uuu", "GET", P + "/whereabouts", None),  # one fix is not believed
    ("yy ffff ffff nn f uuu", "GET", P + "/shares", None),
    ("yy ffff ffff nn f uuu", "DELETE", P + "/fixes", None),
    ("yy fffy fffy nn f uuu", "GET", P + "/learnt-places", None),
    ("nf fffn fffn nn f uuu", "POST", P + "/learnt-places/{number}/name", {"name": "Shop"}),
    ("yy yyyy yyyy nn f uuu", "GET", P + "/outdoors", None),
    ("yy ffff ffff nn f uuu", "PATCH", P + "/outdoors", {"prompt": True}),
    ("yy yyyy yyyy nn f uuu", "GET", P + "/alerts", None),
    ("yy yyyy yyyy nn f uuu", "GET", A, None),
    ("yf yyyy yyyy nn f uuu", "POST", A + "/acknowledge", None),
    ("yf yyyy yyyy nn f uuu", "POST", A + "/snooze", {"minutes": 30}),
    ("yf yyyy yyyy nn f uuu", "POST", A + "/feedback", {"useful": True}),
    ("yy yyyy yyyy nn f uuu", "GET", P + "/marks", None),
    ("yy yyyy ffff nn f uuu", "POST", P + "/marks", AWAY),
    ("yf ffyy ffyy nn f uuu", "POST", P + "/marks", IGNORE),
    ("yf ffyy ffyy nn f uuu", "POST", P + "/marks", {"kind": "sensor_removed", "sensor": "Lounge"}),
    ("yy yyyy ffff nn f uuu", "DELETE", P + "/marks/{mark_id}", None),
    ("yy ffff ffff nn f uuu", "PUT", P + "/pause", {"hours": 2}),
    ("yy ffff ffff nn f uuu", "DELETE", P + "/pause", None),
    ("yy ffff ffff nn f uuu", "GET", P + "/grants", None),
    ("yy ffff ffff nn f uuu", "PUT", P + "/grants", {"account": "stranger", "level": "location"}),
    ("yy ffff ffff nn f uuu", "DELETE", P + "/grants/{account_id}", None),
    ("yy ffff ffff nn f uuu", "GET", P + "/consents", None),
    ("yy ffff ffff nn f uuu", "POST", P + "/consents", {"given_by": "Ada", "authority": "self"}),
    ("yy ffff ffff nn f uuu", "GET", P + "/access-log", None),
    ("yf ffff ffff ff f uuu", "GET", "/api/v1/accounts", None),
    ("yf ffff ffff ff f uuu", "POST", "/api/v1/accounts", {"name": "new", "role": "owner"}),
    ("yf ffff ffff ff f uuu", "DELETE", "/api/v1/accounts/{account_id}", None),
    ("yf ffff ffff ff f uuu", "PUT", "/api/v1/accounts/{account_id}/password", {"password": "another password"}),
    ("yf ffff ffff ff f uuu", "PATCH", "/api/v1/accounts/{account_id}", {"is_disabled": True}),
    ("yf ffff ffff ff f uuu", "DELETE", "/api/v1/accounts/{account_id}/second-factor", None),
    ("yf ffff ffff ff f uuu", "POST", "/api/v1/accounts/{account_id}/invitation", None),
    ("yy yyyy yyyy yy y yyy", "POST", "/api/v1/second-factor", {"name": "spare", "password": "a simulated password"}),
    # This hub is a family's. `test_organisations` tries every route on one that organisations share.
    ("yy ffff ffff nn f uuu", "GET", P + "/staff-level", None),
    ("cc ffff ffff nn f uuu", "PUT", P + "/staff-level", {"level": "daily"}),
    ("yy yyyy yyyy yy f uuu", "GET", "/api/v1/organisations", None),
    ("yf ffff ffff ff f uuu", "POST", "/api/v1/organisations", {"name": "Eastgate (simulated)"}),
    ("nf ffff ffff ff f uuu", "PATCH", ORGANISATION, {"password_is_enough": True}),
    ("nf ffff ffff ff f uuu", "DELETE", ORGANISATION, None),
    ("nf ffff ffff ff f uuu", "PUT", ORGANISATION + "/provider", {"issuer": "http://127.0.0.1:1", "client_id": "a"}),
    ("nf ffff ffff ff f uuu", "DELETE", ORGANISATION + "/provider", None),
    ("nf ffff ffff ff f uuu", "POST", ORGANISATION + "/people", None),
    ("nf ffff ffff ff f uuu", "POST", ORGANISATION + "/accounts", None),
    ("yf ffff ffff ff f uuu", "GET", "/api/v1/tokens", None),
    ("yf ffff ffff ff f uuu", "POST", "/api/v1/tokens", {"person_id": 1}),
    ("yf ffff ffff ff f uuu", "DELETE", "/api/v1/tokens/{token_id}", None),
    ("yy yyyy yyyy yy f uuu", "GET", "/api/v1/channels", None),
    ("yf ffff ffff ff f uuu", "POST", "/api/v1/channels", {"account_id": 1, "url": "json://127.0.0.1:1/x"}),
    ("yn ynnn nnnn nn f uuu", "PUT", "/api/v1/channels/{channel_id}/preferences", {"quiet": None}),
    ("yn ynnn nnnn nn f uuu", "POST", "/api/v1/channels/{channel_id}/test", None),
    ("yn ynnn nnnn nn f uuu", "DELETE", "/api/v1/channels/{channel_id}", None),
    ("yy yyyy yyyy yy f uuu", "GET", "/api/v1/messages", None),
    # This household is in no organisation. test_desk_api.py has staff and alarm centres.
    *(("yf ffff ffff ff f uuu", "GET", f"/api/v1/desk/{what}", None) for what in ("alerts", "incidents")),
    *(
        ("yf ffff ffff ff f uuu", "GET", f"/api/v1/{what}", None)
        for what in ("desk/response-times", "teams", "centres")
    ),
    ("nf ffff ffff nn f uuu", "GET", DESK, None),
    *(("nf ffff ffff nn f uuu", "POST", f"{DESK}/{deed}", None) for deed in ("claim", "release")),
    ("nf ffff ffff nn f uuu", "POST", DESK + "/close", {"outcome": "safe"}),
    ("nf ffff ffff ff f uuu", "POST", "/api/v1/desk/incidents/{incident_id}/claim", None),
    ("nf ffff ffff ff f uuu", "POST", "/api/v1/desk/incidents/{incident_id}/split", None),
    ("yy ffyy ffyy nn f uuu", "GET", P + "/contacts", None),
    ("yy ffyy ffyy nn f uuu", "POST", P + "/contacts", {"name": "Dee (simulated)"}),
    ("nn ffnn ffnn nn f uuu", "PUT", P + "/contacts/{contact_id}", {"name": "Dee (simulated)"}),
    ("nn ffnn ffnn nn f uuu", "DELETE", P + "/contacts/{contact_id}", None),
    ("bf ffff ffff ff f uuu", "POST", "/api/v1/teams", {"name": "Days"}),
    ("nf ffff ffff ff f uuu", "PATCH", TEAM, {"claim_minutes": 5}),
    ("nf ffff ffff ff f uuu", "DELETE", TEAM, None),
    *(("nf ffff ffff ff f uuu", method, TEAM + "/members/{account_id}", None) for method in ("PUT", "DELETE")),
    ("nf ffff ffff ff f uuu", "POST", TEAM + "/people", {"person_ids": [1]}),
    ("nf ffff ffff ff f uuu", "POST", "/api/v1/centres", {"name": "Lifeline (simulated)", "organisation_id": 99}),
    ("nf ffff ffff ff f uuu", "POST", "/api/v1/centres/{centre_id}/renew", None),
    ("nf ffff ffff ff f uuu", "DELETE", "/api/v1/centres/{centre_id}", None),
    *(("uu uuuu uuuu uu u uuu", "GET", f"/api/v1/centre/{what}", None) for what in ("alerts", "incidents")),
    *(("uu uuuu uuuu uu u uuu", "GET", CENTRE + what, None) for what in ("", "/whereabouts")),
    *(("uu uuuu uuuu uu u uuu", "POST", CENTRE + deed, None) for deed in ("/acknowledge", "/close")),
    ("uu uuuu uuuu uu u uuu", "POST", "/api/v1/centre/incidents/{incident_id}/acknowledge", None),
]
NEVER_SHOWN = ("channel-secret", "source-secret", "$argon2", "a simulated password")
COORDINATES = ("51.5012", "0.1209")


@pytest.fixture(scope="module")
def postgresql_db(_postgresql):
    """One serves every case, since `api` resets it, and a database is slow to make and to remove."""
    with psycopg.connect(f"{_postgresql}/postgres", autocommit=True) as connection:
        connection.execute("DROP DATABASE IF EXISTS who_may")
        connection.execute("CREATE DATABASE who_may")
    with Database(f"{_postgresql}/who_may") as database:
        yield database


def routes(api):
    found = [one for one in iter_route_contexts(api.app.routes) if one.include_in_schema or one.path == "/openapi.json"]
    return {(method, route.path) for route in found for method in route.methods - {"HEAD"}}


def contents(api):
    with api.db.read() as connection:
        if not api.db.path:  # one query in place of one for each table
            rows = (
                f"ARRAY(SELECT t::text FROM {name} t ORDER BY 1)" for name in schema.metadata.tables if name != "looks"
            )
            others = connection.exec_driver_sql("SELECT " + ", ".join(rows)).one()
            return {"looks": connection.execute(select(schema.looks)).all(), "others": others}
        return {
            name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.metadata.tables.items()
        }


def test_the_table_has_every_route(api):
    assert {(method, re.sub(r"export/\w+", "export/{what}", path)) for _, method, path, _ in TABLE} == routes(api)


def test_the_manual_lists_every_route(api):
    text = (Path(__file__).parents[2] / "docs/reference/api.md").read_text(encoding="utf-8")
    listed = re.findall(r"\| `([A-Z]+(?:, [A-Z]+)*) (/\S+)`", text)
    found = {(method, path) for methods, path in listed for method in methods.split(", ")}
    assert found == {(method, path.removeprefix("/api/v1")) for method, path in routes(api)}


@pytest.mark.parametrize(("letters", "method", "path", "body"), TABLE, ids=[" ".join(row[1:3]) for row in TABLE])
@pytest.mark.usefixtures("insights_in_process")
def test_who_may(api, letters, method, path, body):
    before = contents(api)
    for who, letter in zip(CALLERS, letters.replace(" ", ""), strict=True):
        reply = api(who, method, "/" + path, body)
        assert reply.status_code in OUTCOMES[letter], (who, reply.text)
        assert (reply.headers["cache-control"], reply.headers["x-content-type-options"]) == ("no-store", "nosniff")
        may_locate = who in ("owner", "person", "carer location", "clinician location")
        hidden = (*NEVER_SHOWN, *api.tokens.values(), *(() if may_locate else COORDINATES))
        assert [text for text in hidden if text in reply.text] == [], who
        if letter != "y":
            assert list(reply.json()) == ["detail"]
            unlogged = {"looks": None} if path.endswith("/whereabouts") else {}  # even to ask is a look
            assert contents(api) | unlogged == before | unlogged, who
            continue
        if method == "GET" and path.startswith((P, A)):
            assert [look.who for look in set(contents(api)["looks"]) - set(before["looks"])] == [who]
        api.reset()


@pytest.mark.parametrize(
    ("there", "absent"), [("/people/{person_id}", "/people/99"), ("/alerts/{alert_id}", "/alerts/0")]
)
def test_what_is_hidden_reads_as_what_is_absent(api, there, absent):
    assert api("stranger", "GET", there).json() == api("stranger", "GET", absent).json()
