"""A cohort that need not fit in memory. Its files are read one by one, and its people replayed group by group.

Between the two rounds the readings wait in a nameless file on this machine. Workers keep nothing.
"""

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from hearthwatch.analysis.jobs import Replayed, jobs_of
from hearthwatch.analysis.plan import Plan
from hearthwatch.analysis.replay import Job, Replay, replay
from hearthwatch.formats import shares, sources, stages
from hearthwatch.formats.columns.vitals import OwnUnits
from hearthwatch.formats.files.unpack import OnDisk, files_at
from hearthwatch.formats.shares import Share, Shared, SharedFile
from hearthwatch.formats.spool import Stowed, fetch, stow
from hearthwatch.formats.summary import FileSummary, joined
from hearthwatch.model.errors import InputError

TASK_BYTES = 2**24  # of files; about half a second's work
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
Progress = Callable[[int, int], None]


class Cohort:
    def __init__(self, paths: Sequence[Path], plan: Plan, map_on_workers: Map) -> None:
        self._sources = {str(path): files_at(path) for path in paths}
        self._files = [file for files in self._sources.values() for file in files]
        self._plan, self._map = plan, map_on_workers
        self._groups = max(16, sum(file.size * _swelling(file) for file in self._files) // TASK_BYTES)
        self._scratch = TemporaryFile()  # noqa: SIM115  # a report reads from it long after
        weakref.finalize(self, self._scratch.close)
        self._read: dict[OnDisk, SharedFile] = {}
        self._stowed: dict[int, dict[int, Stowed]] = {}  # by the table's id, then by group
        self._by_group: dict[int, list[Shared]] = {}
        self._units: OwnUnits = {}

    def read(self, progress: Progress) -> bool:
        """False if the files are not those of a cohort, and must be read together."""
        if len(set(self._files)) < len(self._files) or not self._share_out(self._files, progress, None):
            return False
        for table in self._tables():
            stages.join_units(self._units, table.units)
        again = [file for file, read in self._read.items() if any(map(self._lacked_units, read.tables))]
        self._share_out(again, progress, self._units)
        for table in self._tables():
            for group in self._stowed[id(table)]:
                self._by_group.setdefault(group, []).append(table)
        return bool(self._tables())

    def replay(self, progress: Progress) -> Replayed:
        tables, done = self._tables(), Replayed([], {}, {}, [])
        if self._plan.asked.person:
            people = (name for table in tables for name in table.people)
            stages.require_person(self._plan.asked.person, people, [table.summary.name for table in tables])
        parts: dict[int, list[FileSummary]] = {}
        tasks = ((self._shares(group), self._units_of(group)) for group in self._by_group)
        results = self._map(partial(_replay_group, self._plan), tasks)
        for number, (own, (summaries, sensors, replays)) in enumerate(
            zip(self._by_group.values(), results, strict=True)
        ):
            for table, summary in zip(own, summaries, strict=True):
                parts.setdefault(id(table), []).append(summary)
            done.sensors.update(sensors)
            done.replays.extend(replays)
            progress(number + 1, len(self._by_group))
        done.replays.sort(key=lambda pair: pair[0].person.name)
        for table in tables:
            done.files.append(whole := joined(table.summary, parts.get(id(table), [])))
            if table.is_wanted and whole.rows == len(table.scores):
                raise stages.no_readings(whole.name, whole.reasons)
        for source, files in self._sources.items():
            done.files.extend(
                sources.passed_over(source, [why for one in files for why in self._read[one].passed_over])
            )
        self._plan.check(done.sensors)
        scores = stages.scores_by_person((pair for table in tables for pair in table.scores), done.sensors)
        return done._replace(sensors=dict(sorted(done.sensors.items())), scores=scores, fetch=self._whole_job)

    def _whole_job(self, person: str) -> Job:
        group = shares.group_of(person, self._groups)
        readings, sensors, _ = shares.settle(self._shares(group), self._units_of(group))
        return jobs_of(self._plan, readings.filter(person=person), sensors)[0]

    def _share_out(self, files: list[OnDisk], progress: Progress, units: OwnUnits | None) -> bool:
        results = self._map(partial(_share_out, self._plan.asked, self._groups, units), _in_tasks(files))
        for number, (file, read) in enumerate(zip(files, (one for task in results for one in task), strict=True), 1):
            if read is None:
                return False
            self._read[file] = read
            for table in read.tables:
                if table.rows is not None:
                    self._stowed[id(table)] = {group: stow(self._scratch, rows) for group, rows in table.rows.items()}
                    table.rows = {}
            progress(number, len(files))
        return True

    def _tables(self) -> list[Shared]:
        return [table for file in self._files for table in self._read[file].tables]

    def _lacked_units(self, table: Shared) -> bool:
        return table.rows is None or any(given != self._units[key] for key, given in table.units.items())

    def _shares(self, group: int) -> list[Share]:
        return [
            Share(table.summary.name, table.row_word, fetch(self._scratch, self._stowed[id(table)][group]))
            for table in self._by_group[group]
        ]

    def _units_of(self, group: int) -> OwnUnits:
        return {key: self._units[key] for table in self._by_group[group] for key in table.units}


def _swelling(file: OnDisk) -> int:
    """Roughly how much larger it would be as text. A wrong guess only changes the size of the groups."""
    return 1 if file.path.suffix.lower() in (".csv", ".txt", ".tsv", ".jsonl", ".json") else 8


def _in_tasks(files: list[OnDisk]) -> Iterator[list[OnDisk]]:
    task: list[OnDisk] = []
    for file in files:
        task.append(file)
        if len(task) >= 100 or sum(one.size * _swelling(one) for one in task) >= TASK_BYTES:
            yield task
            task = []
    if task:
        yield task


def _share_out(how: stages.Asked, groups: int, units: OwnUnits | None, files: list[OnDisk]) -> list[SharedFile | None]:
    if unseen := [file for file in files if not file.path.is_file() or file.path.stat().st_size != file.size]:
        raise InputError(f"{unseen[0].path} is missing or different on a worker. Each must see the files at that path.")
    return [shares.share_out(file, how, groups, units) for file in files]


def _replay_group(
    plan: Plan, task: tuple[list[Share], OwnUnits]
) -> tuple[list[FileSummary], stages.Sensors, list[tuple[Job, Replay]]]:
    readings, sensors, summaries = shares.settle(*task)
    return summaries, sensors, [(job.emptied(), replay(job)) for job in jobs_of(plan, readings, sensors)]
