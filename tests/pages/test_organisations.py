"""What organisations that share a hub can learn of each other, and what their staff see of their own people."""

import re

import pytest
from fastapi.routing import iter_route_contexts
from live import eventually
from postgres import each_database as db  # noqa: F401
from providers import ADA, Provider, api_of, owner_of, stored, token_of

from hearthwatch.service.rights.access import Role
from hearthwatch.service.views import roster

NOT_FOR_ACCOUNTS = ("/static/", "/log-", "/join/", "/set-up/start/", "/set-up/test/", "/demo", "/openapi", "/ackn")


@pytest.fixture
def north(site):
    return Provider(site, "Northfield")


@pytest.fixture
def south(site, north):
    return Provider(site, "Southgate")


def routes(_server):
    found = [one for one in iter_route_contexts(_server.app.routes) if not one.path.startswith(NOT_FOR_ACCOUNTS)]
    return [(method, route.path) for route in found for method in sorted(route.methods - {"HEAD"})]


def ids_of(provider, hook):
    kinds = {
        ("person", "person_id"): provider.ada.id,
        ("account", "account_id"): provider.relative.id,
        ("number", "organisation_id"): provider.id,
        ("token", "token_id"): token_of(provider.site, provider.ada).id,
        ("channel", "channel_id"): provider.channel(provider.relative, hook.url(provider.name)).id,
        ("alert", "alert_id"): provider.alarm(provider.ada),
    }
    return {name: value for names, value in kinds.items() for name in names}


def asker(site, viewer):
    client = site.client(viewer)
    client.headers["Authorization"] = f"Bearer {token_of(site, viewer).token}"
    csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/account").text)[1]
    body = {"password": "another password", "password_again": "another password", "sure": "yes", "disabled": "yes"}
    bodies = {"/password": {"password": "another password"}, "{organisation_id}": {"password_is_enough": True}}

    def ask(method, path, ids):
        filled = re.sub(r"{(\w+)}", lambda part: str(({"what": "alerts"} | ids).get(part[1], 1)), path)
        if path.startswith("/api/"):
            json = next((one for end, one in bodies.items() if path.endswith(end)), {})
            reply = client.request(method, filled, json=None if method == "GET" else json)
        else:
            reply = client.request(method, filled, data=None if method == "GET" else body | {"csrf": csrf})
        return reply.status_code, reply.text

    return ask


def test_on_every_route_another_organisations_things_read_as_absent(_server, site, north, south, hook):
    theirs = ids_of(south, hook)
    ask, absent = asker(site, north.admin), dict.fromkeys(theirs, 9999)
    before = stored(site.hub.db)
    tried = [route for route in routes(_server) if set(re.findall(r"{(\w+)}", route[1])) & set(theirs)]
    assert len(tried) > 150
    for method, path in tried:
        status, text = ask(method, path, theirs)
        assert status in (401, 403, 404, 422), (method, path)
        assert (status, text) == ask(method, path, absent), (method, path)
    assert stored(site.hub.db) == before


def test_no_list_count_or_metric_changes_with_another_organisation(_server, site, north, hook):
    ids_of(north, hook)
    lists = [path for method, path in routes(_server) if method == "GET" and "{" not in path and path != "/healthz"]
    lists += ["/people?search=ada", "/api/v1/people?search=ada", f"/organisations/{north.id}/accounts"]
    askers = [asker(site, viewer) for viewer in (north.admin, north.staff, north.relative, north.own)]

    def seen():
        return {(n, path): ask("GET", path, {}) for n, ask in enumerate(askers) for path in lists}

    seen()  # a first look is logged, and the log is shown
    before = seen()
    ids_of(south := Provider(site, "Southgate"), hook)
    south.alarm(south.person("Zed (simulated)"))
    assert [key for key, reply in seen().items() if reply != before[key]] == []
    assert "\nhearthwatch_people 1.0" in before[0, "/metrics"][1] and before[1, "/metrics"][0] == 403
    assert "1 person has an urgent alert" in before[1, "/people"][1]
    assert site.client().get("/metrics").status_code == 401
    assert "\nhearthwatch_people 4.0" in api_of(site, owner_of(site)).get(site.url + "/metrics").text


