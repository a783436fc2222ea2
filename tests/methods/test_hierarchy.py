import numpy as np
import pytest

from hearthwatch.methods.episodes import Stream
from hearthwatch.methods.hierarchy import build
from hearthwatch.methods.hierarchy_progress import find_lapses, next_steps

DAY, HOUR = 86400, 3600
DAYS = np.arange(40)


def stream_of(*bouts):
    """From (day, hour, symbols), a minute apart."""
    rows = [(day * DAY + hour * HOUR + 60.0 * n, s) for day, hour, symbols in bouts for n, s in enumerate(symbols)]
    time, symbol = np.transpose(sorted(rows))
    return Stream(time, symbol.astype(int))


def test_entry_transitions_and_exit_are_counted():
    model = build(stream_of(*((day, 4, [0, 1, 2] if day % 4 else [1, 0, 2]) for day in DAYS)), 3, DAYS)
    [routine] = model.routines
    assert routine.entry.tolist() == [0.75, 0.25, 0]
    assert routine.transitions.tolist() == [[0, 0.75, 0.25, 0], [0.25, 0, 0.75, 0], [0, 0, 0, 1]]
    assert model.root[3].tolist() == [0, 0, 0, 1]
    assert next_steps(model, stream_of((50, 4, [1, 0])), 50 * DAY + 4.1 * HOUR).tolist() == [0, 0, 1]
    assert not next_steps(model, stream_of((50, 4, [1, 0])), 50 * DAY + 5 * HOUR).any()


def test_routines_that_follow_each_other_make_a_higher_one():
    bouts = [(day, hour, symbols) for day in DAYS for hour, symbols in ((4, [3, 2]), (4.4, [0, 1]))]
    model = build(stream_of(*bouts), 4, DAYS)
    assert sorted((one.level, one.children, one.steps) for one in model.routines) == [
        (1, (0, 1), (0, 1)),
        (1, (2, 3), (3, 2)),
        (2, (4, 5), (3, 2, 0, 1)),
    ]
    assert model.routines[2].ended - model.routines[2].began == pytest.approx(0.4 * HOUR + 60)


def test_a_lapse_needs_a_dependable_opening_at_its_usual_time():
    mornings = [(day, 4, [0, 1] if day in (20, 39) else [0, 1, 2]) for day in DAYS]
    stream = stream_of(*mornings, *((day, 12, [0]) for day in DAYS[:-1]))
    routine = build(stream, 3, DAYS).routines[0]
    lapses = find_lapses(routine, stream, 40 * DAY)
    assert [(lapse.time // DAY, lapse.done, lapse.missing) for lapse in lapses] == [
        (20, (0, 1), (2,)),
        (39, (0, 1), (2,)),
    ]
    assert len(find_lapses(routine, stream, stream.time[-1] + 60)) == 1  # the last could still be finished


def test_a_step_that_is_often_left_out_is_not_missed():
    stream = stream_of(*((day, 4, [0, 1, 2] if day % 4 else [0, 1]) for day in DAYS))
    routine = build(stream, 3, DAYS).routines[0]
    assert (routine.steps, find_lapses(routine, stream, 40 * DAY)) == ((0, 1, 2), [])
