"""The plain words for each choice, topic and service that the pages name."""

from hearthwatch.model.alert import Topic
from hearthwatch.model.sensor import SAFETY_KINDS, Kind
from hearthwatch.service.rights.access import Grant, Role
from hearthwatch.service.rights.consents import Authority

KINDS = {kind: kind.replace("_", " ").capitalize() for kind in Kind} | {
    Kind.MOTION: "Movement",
    Kind.PRESENCE: "Presence (bed, chair, radar)",
    Kind.DOOR: "Outside door",
    Kind.INNER_DOOR: "Inside door",
    Kind.APPLIANCE: "Kettle, shower or the like",
    Kind.HOB: "Hob or oven",
    Kind.CALL: "Phone calls",
    Kind.MESSAGE: "Messages",
    Kind.TEMPERATURE: "Room temperature",
    Kind.SMOKE: "Smoke alarm",
    Kind.GAS: "Gas alarm",
    Kind.CARBON_MONOXIDE: "Carbon monoxide alarm",
    Kind.LEAK: "Leak alarm",
    Kind.FALL: "Fall alarm",
    Kind.HELP: "Help button",
    Kind.SYSTOLIC: "Blood pressure (upper)",
    Kind.DIASTOLIC: "Blood pressure (lower)",
    Kind.OXYGEN: "Blood oxygen",
    Kind.HOURLY_COUNT: "Movements in each hour",
    Kind.OTHER: "Other (raises no alert)",
}
LEVELS = {
    Grant.ALERTS: "Alerts only",
    Grant.DAILY: "Alerts and daily summaries",
    Grant.HOME: "All detail at home",
    Grant.LOCATION: "Everything, with location",
}
ROLES = {
    Role.OWNER: "Runs this hub",
    Role.ADMIN: "Runs the organisation",
    Role.CARER: "Carer",
    Role.CLINICIAN: "Clinician",
    Role.PERSON: "The person, or acts for them",
}
AUTHORITIES = {
    Authority.SELF: "Agreed for themself",
    Authority.ATTORNEY: "Agreed under a power of attorney",
    Authority.GUARDIAN: "Agreed as guardian or deputy",
    Authority.BEST_INTERESTS: "Decided in their best interests",
    Authority.WITHDRAWN: "Withdrew consent",
}
TOPICS = {topic: topic.capitalize() for topic in Topic} | {
    Topic.STILLNESS: "No sign of life",
    Topic.NIGHT: "Night-time",
    Topic.KITCHEN: "Kitchen and meals",
    Topic.OUTINGS: "Going out",
    Topic.ACTIVITY: "Moving about",
    Topic.FORGETTING: "Left on or open",
    Topic.SOCIAL: "Company",
    Topic.VITALS: "Health readings",
    Topic.HOME: "Safety at home",
    Topic.SENSOR: "Sensor fault",
}
_SERVICES = {"ntfy": "ntfy", "mailto": "email", "json": "webhook", "tgram": "Telegram", "pover": "Pushover"}

# These are said to the person.
SEEN_BY_THEM = {
    Grant.ALERTS: "alerts about you",
    Grant.DAILY: "alerts, and a summary of each day",
    Grant.HOME: "all that is collected at home",
    Grant.LOCATION: "everything, and where you go",
}
_COLLECTED = {
    "Which rooms you move about in": {Kind.MOTION, Kind.HOURLY_COUNT},
    "When someone is in a bed, a chair or a room": {Kind.PRESENCE},
    "When doors and windows open": {Kind.DOOR, Kind.INNER_DOOR, Kind.WINDOW},
    "When the fridge or a cupboard opens": {Kind.FRIDGE, Kind.CUPBOARD},
    "When the pillbox opens": {Kind.PILLBOX},
    "When the toilet is used": {Kind.TOILET},
    "When things are switched on": {Kind.APPLIANCE, Kind.HOB, Kind.TAP, Kind.BUTTON, Kind.LIGHT, Kind.PLUG},
    "When there are calls or messages, but not what is said": {Kind.CALL, Kind.MESSAGE, Kind.PEOPLE_CONTACTED},
    "How warm it is": {Kind.TEMPERATURE},
    "When an alarm goes off": set(SAFETY_KINDS),
    "Your blood pressure": {Kind.SYSTOLIC, Kind.DIASTOLIC},
    "Your pulse": {Kind.PULSE, Kind.RESTING_PULSE},
    "Your temperature": {Kind.BODY_TEMPERATURE},
    "Your weight": {Kind.WEIGHT},
    "The oxygen in your blood": {Kind.OXYGEN},
    "How many steps you take": {Kind.STEPS},
    "How long you sleep": {Kind.SLEEP},
    "How the sensors' batteries are": {Kind.BATTERY, Kind.LOW_BATTERY},
}
COLLECTED = _COLLECTED | {"Readings from other sensors": set(Kind).difference(*_COLLECTED.values())}


def service(scheme: str) -> str:
    """Of an Apprise URL, in which a last "s" asks for TLS."""
    return _SERVICES.get(scheme.removesuffix("s"), scheme)
