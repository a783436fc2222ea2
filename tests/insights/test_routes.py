import json
import re
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from outdoor_lives import TODAY, errands, trip
from support import DAY, ZONE, at, prepare

from hearthwatch.cli import main
from hearthwatch.insights import destination_model, study
from hearthwatch.insights.life import life_of
from hearthwatch.insights.routes import route_map
from hearthwatch.methods import destination_net, polyline
from hearthwatch.methods.geo import unproject
from hearthwatch.model.context import Place
from hearthwatch.model.errors import InputError
from hearthwatch.model.fixes import FIX_TIME
from hearthwatch.simulate import Home, Phone, Story, simulate
from hearthwatch.simulate.town import DESTINATIONS, DOGGER_BANK

PLACES = tuple(Place(name, *unproject(*DESTINATIONS[name].at, *DOGGER_BANK)) for name in ("supermarket", "club"))


@cache
def simulation():
    return simulate(Story("getting lost", day=43), days=45, seed=2, home=Home(phone=Phone()))


def positions():
    return simulation().readings.filter(pl.col("sensor").is_null())


@cache
def whole_life():
    columns = pl.col("time").dt.epoch("s"), "lat", "lon", "accuracy", pl.lit(None).alias("speed"), "battery"
    fixes = positions().select(*columns).cast(pl.Float64).to_numpy(order="c")
    readings, context = prepare([(0, "Lounge", None)], places=PLACES)
    return life_of(readings[:0], context, fixes[-1, FIX_TIME], fixes)


def life(until=None, **changes):
    whole = whole_life()
    end = until or whole.end
    return replace(whole, end=end, fixes=whole.fixes[whole.fixes[:, FIX_TIME] <= end], **changes)


def last(place):
    errand = simulation().errands.filter(place=place).row(-1, named=True)
    return errand["start"].timestamp(), errand["end"].timestamp()


def test_the_usual_errands_become_routes():
    rows = study("routes", life(), {"coordinates": "true"}).tables[0].rows
    to_the_supermarket = [row for row in rows if row[1:3] == ["home", "supermarket"]]
    assert to_the_supermarket[0][3] == "vehicle"
    assert to_the_supermarket[0][4] >= 1.2 * len(simulation().errands.filter(place="supermarket"))
    assert to_the_supermarket[0][5] == pytest.approx(4.1, abs=0.3)


def test_positions_and_names_are_shown_only_when_asked_for():
    on_the_bus = life(last("supermarket")[0] + 720)
    for name in ("routes", "destination"):
        private = study(name, on_the_bus)
        assert private.tables
        assert not re.search(r"supermarket|club|54\.7|polyline", repr(private))
    masters = study("routes", on_the_bus, {"coordinates": "true"}).tables[1]
    assert polyline.decode(masters.rows[0][-1])[0] == pytest.approx(DOGGER_BANK, abs=0.05)


def test_a_trip_that_raised_an_alert_is_learnt_only_if_it_was_fine():
    start, end = last("astray")
    lost = life()
    assert any(alert.topic == "outdoors" and start < alert.raised_at < end for alert in lost.alerts)
    fine = replace(lost, context=replace(lost.context, fine_trips=(start + 1800,)))
    astray = life(start + 3600).fixes[-1:, 1:3].T
    assert [route_map(one).ground.locate(*astray).on_ground[0] for one in (lost, fine)] == [False, True]


def test_a_detour_bars_only_its_own_trip_though_its_notice_stays_open():
    fixes = errands(TODAY + 2)
    detour = trip(at(TODAY, 13), (400, 0), (850, 0), (850, 450), (400, 500), 20, (400, 0), (0, 0), 10)
    start, end = detour[[0, -1], FIX_TIME]
    fixes = np.vstack([fixes[fixes[:, FIX_TIME] < start], detour, fixes[fixes[:, FIX_TIME] > end]])
    readings, context = prepare([(0, "Lounge", None)])
    lived = life_of(readings[:0], context, fixes[-1, FIX_TIME], fixes)
    assert {alert.cause for alert in lived.alerts if alert.level != "info"} == {"detour"}
    assert route_map(lived).left_out == 1


def test_it_says_where_they_are_going_or_why_it_cannot():
    def said(until, **options):
        return study("destination", life(until), {"coordinates": "true", **options}).summary[0]

    start, end = last("supermarket")
    assert said(start + 720) == "They are probably going to supermarket."
    assert said(end - 300) == "They are probably going home."
    assert "No trip is under way" in said((start + end) / 2)
    assert "off the ground that they know" in said(last("astray")[0] + 3600)
    assert "no position for over" in said(end + 30 * DAY)
    assert "train destinations" in said(start + 720, method="lstm")


def test_training_without_the_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(InputError, match=r'pip install "\.\[jax\]"'):
        destination_model.train(life())


@pytest.mark.parametrize("content", [b"", b"[]", b'{"version": 2}', b'{"net": {"centre": 3}}', b"\x80\x04"])
def test_other_files_are_no_model(content):
    with pytest.raises(InputError, match="damaged, or from another version"):
        destination_model.load(content)


def test_the_lstm_is_trained_by_command_and_answers_without_jax(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(destination_net, "UPDATES", 120)
    positions().select("time", "lat", "lon", "accuracy").write_parquet(tmp_path / "in.parquet")
    with pytest.raises(SystemExit) as exit:
        main(["train", "destinations", f"{tmp_path}/in.parquet", "--tz", ZONE.key, "--out", f"{tmp_path}/model"])
    assert exit.value.code == 0
    assert "The commonest destination" in capsys.readouterr().out
    model = destination_model.load((tmp_path / "model").read_bytes())
    assert model.lstm.right > model.commonest.right

    monkeypatch.setitem(sys.modules, "jax", None)
    now = last("supermarket")[0] + 720
    better = replace(model, matching=model.matching._replace(right=0))
    worse, stale = replace(model, matching=model.lstm), replace(better, until=now - 100 * DAY)
    for one, method in ((better, "lstm"), (worse, "matching"), (stale, "matching")):
        found = study("destination", life(now, learnt={"destinations": one.save()}), {"coordinates": "true"})
        assert (found.tables[0].rows[0][0], found.tables[1].rows[0][-1]) == ("supermarket", method)

    damaged = json.loads(model.save())
    damaged["net"]["weights"].pop()
    with pytest.raises(InputError, match="damaged"):
        destination_model.load(json.dumps(damaged).encode())
