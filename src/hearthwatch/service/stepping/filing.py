"""Moves people's inboxes into chunks, and asks for a replay if one held news of time already watched."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from hearthwatch.service.stepping.bookmarks import BookmarkCache
from hearthwatch.service.stepping.legs import clock_after, is_late
from hearthwatch.store import monitors, schema, sets
from hearthwatch.store.chunks import readings
from hearthwatch.store.chunks.block import MICROS
from hearthwatch.store.database import Database, Record

MOST_FILED = 100_000  # readings at a time


def lock(connection: Connection, people: Collection[int], waits: bool) -> dict[int, Record]:
    """Unless it `waits`, those whom someone else has locked are left out, and so hold up nobody."""
    if waits:
        return {person: monitors.get(connection, person, lock=True) for person in sorted(people)}
    return monitors.get_many(connection, people, lock=True)


def file(db: Database, held: BookmarkCache, people: Collection[int], waits: bool) -> list[int]:
    """Gives those whose inbox is now filed."""
    with db.read() as connection:
        before = monitors.get_many(connection, people)
        loose = readings.pieces_after(connection, {n: (one.filed, one.taken) for n, one in before.items()})
        unseen = readings.untaken(connection, before.values(), MOST_FILED)
        filings = {
            person: readings.sort_out(connection, person, loose.get(person, []), unseen.get(person, []))
            for person in loose.keys() | unseen.keys()
        }
    bookmarks, rows = {}, []
    with db.write(durable=False) as connection:
        locked = {n: one for n, one in lock(connection, filings, waits).items() if one.version == before[n].version}
        readings.file(connection, {person: filings[person] for person in locked})
        for person, monitor in locked.items():
            filing, news, version = filings[person], unseen.get(person, []), monitors.new_version()
            bookmark = held.get(monitor)
            if filing.news_us is not None and is_late(filing.news_us, monitor):
                monitors.redo(connection, person, filing.news_us / MICROS)
                bookmark = bookmark and bookmark.back_to(filing.news_us)
            bookmarks[person] = bookmark and replace(bookmark, version=version)
            backlog, clock = monitor.backlog - sum(piece.size for piece in news), clock_after(monitor, news)
            moved = {"filed": filing.last, "taken": filing.last, "backlog": backlog, "clock": clock}
            rows.append({"person_id": person, "version": version, "due_at": monitors.AT_ONCE} | moved)
        sets.change_all(connection, schema.monitors, rows)
    for person, bookmark in bookmarks.items():
        held.put(person, bookmark)
    return [person for person in before if person in locked or person not in filings]
