"""Organisations from the command line, and loading their tables."""

import csv
import io
import stat
from pathlib import Path

import pytest
from postgres import each_database as db  # noqa: F401
from providers import stored

from hearthwatch.model.errors import InputError
from hearthwatch.service.loading import people_rows
from hearthwatch.service.rights import tokens

PEOPLE = """\
name,zone,consent_authority,consent_by,consent_on,staff_level,grants
"Müller, Zoë (simulated)",Europe/Berlin,self,,2025-03-04,daily,"Kim:home; Sam:location:2"
Ada O\u2019Neil (simulated),Europe/London,attorney,Kim,2025-03-25,,Kim:daily
Cy (simulated),Europe/London,withdrawn,Cy,2025-03-26,none,
"""
ACCOUNTS = "Name,Role,Staff\nSam,clinician,yes\nKim,carer,\nAlex,admin,\n"
ZOE = ("--person", "Müller, Zoë (simulated)")


@pytest.fixture
def load(run):
    def load(what, text, *options, status=0):
        Path("table.csv").write_text(text, encoding="utf-8")
        return run("organisation", f"load-{what}", "North", "table.csv", *options, status=status)

    run("organisation", "add", "North")
    assert load("accounts", ACCOUNTS, "--invitations", "links.csv").startswith(
        "Accounts added: 3. Invitations made: 3."
    )
    return load


def test_a_table_is_tried_loaded_and_loaded_again(run, load, db):  # noqa: F811
    before = stored(db)
    tried = load("people", PEOPLE, "--tokens", "tokens.csv", "--dry-run")
    assert stored(db) == before and not Path("tokens.csv").exists()
    assert "Name a new file" in load("people", PEOPLE, "--tokens", "links.csv", status=2) and stored(db) == before
    done = load("people", PEOPLE, "--tokens", "tokens.csv")
    assert tried.endswith(done) and done.startswith("People added: 3. Consent records added: 3. Grants added: 3.")
    assert stat.S_IMODE(Path("tokens.csv").stat().st_mode) == 0o600
    assert b"\r" not in Path("tokens.csv").read_bytes()  # it would stay on a token that a shell cuts out
    with db.read() as connection:
        for row in csv.DictReader(io.StringIO(Path("tokens.csv").read_text(encoding="utf-8"))):
            assert tokens.holder_of(connection, row["token"], 0)[1].name == row["name"]
    assert [line.split()[3:6] for line in run("grant", "list", *ZOE).splitlines()[1:]] == [
        ["Kim", "carer", "home"],
        ["Sam", "clinician", "location"],
        ["(all", "staff)", "daily"],
    ]
    assert "gave Sam the level location, turn 2" in run("person", "looks", ZOE[1])
    assert "withdrawn" in run("person", "pause", "Cy (simulated)", "--hours", "0", status=2)

    run("grant", "withdraw", "Kim", *ZOE)
    run("grant", "staff", *ZOE, "--level", "alerts")
    run("person", "consent", ZOE[1], "--by", "Zoë", "--authority", "withdrawn", "--on", "2025-03-04")
    before = stored(db)
    assert "already there: 3. Differences left as they were: 2." in load("people", PEOPLE, "--tokens", "tokens.csv")
    assert load("accounts", ACCOUNTS) == "Accounts already there: 3.\n" and stored(db) == before
    load("people", "name,authority,given_on\nCy (simulated),self,01/04/2025", "--tz", "UTC", "--date-order", "dmy")
    run("person", "pause", "Cy (simulated)", "--hours", "0")


def test_history_goes_to_the_right_namesake(run):
    for organisation, hour in (("North", 9), ("South", 10)):
        run("organisation", "add", organisation)
        Path("ada.csv").write_text(f"person,time,sensor\nAda,2025-03-04T{hour:02}:00:00Z,Hall\n")
        run("import", "ada.csv", "--organisation", organisation, "--tz", "UTC")
    run("import", "ada.csv", "--person", "North/Ada")
    exported = [run("export", "readings", "--person", f"{name}/Ada") for name in ("North", "South")]
    assert [text.count("Hall") for text in exported] == [2, 1]


def test_every_bad_row_is_named_and_nothing_is_loaded(run, load, db):  # noqa: F811
    run("organisation", "add", "South")
    run("account", "add", "Lee", "--role", "carer", "--organisation", "South", "--no-password")
    faults = {
        "ADA O\u2019NEIL (simulated),UTC,,,,,": "also in row 3",
        "Dee,Europe/Londn,,,,,": "Did you mean Europe/London",
        "Eve,,,,,,": "no zone",
        "Flo,UTC,self,,2999-01-01,,": "future",
        "Gus,UTC,guardian,,2025-01-01,,": "consent_by",
        "Hal,UTC,self,,03/04/2025,,": "day first",
        "Ivy,UTC,,,,everything,": "one of: none, alerts",
        "Jan,UTC,,,,,Lee:daily": "no account called 'Lee'",
        "Kit,UTC,,,,,Kim": "ACCOUNT:LEVEL",
        "Lou,UTC,,,,,Kim:daily:99": "from 1 to 20",
    }
    before = stored(db)
    said = load("people", PEOPLE + "\n" + "\n".join(faults), status=2).splitlines()[1:]
    for number, (line, words) in enumerate(zip(said, faults.values(), strict=True), 6):
        assert line.startswith(f"Row {number}: ") and words in line
    assert "Row 3: The role is 'owner'" in load("accounts", "name,role\nNew,carer\nBoss,owner", status=2)
    assert "no log-in provider" in load("accounts", "name,role,subject\nNew,carer,n-1", status=2)
    assert stored(db) == before


