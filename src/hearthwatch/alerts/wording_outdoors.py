"""Messages about time outdoors and the phone. They are stored, so they say nothing of where the person is."""

from hearthwatch.model.alert import DETOUR, OUTDOOR_PROMPT, Alert, Level, Topic

NOT_BACK = frozenset({"night_exit", "not_back", "phone_not_back"})  # what the home's sensors say of an outing
_OF_THE_PHONE = frozenset({"phone_silent", "phone_flat_out"})

_FIND = "Call them now, and go to them if they are unsure or do not answer."
_IF_FINE = "If the trip was fine, say so, and it will be learnt."
_NEW = "away from their usual routes for {length}, since {since}"
LIVE = {
    "astray": f"They may be lost: on foot and {_NEW}. {_FIND} {_IF_FINE}",
    "astray_at_night": f"They may be lost: out at night and {_NEW}. {_FIND}",
    "out_at_night": f"Out on foot for {{length}}, since {{since}}, at an hour when they are usually in. {_FIND}",
    "stopped": f"They have stopped somewhere unfamiliar, and have been {_NEW}. They may be lost or hurt. {_FIND} "
    f"{_IF_FINE}",
    "tireless": f"They may be lost: on foot for two hours or more without a real rest, and still walking. {_FIND}",
    "out_late": "Out and not back: their phone is away from home in the night, and has hardly moved since {since} or "
    f"before. They may need help, or have left it behind. {_FIND} {_IF_FINE}",
    "vague": "Their phone has given only a rough position, away from their usual places, for {length}, since {since}. "
    "It may be wrong. Call to see that all is well.",
    "pacing": f"They may be lost: walking back and forth outdoors, on a trip unusual since {{since}}. {_FIND}",
    "lapping": f"They may be lost: walking in circles outdoors, on a trip unusual since {{since}}. {_FIND}",
    "random": f"They may be lost: walking with many turns and little headway since {{since}}. {_FIND}",
    "ride": f"An unusual journey, faster than walking: {_NEW}. {{find}} {_IF_FINE}",
    "detour": "A walk between two usual places took {length}, from {since}, by a long way round that is new to them. "
    "They arrived. Ask whether they had trouble finding the way.",
    "silent_at_risk": "Their phone has gone silent, just as it seemed that they might be lost. "
    f"They have not been seen on a usual route for {{length}}, since {{since}}. {_FIND}",
    "phone_not_back": "Out and not back: no sign of life at home for {length}, since {since}, and their phone went out "
    "then. Find out how they are now. If the absence was planned, mark them as away.",
    "halted": "They have stopped on a usual route, at a spot where they do not usually stop, for {length}, since "
    "{since}. They may need help, or have put the phone down. {find}",
    OUTDOOR_PROMPT: "Hello. Is all well? If you are not sure of the way, stay somewhere safe and call "
    "someone you know.",
    "phone_left": "They seem to have gone out at {since} ({sensor}) without their phone, so nothing can be noticed "
    "outdoors. Remind them to take it.",
    "phone_low": "Their phone is down to {amount:.0f}%. Have it charged before they next go out.",
    "phone_flat_out": "They are out, and their phone is down to {amount:.0f}%. Once it is flat they cannot be called "
    "or found by it. Call them while it lasts.",
    "phone_silent": "Their phone has sent no position for {length}, since {since}, when they were out. {subject} "
    "Call to see that all is well.",
    "phone_unheard": "Their phone has sent no position for {length}, since {since}, so nothing can be noticed "
    "outdoors. Check that it is charged, and that its tracking app is running.",
}


def is_of_an_outing(topic: Topic, cause: str) -> bool:
    """Whether it tells of the outing that is going on. All such findings share one alert."""
    return cause not in (OUTDOOR_PROMPT, DETOUR) and (
        topic is Topic.OUTDOORS or cause in NOT_BACK or cause in _OF_THE_PHONE
    )


def shares_position(alert: Alert) -> bool:
    """Whether it says that they may be lost or are not back, so that its viewers may see where they are."""
    return alert.level is Level.URGENT and alert.closed_at is None and is_of_an_outing(alert.topic, alert.cause)
