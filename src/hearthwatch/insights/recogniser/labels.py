"""What a home's labels say: which activity went on when, and which of Dawadi's seven it is."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hearthwatch.methods.periods import Periods
from hearthwatch.model.activities import Activity, Bout
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY
from hearthwatch.model.guess import sensor_key, words_of
from hearthwatch.model.readings import Labels

NOTHING = ""  # the label of time in which no named activity went on
_MARK = re.compile(r'(?P<name>.+?)[ =]+"?(?:(?P<begin>begin|start)|end)"?', re.IGNORECASE)
_NOTHING = re.compile(r"other( activity)?|idle|none|null|na|n a|unknown|unlabell?ed|no activity")
_MEALS = "breakfast|brunch|lunch|dinner|supper|meal|snack"
# The first that matches holds. None is for labels that only sound like one of the seven.
_MEANINGS = (
    (Activity.BED_TO_TOILET, r"bed (to )?(toilet|bathroom)|night(time)? (toilet|bathroom)"),
    (None, r"dish|wash(ing)? up|laundry|cloth|machine|medic|meds|pill|mak(e|ing) (the )?bed|work|guest|enter|step out"),
    (Activity.SLEEP, r"sleep|asleep|nap(s|ping)?\b|(go(ing)? to|in) bed|^bed(time)?$"),
    (Activity.COOK, rf"cook|bak(e|ing)|({_MEALS}|food) prep|(prepar\w+|mak(e|ing)) (a |the )?({_MEALS}|food)"),
    (Activity.AWAY, r"leav|away|^out\b|out$|out of (the )?(home|house)|outing|outside|shopping"),
    (Activity.EAT, rf"eat|{_MEALS}|dining"),
    (Activity.HYGIENE, r"hygiene|toilet|groom|shower|bath|shav|teeth|wash|wc\b"),
    (Activity.RELAX, r"relax|spare time|tv\b|television|read(ing)?\b|rest(ing)?\b|leisure"),
)


@lru_cache(1024)
def activity_of(label: str) -> Activity | None:
    """Which of Dawadi's seven a home's own label stands for, if any.

    >>> activity_of("Cook_Breakfast").value, activity_of("Wash_Dishes")
    ('cook', None)
    """
    words = words_of(label)
    return next((activity for activity, starts in _MEANINGS if re.search(rf"\b({starts})", words)), None)


def is_mark(text: str) -> bool:
    return _MARK.fullmatch(text) is not None


@dataclass(frozen=True)
class Diary:
    names: list[str]  # NOTHING, and then the others in order
    bouts: list[Bout]  # in order of start. Where they overlap, the later holds.
    unmatched: int  # begin marks without an end, and ends without a beginning

    @property
    def kept(self) -> Periods:
        """When labels were being kept, so that the lack of one means that no named activity went on."""
        return Periods.of(bout[:2] for bout in self.bouts).bridged(DAY)

    def at(self, times: Floats) -> Ints:
        """The position in `names` of the label at each time. The times are in order."""
        found, numbers = np.zeros(len(times), np.int64), {name: number for number, name in enumerate(self.names)}
        rows = times.searchsorted([bout[:2] for bout in self.bouts]).tolist()
        for (first, end), bout in zip(rows, self.bouts, strict=True):
            found[first:end] = numbers[bout.label]
        return found


def diary_of(labels: Labels, activations: Floats) -> Diary:
    """Marks are paired. Any other label holds until the next labelled reading or the next of `activations`."""
    spellings: dict[str, str] = {}
    meanings = {text: _meaning(text, spellings) for text in dict.fromkeys(labels.texts)}
    later = np.append(np.union1d(labels.time, activations), -np.inf)
    ends = np.maximum(later[later[:-1].searchsorted(labels.time, "right")], labels.time)
    bouts: list[Bout] = []
    begun: dict[str, float] = {}
    marks = 0
    # At one time, ends go first: one bout may begin as another of its name ends.
    rows = zip(labels.time.tolist(), map(meanings.__getitem__, labels.texts), ends.tolist(), strict=True)
    for time, (step, name), end in sorted(rows):
        marks += abs(step)
        if step > 0:
            begun[name] = time
        elif step < 0 and name in begun:
            bouts.append(Bout(begun.pop(name), time, name))
            marks -= 2
        elif step == 0 and bouts and bouts[-1][1:] == (time, name):
            bouts[-1] = Bout(bouts[-1].start, end, name)
        elif step == 0:
            bouts.append(Bout(time, end, name))
    bouts = sorted((bout for bout in bouts if bout.end > bout.start), key=lambda bout: (bout.start, -bout.end))
    return Diary(sorted({NOTHING, *(bout.label for bout in bouts)}), bouts, marks)


def _meaning(text: str, spellings: dict[str, str]) -> tuple[int, str]:
    """1 for a begin mark, -1 for an end mark or else 0; and the name as it was first spelt."""
    mark = _MARK.fullmatch(text)
    name, step = (mark["name"], 1 if mark["begin"] else -1) if mark else (text, 0)
    return step, NOTHING if _NOTHING.fullmatch(words_of(name)) else spellings.setdefault(sensor_key(name), name)