def test_an_admin_can_neither_name_nor_reach_another_organisation(site, north, south):
    admin, zed, only = api_of(site, north.admin), south.person("Zed"), south.account("Only Southgate")

    def alike(method, path, theirs, absent):
        first, second = (admin.request(method, path, json=body) for body in (theirs, absent))
        assert (first.status_code, second.status_code) == (404, 404)
        assert first.text.replace(only.name, "Nobody") == second.text

    for name in (only.name, f"Southgate/{only.name}"):
        grant = {"account": name, "level": "home"}
        alike("PUT", f"/people/{north.ada.id}/grants", grant, grant | {"account": name.replace(only.name, "Nobody")})
    alike("POST", "/tokens", {"person_id": zed.id}, {"person_id": 999})
    alike("POST", "/tokens", {"organisation_id": south.id}, {"organisation_id": 999})
    for path, body, field, number in (
        ("/accounts", {"name": "New", "role": "person"}, "person_id", zed.id),
        ("/accounts", {"name": "New", "role": "admin"}, "organisation_id", south.id),
        ("/people", {"name": "New", "zone": "UTC"}, "organisation_id", south.id),
    ):
        alike("POST", path, body | {field: number}, body | {field: 999})
    alike("DELETE", f"/people/{north.ada.id}/grants/{only.id}", None, None)
    assert admin.post("/accounts", json={"name": "Boss", "role": "owner"}).status_code == 422
    assert admin.post("/tokens", json={"account_id": north.own.id}).status_code == 403
    assert admin.post("/accounts", json={"name": only.name, "role": "carer"}).json()["organisation_id"] == north.id
    assert admin.post("/people", json={"name": "Zed", "zone": "UTC"}).json()["organisation_id"] == north.id
    assert admin.post("/people", json={"name": "ZED", "zone": "UTC"}).status_code == 409


def test_namesakes_are_paged_and_searched_by_name_alone(site, north, south):
    owner, found, cursor = api_of(site, owner_of(site)), [], {}
    while cursor is not None:
        page = owner.get("/people", params={"limit": 1} | cursor).json()
        found += [(one["name"], one["organisation_id"]) for one in page["items"]]
        cursor = page["next"] and {"cursor": page["next"]}
    assert found == [(ADA, None), (ADA, north.id), (ADA, south.id)]
    north.person("Flat 100%")
    for search, count in ((str(south.id), 0), ("%", 1), ("_", 0), ("ADA (", 3)):
        assert len(owner.get("/people", params={"search": search}).json()["items"]) == count


def test_the_person_decides_what_staff_see_and_an_admin_cannot_undo_it(site, north):
    admin, staff, own = (api_of(site, one) for one in (north.admin, north.staff, north.own))
    ada, colleague = f"/people/{north.ada.id}", api_of(site, north.account("Jo", is_staff=True))

    def sees(client):
        listed = [one["level"] for one in client.get("/people").json()["items"]]
        assert listed == ([client.get(ada).json()["level"]] if client.get(ada).is_success else [])
        return listed and listed[0]

    def level(client, level):
        return client.put(ada + "/staff-level", json={"level": level}).status_code

    def grant(client, level):
        return client.put(ada + "/grants", json={"account": "Sam", "level": level}).status_code

    assert (sees(staff), sees(admin), staff.get(ada + "/days").status_code) == ("alerts", "alerts", 403)
    assert (level(staff, "home"), level(admin, "location"), sees(staff)) == (403, 204, "location")
    assert (level(own, "daily"), level(admin, "home"), grant(admin, "home"), sees(staff)) == (204, 409, 409, "daily")
    assert own.delete(f"{ada}/grants/{north.staff.id}").status_code == 204
    assert (sees(staff), sees(colleague), grant(admin, "alerts")) == ([], "daily", 409)
    assert "Sam" not in own.get(ada + "/grants").text and "Jo" in own.get(ada + "/grants").text
    assert (level(own, None), grant(own, "home")) == (204, 204)
    assert (sees(staff), sees(colleague), sees(admin)) == ("home", [], "alerts")
    assert admin.get(ada + "/readings").status_code == 403
    admin.put(f"/accounts/{north.own.id}/password", json={"password": "chosen by the admin"})
    log = {(one["who"], one["what"]) for one in own.get(ada + "/access-log", params={"limit": 999}).json()["items"]}
    assert {("Jo", "status"), ("Ada", "withdrew the staff's access")} <= log
    assert (north.admin.name, "set the password of Ada") in log


