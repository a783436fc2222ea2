"""Messages about life at home and its sensors, and the advice for each topic."""

from hearthwatch.model.alert import Topic
from hearthwatch.model.sensor import Kind

_EITHER = "They may need help, or the sensors may have lost power or their connection."
_CHECK = "Call or visit now."
_LEFT = "The {thing} ({sensor}) has been {state} for {length}, since {since}"
# What each thing is called, its state, and what to do.
THINGS = {
    Kind.HOB: ("hob or oven", "on", "Call now, and have someone turn it off if there is no answer."),
    Kind.TAP: ("tap", "running", "Call now, and have someone turn it off if there is no answer."),
    Kind.FRIDGE: ("fridge or freezer", "open", "Ask them to shut it, and check the food."),
    Kind.DOOR: ("outside door", "open", "Check that they are safe, and have it shut."),
}
LIVE = {
    "silent": "No sign of life for {length}, since {since}, last {where}; that is unusually long. "
    f"{_EITHER} {_CHECK}",
    "silent_or_out": "No sign of life for {length}, since {since}, last {where}; that is unusually long. "
    f"{_EITHER} No outside door is known to be sensed, so they may also have gone out. {_CHECK}",
    "not_up": f"Not up yet: no sign of life for {{length}}, since {{since}}, last {{where}}. {_EITHER} {_CHECK}",
    "bathroom": f"Last sensed {{where}}, at {{since}}, and nowhere else in the {{length}} since. {_EITHER} {_CHECK}",
    "confined": "Sensed only {where} for {length}, since {since}; that is unusually long. "
    f"They may be unable to get up, or the sensor there may be firing by itself. {_CHECK}",
    "two_rooms": "Sensed in only two places for {length}, since {since}. "
    f"They may be unable to get about, or the sensors there may be firing by themselves. {_CHECK}",
    "night_exit": "An outside door ({sensor}) was used at {since}, when they are usually asleep, and nothing has "
    f"moved indoors since. They may have gone out. {_CHECK}",
    "night_door": "An outside door was used in the dead of last night. They did not stay out.",
    "not_back": "Out and not back: no sign of life for {length}, since an outside door ({sensor}) was used at "
    "{since}{longest}. {find} They could also be at home and unable to move. "
    "If the absence was planned, mark them as away; anyone coming in ends the mark.",
    "smoke": "The smoke alarm ({sensor}) went off at {since}. Call them now, and the fire service if in any doubt.",
    "gas": "The gas alarm ({sensor}) went off at {since}. Get them outside, and call the gas emergency number.",
    "carbon_monoxide": "The carbon monoxide alarm ({sensor}) went off at {since}. "
    "Get them into fresh air, and call the emergency services.",
    "leak": f"Water was sensed ({{sensor}}) at {{since}}. A tap may be running, and the floor slippery. {_CHECK}",
    "fall": "The fall sensor ({sensor}) went off at {since}. Call now, and send help if there is no answer.",
    "help": "The help button ({sensor}) was pressed at {since}. Call now, and send help if there is no answer.",
    "cold": "It is {amount:.3g} °C {where}, and has been below {limits.coldest_c:g} °C since {since}. "
    "Check the heating, and that they are warm, {when}.",
    "hot": "It is {amount:.3g} °C {where}, and has been above {limits.hottest_c:g} °C since {since}. "
    "Check that they are cool and drinking, {when}.",
    "battery": "A battery ({sensor}) is down to {amount:.0f}%. Replace it this week.",
    "low_battery": "A battery ({sensor}) says that it is low. Replace it this week.",
    "dead": "The sensor {sensor} has been silent since {since}, while life has gone on elsewhere in the home. "
    "Check its battery and position. If it works, ask why that spot is no longer used.",
    "no_reports": "The sensor {sensor} used to report regularly, and has not since {since}. Check its battery.",
    "wearable_stopped": "Their watch or band used to report nearly every day, and has shown next to nothing for "
    "{length}. Check that it is worn, charged and still sending. If it is, ask how they are getting about.",
    "fire": "It is {amount:.0f} °C {where}, at {since}. That could be a fire. "
    "Call them now, and the fire service if in any doubt.",
    "stuck": "The sensor {sensor} has been on without a break since {since}, so it is not counted as a sign of life. "
    "Check it, or restart it.",
    "chattering": "The sensor {sensor} has been firing as no person would since {since}, so it is not counted as a "
    "sign of life. Check it, and what it points at.",
    "source_down": "The source {sensor} has been down since {since}, so its sensors cannot be heard. "
    "Check its power and the network, and call to see that all is well.",
    "unreachable": "The alarm {sensor} has been out of touch since {since}, so you would not be told if it went off. "
    "Check its battery, and test it.",
    "link_down": "The link to the home's sensors has been down since {since}, so nothing can be noticed. "
    "Check the power and the network, and call to see that all is well.",
    "left_alone": f"{_LEFT}, and nobody has been near it for unusually long. {{remedy}}",
    "left_long": f"{_LEFT}; that is unusually long. {{remedy}}",
    "left_out": f"{_LEFT}, and they seem to have gone out. {{remedy}}",
    "left_at_night": f"{_LEFT}, and they seem to have gone to bed. {{remedy}}",
    "left_unsure": "The {thing} ({sensor}) was {state} at {since}, and has not said otherwise in the {length} since. "
    "Its report was probably lost.",
    "was_left": "The {thing} ({sensor}) was {state} for {length}, from {since} until now. That was not certain before, "
    "since its reports are sometimes lost. Check that all is well.",
    "left_unconfirmed": "The {thing} ({sensor}) was switched on at {since}, and has not been heard to go off in the "
    "{length} since. Its report may have been lost, or it may still be on. {remedy}",
    "lights": "They went out at {since} and left {subject}; usually {amount:.1f}.",
    "dose_missed": "The box ({sensor}) was not opened for {subject}, due at {since}. "
    "A sensor can miss a dose, so look in the box, or ask, before any more is taken.",
    "dose_late": "The box ({sensor}) was opened {length} late for {subject}, due at {since}.",
    "dose_twice": "The box ({sensor}) was opened again at {since}, {earlier} after it was opened for {subject}. "
    "They may only have looked. Check the box now, and ask a pharmacist or doctor if a dose was taken twice.",
    "step_missed": "There has been no sign of {subject}, due at {since}: {sensor} was not used. Ask if it was done.",
    "unused": "Nothing has been heard from {sensor} for three scheduled steps in a row, the last being {subject} at "
    "{since}. They may have stopped, or the sensor may have. Check both today: no more will be told until it is heard.",
    "prompt": "Hello. It is past the usual time for {subject}. Please check whether you have already seen to it.",
    "unlike_day": "Yesterday's pattern of activity was unlike their usual days{most}.",
}
ADVICE = {
    Topic.NIGHT: "Ask how the night went, and tell the doctor if it goes on.",
    Topic.SLEEP: "Ask how they are sleeping, and tell the doctor if it goes on.",
    Topic.BATHROOM: "Worth telling the doctor.",
    Topic.KITCHEN: "Check how they are eating and drinking.",
    Topic.OUTINGS: "Ask whether something has changed.",
    Topic.ACTIVITY: "Ask how they feel, and tell the doctor if it goes on.",
    Topic.SOCIAL: "Get in touch and ask how they are. If nothing has changed, check that the sensors still report.",
}
ABRUPT_ADVICE = "Several things changed at once: seek medical advice today."