def read(data):
    return people_rows.read(data, lambda name: None, None, {}, "test", 2e9)


PLAIN = "name,zone,authority,given_on\nZoë O\u2019Neil,UTC,self,2025-03-04\nCy,UTC,self,2025-03-25\n"


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", ";").replace("2025-03-04", "04.03.2025").encode(),
        ("Our people, March\n\n" + PLAIN.replace(",", "\t")).encode(),
        PLAIN.replace("2025-03-04", "04/03/2025").replace("2025-03-25", "25/03/2025 00:00").encode(),
        PLAIN.replace("2025-03-04", "3/4/2025").replace("2025-03-25", "3/25/2025").replace("\n", "\r").encode(),
        ("sep=,\n,,,\n" + PLAIN.replace("zone", " Time Zone").replace("self", "Self ").replace("\n", ",,\n")).encode(),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(data):
    assert read(data) == read(PLAIN.encode()) and read(data)[0].name == "Zoë O\u2019Neil"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no rows"),
        (b"name,staff_levle\nAda,none", "'staff_levle' is not known"),
        (b"zone\nUTC", "column called name"),
        (b"name,zone\nSmith, Ada,UTC", "Row 2 has a cell under no column"),
        (b'name,zone\n"Ada,UTC\nBea,UTC', "Row 2 cannot be read"),
        (b"PK\3\4\0\0\x81", "CSV UTF-8"),
    ],
)
def test_what_is_no_table_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        read(data)


def test_a_name_in_two_organisations_is_never_guessed(run):
    for name in ("North", "South"):
        run("organisation", "add", name)
        run("person", "add", "Ada", "--tz", "UTC", "--organisation", name)
        run("account", "add", "Sam", "--role", "carer", "--staff", "--organisation", name, "--no-password")
    assert "'North/Ada' or 'South/Ada'" in run("token", "add", "--person", "Ada", status=2)
    assert "name alone" in run("person", "add", "North/Bea", "--tz", "UTC", status=2)
    run("token", "add", "--person", "south/ada")
    run("token", "add", "--organisation", "North")
    assert [line.split()[1] for line in run("token", "list").splitlines()[1:]] == ["South/Ada", "North/*"]
    assert "North" not in run("person", "list", "--organisation", "South")
    run("grant", "set", "Sam", "--person", "North/Ada", "--level", "home")
    assert "no account" in run("grant", "set", "South/Sam", "--person", "North/Ada", "--level", "home", status=2)
    run("account", "disable", "South/Sam")
    assert "disabled" in run("token", "add", "--account", "South/Sam", status=2)
    assert run("account", "list", "--organisation", "South").split()[-1] == "disabled"
    run("account", "enable", "South/Sam")
    assert run("account", "invite", "South/Sam").startswith("/join/")
    assert "/log-in/provider/2/back" in run(
        "organisation", "provider", "South", "--issuer", "https://login.example", "--client-id", "hub"
    )
    run("account", "bind", "South/Sam", "--subject", "sam-17")
    assert "must be empty" in run("organisation", "remove", "South", status=2)


def test_a_hub_that_grows_into_an_organisation_keeps_its_grants(run):
    run("person", "add", "Ada", "--tz", "UTC")
    for name, role in (("Olive", "owner"), ("Kim", "carer"), ("Sam", "carer")):
        run("account", "add", name, "--role", role, "--no-password")
    run("grant", "set", "Kim", "--person", "Ada", "--level", "daily")
    run("organisation", "add", "North")
    assert "People moved: 1. Accounts moved: 2." in run("organisation", "adopt", "North", "--staff", "Sam")
    assert [line.split()[:4] for line in run("grant", "list").splitlines()[1:]] == [
        ["North/Ada", "Kim", "carer", "daily"],
        ["North/Ada", "Olive", "owner", "location"],
        ["North/Ada", "(all", "staff)", "none"],
    ]


def test_links_begin_with_an_address_that_is_not_stored(run, monkeypatch):
    assert "--role admin --organisation 'North Field'`" in run("organisation", "add", "North Field")
    Path("table.csv").write_text("name,role,staff\nAnn,carer,yes\n")
    monkeypatch.setenv("HEARTHWATCH_PUBLIC_URL", "https://hub.example/")
    said = run("organisation", "load-accounts", "North Field", "table.csv", "--invitations", "links.csv")
    assert "Ann,https://hub.example/join/" in Path("links.csv").read_text() and "in front" not in said
    provider = ("--issuer", "https://login.example", "--client-id", "hub")
    assert " https://hub.example/log-in/provider/" in run("organisation", "provider", "North Field", *provider)
    invite = ("account", "invite", "Ann", "--public-url")
    assert run(*invite, "https://other.example").startswith("https://other.example/join/")
    assert "--public-url" in run(*invite, "other.example", status=2)