def test_staff_are_sent_alerts_only_of_those_whom_they_have_by_name(site, north, hook):
    for account in (north.staff, north.relative):
        north.channel(account, hook.url(account.name))
    north.alarm(north.ada)
    assert (len(hook.titles("Kim")), hook.titles("Sam")) == (1, [])


def test_a_shared_roster_hides_no_alarm_and_shows_nobody_who_was_withdrawn(site, north, monkeypatch):
    monkeypatch.setattr(roster, "LARGE", 1)
    others = [north.person(name) for name in ("Bea", "Cy")]
    staff, admin = site.client(north.staff), api_of(site, north.admin)

    def listed():
        return re.findall(r'class="who"><a href="[^"]+">(\w+)', staff.get("/people").text)

    assert listed() == ["Ada", "Bea", "Cy"]
    north.alarm(north.person("Zed"))
    north.person("Dot")
    admin.delete(f"/people/{others[0].id}/grants/{north.staff.id}")
    admin.put(f"/people/{others[1].id}/staff-level", json={"level": None})
    assert listed() == ["Zed", "Ada"]
    site.hub.clock.now += roster.FRESH_FOR
    assert listed() == ["Zed", "Ada", "Dot"]
    north.person("Eve")
    site.hub.clock.now += roster.RENEWED_AFTER
    assert listed() == ["Zed", "Ada", "Dot"]  # it does not wait for the new one
    eventually(lambda: "Eve" in listed())


def test_a_gateways_token_reads_nothing(site, north):
    admin = api_of(site, north.admin)
    made = admin.post("/tokens", json={"organisation_id": north.id}).json()
    assert api_of(site, token=made["token"]).get("/people").status_code == 403
    assert admin.delete(f"/tokens/{made['id']}").status_code == 204
    assert api_of(site, token=made["token"]).get("/people").status_code == 401


def test_a_table_comes_through_the_api_and_its_withdrawn_consent_holds_at_the_gateway(site, north):
    admin, path = api_of(site, north.admin), f"/organisations/{north.id}"
    table = "name,consent_authority,consent_by,consent_on\nBea,self,,2020-01-01\nCy,withdrawn,Cy,2020-01-01"
    assert admin.post(path + "/people?zone=UTC&dry_run=true", content=table).json()["counts"]["people_added"] == 2
    assert api_of(site, north.staff).post(path + "/people?zone=UTC", content=table).status_code == 403
    made = admin.post(path + "/people?zone=UTC&tokens=true", content=table).json()
    assert [one["name"] for one in made["secrets"]] == ["Bea", "Cy"]
    rows = [{"person": name, "time": site.hub.clock.now, "sensor": "Hall Motion"} for name in ("Bea", "Cy")]
    sent = api_of(site, north.organisation).post("/gateway/readings", json=rows).json()
    assert (sent["accepted"], sent["paused"]) == (1, 1)
    (invited,) = admin.post(path + "/accounts", content="name,role,staff\nJo,carer,yes").json()["secrets"]
    assert "Welcome, Jo" in site.client().get(invited["secret"]).text


def test_withdrawn_consent_stops_collection_but_not_alarms_until_it_is_given_again(site, home):
    owner, clock = api_of(site, home.carer("Olive", role=Role.OWNER)), home.clock
    ada = f"/people/{home.person.id}"

    def kept(*sensors):
        home.wait_until(clock.now + 60)
        return home.send([(clock.now, sensor, 1) for sensor in sensors]).accepted

    assert kept("Kitchen Motion") == 1
    owner.post(ada + "/consents", json={"given_by": "Ada", "authority": "withdrawn"})
    assert owner.put(ada + "/pause", json={"hours": 1}).is_success and owner.delete(ada + "/pause").status_code == 409
    home.wait_until(clock.now + 9 * 86_400)
    assert (kept("Kitchen Motion"), home.alerts()) == (0, [])
    assert owner.get(ada).json()["standing"] == "cannot tell"
    assert "Watching has stopped" in site.client(home.carer("Al", role=Role.OWNER)).get(ada + "/me").text
    assert (kept("Kitchen Motion", "Smoke Alarm"), [one.topic for one in home.alerts()]) == (1, ["home"])
    owner.post(ada + "/consents", json={"given_by": "Ada", "authority": "self"})
    assert kept("Kitchen Motion") == 1
