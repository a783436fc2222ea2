"""Guess what a sensor senses, and where, from its name in any of six languages.

A wrong guess is dangerous in one direction: a machine taken for a person holds off a stillness alarm.
So the words for machines and housekeeping are tried first, and doubt ends in ``Kind.OTHER``.
"""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from hearthwatch.model.languages.english import in_english
from hearthwatch.model.sensor import CAUSED_BY_A_PERSON, SAFETY_KINDS, Kind, RoomType, Sensor
from hearthwatch.model.vitals import VITAL_KINDS
from hearthwatch.model.words import lexicon
from hearthwatch.model.words.meters import AMPS, LITRES_A_MINUTE, WATTS
from hearthwatch.model.words.vital_names import SKIN, is_body_site, is_ruled_out, named_vital
from hearthwatch.model.words.vital_units import foreign_factor, vital_of_unit


class Reports(Enum):
    """What a sensor's readings look like, which settles names that say too little."""

    ACTIVATIONS = auto()  # no value
    STATES = auto()  # on and off
    NUMBERS = auto()


def sensor_key(name: str) -> str:
    """What two spellings of one sensor's name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def words_of(name: str) -> str:
    """The lower-case words of a name in any style: ``BedroomADoor`` gives ``bedroom a door``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced)).casefold()


def english_words(name: str) -> str:
    return in_english(words_of(name))


def temperature_scale(unit: str | None) -> str | None:
    """``C``, ``F`` or ``K``, or None for any other unit."""
    return lexicon.TEMPERATURE_UNITS.get(re.sub(r"deg(rees?)?|[°º\s\[\]_]", "", (unit or "").lower()))


def room_type_of(room: str) -> RoomType:
    return _find_room(english_words(room))[1]


@lru_cache(maxsize=4096)
def guess_sensor(
    name: str,
    kind: str | None = None,
    room: str | None = None,
    unit: str | None = None,
    *,
    reports: Reports = Reports.ACTIVATIONS,
) -> Sensor:
    """Describe a sensor from its name, and from whatever else its file says about it.

    >>> sensor = guess_sensor("Fridge Door")
    >>> sensor.kind.value, sensor.room
    ('fridge', 'kitchen')
    """
    entity = lexicon.ENTITY_ID.fullmatch(name.strip().lower())
    domain = entity[1] if entity and (entity[1] in lexicon.DOMAINS or entity[1] in lexicon.SENSING_DOMAINS) else ""
    words = english_words(name.partition(".")[2] if domain else name)
    unit = (unit or "").strip()
    place, room_type = (sensor_key(room.replace("_", " ")), room_type_of(room)) if room else _find_room(words)

    if vital := _vital_kind(words, english_words(kind or ""), domain, unit, reports):
        return Sensor(name, vital, guessed=not kind)
    guess = _guess_kind(words, domain, unit, reports)
    given = _given_kind(kind, guess, domain, unit) if kind else None
    found = given or guess
    if found is Kind.TEMPERATURE and not _is_room_air(f"{words} {words_of(kind or '')}", room_type):
        found = Kind.OTHER
    if found is Kind.WEIGHT:  # of something else
        found = Kind.OTHER
    if not room and found is Kind.DOOR and room_type is RoomType.OUTSIDE:
        place, room_type = "", RoomType.OTHER  # a garden door is a way out, not a thing in the garden
    if not room and found is Kind.MOTION and not place and lexicon.DOOR.search(words) and lexicon.WAY_OUT.search(words):
        place, room_type = "outside", RoomType.OUTSIDE  # usually a doorbell camera, which sees passers-by
    in_kilowatts = not unit and reports is Reports.NUMBERS and re.search(r"\b(k ?w|kilowatts?)\b", words)
    per_unit = (WATTS | LITRES_A_MINUTE).get("kw" if in_kilowatts else unit.lower(), 0.0)
    if found is Kind.HOB and not per_unit:
        in_amps = not unit and reports is Reports.NUMBERS and lexicon.CURRENT.search(words)
        per_unit = AMPS.get("a" if in_amps else unit.lower(), 0.0)
    if found is Kind.OTHER and unit:
        per_unit = per_unit or foreign_factor(unit)
    return Sensor(name, found, place, room_type, guessed=found is not given, per_unit=per_unit)


def is_tracker(name: str) -> bool:
    """A position from something like "phone" is a fix, and must not pass for movement in the home."""
    return guess_sensor(name, reports=Reports.STATES).kind is Kind.OTHER


def _find_room(words: str) -> tuple[str, RoomType]:
    for room_type, pattern in lexicon.ROOMS:
        if match := pattern.search(words):
            which = re.match(r" ([b-f2-9])\b", words[match.end() :])  # the first bedroom is just "bedroom"
            return match[0] + (which[0] if which else ""), room_type
    for room, pattern in lexicon.ROOM_OF_A_THING:
        if pattern.search(words):
            return _find_room(room)
    return "", RoomType.OTHER


def _without_rooms(words: str) -> str:
    for _, pattern in lexicon.ROOMS:
        words = pattern.sub("", words)
    return words


def _is_room_air(words: str, room_type: RoomType) -> bool:
    things = re.sub(r"\b(bed|bath|shower) room|(ground|first|second|top) floor", "", words)
    return room_type is not RoomType.OUTSIDE and not lexicon.NOT_ROOM_AIR.search(things) and not SKIN.search(things)


def _vital_kind(words: str, kind: str, domain: str, unit: str, reports: Reports) -> Kind | None:
    """`kind` is the words of the kind that was given, if any."""
    given = lexicon.OUR_KINDS.get(kind)
    if given in VITAL_KINDS:
        return None if given is Kind.WEIGHT and lexicon.PART.search(words) else given
    if given not in (None, Kind.TEMPERATURE) or domain not in ("", "sensor"):
        return None
    both = f"{words} {kind}".strip()
    if temperature_scale(unit) or lexicon.TEMPERATURE.search(both):
        return Kind.BODY_TEMPERATURE if is_body_site(both) else None
    named = named_vital(words)
    if kind and (by_kind := named_vital(kind)):
        return named if (by_kind, named) == (Kind.PULSE, Kind.RESTING_PULSE) else by_kind
    if named is Kind.SLEEP and words == "sleep" and not unit and reports is not Reports.NUMBERS:
        return None  # a state, and not a length
    if named is Kind.PULSE and not unit and reports is not Reports.NUMBERS and "rate" not in words:
        return None  # a hub's heartbeat, or a meter's pulse
    by_unit = vital_of_unit(unit) if unit and named is None else None
    return by_unit if by_unit and not is_ruled_out(by_unit, words) else named


def _given_kind(kind: str, guess: Kind, domain: str, unit: str) -> Kind | None:
    key = words_of(kind).replace(" ", "_")
    given = Kind(key) if key in set(Kind) else lexicon.DEVICE_CLASSES.get(key) or _named_kind(english_words(kind))
    # Home Assistant's classes are wider than our kinds: its `door` may be a fridge's, and its `gas` a meter.
    wider = bool(domain) or key not in set(Kind)
    if wider and given is Kind.DOOR and guess in lexicon.THINGS_THAT_OPEN:
        return guess
    if wider and given is Kind.BUTTON and guess is Kind.HELP:
        return guess
    if key in ("power", "current", "volume_flow_rate") and guess in (Kind.HOB, Kind.TAP):
        return guess
    if given in SAFETY_KINDS and unit and (given, unit.lower()) != (Kind.CARBON_MONOXIDE, "ppm"):
        return Kind.OTHER
    if key in lexicon.DEVICE_CLASSES and given is Kind.OTHER and guess in SAFETY_KINDS:
        return None  # a heat alarm has the class `heat`, and a help button often `safety`
    if domain == "binary_sensor" and given is Kind.BATTERY:
        return Kind.LOW_BATTERY
    return given


def _named_kind(words: str) -> Kind | None:
    """The kind that the words themselves name, if any."""
    if lexicon.HOUSEKEEPING.search(words):
        return Kind.OTHER
    if lexicon.BATTERY.search(words) and not lexicon.TEMPERATURE.search(words):
        if lexicon.LOW.search(words):
            return Kind.LOW_BATTERY
        return Kind.OTHER if lexicon.NOT_A_CHARGE.search(words) else Kind.BATTERY
    measures = lexicon.MEASURES.search(re.sub(r"\bcurrent temp|\b(upper|lower|ground) level", "", words))
    if lexicon.TEMPERATURE.search(words) and not measures:
        return Kind.TEMPERATURE
    safety = next((kind for kind, pattern in lexicon.SAFETY if pattern.search(words)), None)
    if measures:
        # "Gas meter leak alarm" is an alarm, while "smoke alarm density" is a measure.
        return safety if safety and lexicon.ALARM.search(words, measures.end()) else Kind.OTHER
    everyday = next((kind for kind, pattern in lexicon.EVERYDAY if pattern.search(words)), None)
    if safety and (everyday not in (Kind.LIGHT, Kind.PLUG, Kind.MOTION) or lexicon.ALARM.search(words)):
        return safety
    if safety in (Kind.HELP, Kind.FALL) and everyday is not Kind.LIGHT:
        return safety
    if contact := next((kind for kind, pattern in lexicon.CONTACTS if pattern.fullmatch(words)), None):
        return contact
    if everyday not in (Kind.LIGHT, Kind.PLUG) and lexicon.MACHINES.search(_without_rooms(words)):
        return Kind.OTHER
    if everyday is Kind.DOOR and _find_room(words)[0] and not lexicon.WAY_OUT.search(words):
        return Kind.INNER_DOOR
    if everyday is Kind.DOOR and re.search(r"\b(inner|internal|interior|inside)\b|(bed|bath) ?room", words):
        return Kind.INNER_DOOR
    if everyday is Kind.APPLIANCE and not lexicon.NOT_A_HOB.search(words):
        return Kind.HOB if lexicon.HOB.search(words) else Kind.TAP if lexicon.TAP.search(words) else everyday
    return everyday


def _metered_kind(words: str, unit: str, reports: Reports) -> Kind | None:
    """A hob known by its power or current, or a tap by its flow."""
    if (
        lexicon.HOUSEKEEPING.search(words)
        or lexicon.NOT_A_HOB.search(words)
        or lexicon.MACHINES.search(_without_rooms(words))
    ):
        return None
    by_name = not unit and reports is Reports.NUMBERS and not re.search(r"\b(energy|total|today|temp\w*)\b", words)
    is_electric = unit in WATTS | AMPS or (by_name and (lexicon.POWER.search(words) or lexicon.CURRENT.search(words)))
    if lexicon.HOB.search(words) and is_electric:
        return Kind.HOB
    if lexicon.RUNS_WATER.search(words) and (unit in LITRES_A_MINUTE or (by_name and lexicon.FLOW.search(words))):
        return Kind.TAP
    return None


def _guess_kind(words: str, domain: str, unit: str, reports: Reports) -> Kind:
    if domain in lexicon.DOMAINS:
        return lexicon.DOMAINS[domain]
    named = _named_kind(words)
    if temperature_scale(unit):
        return Kind.OTHER if lexicon.MEASURES.search(words) and named is not Kind.TEMPERATURE else Kind.TEMPERATURE
    if named is Kind.BATTERY:
        return named if unit in ("", "%") and domain != "binary_sensor" else Kind.OTHER
    if lexicon.CARBON_MONOXIDE.search(words) and (
        unit.lower() == "ppm" or re.search(r"\b(ppm|concentration)\b", words)
    ):
        return Kind.CARBON_MONOXIDE
    if metered := _metered_kind(words, unit.lower(), reports):
        return metered
    if unit and named is not Kind.CALL:  # a call may give its length
        return Kind.PLUG if unit.lower() in WATTS else Kind.OTHER
    if named is None:
        only_a_room = bool(_find_room(words)[0]) and not lexicon.FILLER.sub("", _without_rooms(words)).strip()
        moves = reports is Reports.ACTIVATIONS or (reports is Reports.STATES and only_a_room)
        return Kind.MOTION if moves else Kind.OTHER
    if reports is Reports.NUMBERS:
        if named in CAUSED_BY_A_PERSON and named not in (Kind.MOTION, Kind.DOOR, Kind.INNER_DOOR):
            return Kind.OTHER  # a fridge that reports 4.5 is not being opened
        if named in (Kind.GAS, Kind.LEAK) and not lexicon.ALARM.search(words):
            return Kind.OTHER
    return named
