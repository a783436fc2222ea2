"""The English words in sensors' names, and Home Assistant's, by which `guess` tells kinds and rooms."""

import re

from hearthwatch.model.sensor import Kind, RoomType
from hearthwatch.model.words.vital_names import any_of

ROOMS = (
    (RoomType.BATHROOM, any_of("bath ?room|shower room|wash ?room|wet room|rest ?room|cloak ?room|en ?suite")),
    (RoomType.OTHER, any_of("(?:guest|spare) (?:bed ?)?room")),
    (RoomType.BEDROOM, any_of("bed ?room")),
    (RoomType.KITCHEN, any_of("kitchen|kitchenette|pantry|larder")),
    (RoomType.LIVING, any_of("lounge|living(?: ?room)?|(?:sitting|family|front|tv) ?room|dining(?: ?room)?")),
    (RoomType.LIVING, any_of("den|snug|conservatory|sun ?room|garden room")),
    (RoomType.OUTSIDE, any_of("garden|(?:back|front|court)?yard|outside|outdoor|exterior|external|drive(?:way)?")),
    (RoomType.OUTSIDE, any_of("patio|porch|balcony|terrace|deck|shed|greenhouse|gate|street|carport")),
    (RoomType.HALL, any_of("hall(?:way)?|corridor|landing|stair(?:case|way)?|entry(?:way)?|entrance|foyer|lobby")),
    (RoomType.OTHER, any_of("office|study|work ?area|utility(?: room)?|laundry(?: room)?|other ?room")),
    (RoomType.OTHER, any_of("garage|basement|cellar|attic|loft|workshop")),
    (RoomType.BATHROOM, any_of("toilet|wc|loo|lavatory")),
)
ROOM_OF_A_THING = (
    ("kitchen", any_of("fridge|refrigerator|freezer|kettle|microwave|toaster|hob|stove|cooker|cooktop|oven|coffee")),
    ("bathroom", any_of("shower|bath|flush")),
    ("bedroom", any_of("bed|bedside|mattress")),
    ("living room", any_of("sofa|couch|armchair|recliner")),
)
FILLER = any_of(r"sensor|area|room|main|master|upstairs|downstairs|upper|lower|front|back|guest|the|[a-z]|\d+")

HOUSEKEEPING = any_of(
    "tamper(?:ed)?|(?:self ?)?test|fault|problem|trouble|error|mute(?:d)?|silence(?:d)?|hush|identify|restart|reboot",
    "reset|update|firmware|version|uptime|rssi|lqi|link(?: ?quality)?|signal(?: strength)?|wi ?fi|connectivity",
    "connected|connection|online|offline|availability|heartbeat|keep ?alive|ping|last|timeout|timer|delay|duration",
    "sensitivity|threshold|calibration|interval|mode|enabled?|led|indicator|charging|charger|count|voltage",
    "simulation|simulated|automation|schedule|end of life|lifetime|expired",
)
MEASURES = any_of(
    "illuminance|illumination|luminance|lux|brightness|light level|humidity|co 2|carbon dioxide|voc|tvoc|pm|aqi",
    "air quality|meter|consumption|usage|cost|price|tariff|energy|current|density|concentration|ppm|level|distance",
    "(?:air|blood|atmospheric|water) pressure|noise|sound|soil|plant|rain|wind|snow|weather|forecast|weight|volume",
    "heart ?rate|pulse|step|speed|frequency|dew ?point",
)
MACHINES = any_of(
    "robot|vacuum|roomba|mower|cat|dog|pet|car|thermostat|boiler|furnace|heating|heater|radiator|hvac|trv|fan|pump",
    "valve|(?:de)?humidifier|purifier|compressor|blind|curtain|shutter|sprinkler|router|hub|gateway|server|printer",
    "door ?bell|bell|chime|siren|lock|mail ?box|letter ?box|phone|gps|tracker|watch|sun|clock|speaker|tv|television",
    "dishwasher|washer|washing machine|dryer|running|auto|automatic",
)
NOT_ROOM_AIR = any_of(
    "fridge|refrigerator|freezer|oven|hob|stove|cooker|kettle|grill|cpu|gpu|processor|chip|core|disk|nas|device",
    "internal|body|skin|ear|forehead|wrist|water|tank|cylinder|pool|bath|shower|aquarium|pipe|flow|return|floor|bed",
    "target|set ?point|set|setting|offset|colou?r|feels|apparent|min|max|battery|boiler|radiator|furnace|car|phone",
    "router|server|printer|hub|plug|garage|loft|attic|cellar|basement|conservatory|wine|probe",
)
TEMPERATURE = any_of(r"temp|temperature|thermometer|^t \d{3}")
BATTERY = any_of("battery|batteries|batt|batp")
LOW, NOT_A_CHARGE = any_of("low"), any_of("state|status|ok|replace|type")
ALARM = any_of("alarm|detector|detected|leak")
_MOTION = any_of(r"motion|movement|pir|occupancy|^ma? \d{3}")
DOOR = any_of(r"(?:front|back)?door|^d \d{3}")
WAY_OUT = any_of(
    "front(?! room)|back|rear|side|main(?! b)|outside|outer|external|exterior|exit|entry|entrance|street|garden",
    "patio|porch|balcony|terrace|yard|garage|french|frontdoor|backdoor",
)
HOB = any_of("hob|stove|cooker|cooktop|oven")
TAP = any_of("tap|faucet")
RUNS_WATER = any_of("tap|faucet|basin|sink|bath|shower|water")
# Beside the hob, part of it, or meant to stay on.
NOT_A_HOB = any_of(
    "microwave|hood|extractor|fan|light|lamp|door|drawer|knob|button|slow|rice|wood|pellet|limit|max|peak|average|mean",
    "apparent|reactive|factor|filter|boiling",
)
CURRENT = any_of("(?:current|amp|ampere|amperage)s?(?: a)?$")  # and not "current power"
POWER, FLOW = any_of("power|(?:kilo)?watt|k?w"), any_of("flow")
_OF_A_PHONE = r"(?:(?:(?:tele)?phone|mobile|landline|video|voice|text|outgoing|incoming|sent|made|answered|log) ?)*"
CONTACTS = (
    (Kind.CALL, re.compile(rf"{_OF_A_PHONE}calls? ?{_OF_A_PHONE}")),
    (Kind.MESSAGE, re.compile(rf"{_OF_A_PHONE}(?:messages?|texts?|sms) ?{_OF_A_PHONE}")),
)

# The first match wins.
SAFETY = (
    (Kind.SMOKE, any_of("smoke|fire(?! (?:tv|stick|door|place|exit))|heat (?:alarm|detector)")),
    (Kind.CARBON_MONOXIDE, any_of("co(?! 2)|monoxide")),
    (Kind.GAS, any_of("gas(?! (?:hob|stove|cooker|oven|boiler|heater|heating))|methane|lpg", "gas .*(?:leak|alarm)")),
    (Kind.LEAK, any_of("leak|leakage|flood|moisture|water (?:alarm|detector|sensor)")),
    (Kind.FALL, any_of("fall(?! ?asleep)|fallen(?! asleep)")),
    (Kind.HELP, any_of("help|sos|panic|pendant(?! (?:light|lamp))|emergency(?! (?:light|exit|door))|pull ?cord")),
    (Kind.HELP, any_of("(?:alarm|call) ?cord")),
    (Kind.HELP, any_of("(?:call|alarm|alert) button|nurse call|(?:personal|medical|care) (?:alarm|alert)|lifeline")),
)
EVERYDAY = (
    (Kind.LIGHT, any_of(r"light|lighting|lamp|bulb|dimmer|(?:night|flood|spot)light|^l \d{3}")),
    (Kind.PLUG, any_of("plug|socket|outlet|power|relay")),
    (Kind.MOTION, _MOTION),
    (Kind.WINDOW, any_of("window|skylight")),
    (Kind.PILLBOX, any_of("pill(?: ?box)?|medicine|medication|med|dosette")),
    (Kind.FRIDGE, any_of("fridge|refrigerator|freezer")),
    (Kind.CUPBOARD, any_of("cupboard|cabinet|drawer|wardrobe|closet|(?:pantry|larder) door")),
    (Kind.TOILET, any_of("flush|cistern|toilet (?:seat|lid)")),
    (Kind.APPLIANCE, any_of("kettle|microwave|toaster|hob|stove|cooker|cooktop|oven|coffee|tap|faucet")),
    (Kind.DOOR, DOOR),
    (Kind.PRESENCE, any_of("presence|radar|mm ?wave|mat|mattress|bed(?! room)|chair|armchair|sofa|couch|seat")),
    (Kind.APPLIANCE, any_of("shower(?! room)")),
    (Kind.BUTTON, any_of("button")),
    (Kind.PLUG, any_of("switch")),
)

ENTITY_ID = re.compile(r"([a-z_]+)\.(\w+)")
SENSING_DOMAINS = ("sensor", "binary_sensor", "event")
# Anything in these Home Assistant domains can be switched by an automation.
DOMAINS = {"light": Kind.LIGHT, "switch": Kind.PLUG} | dict.fromkeys(
    re.findall(
        r"\w+",
        "alarm_control_panel automation button calendar camera climate counter cover device_tracker fan group "
        "humidifier image input_boolean input_button input_datetime input_number input_select input_text lawn_mower "
        "lock media_player number person remote scene schedule script select siren sun timer update vacuum valve "
        "water_heater weather zone",
    ),
    Kind.OTHER,
)
# Home Assistant device classes that the words above do not settle.
DEVICE_CLASSES = {"garage_door": Kind.DOOR, "opening": Kind.DOOR} | dict.fromkeys(
    ("battery_charging", "cold", "heat", "moving", "pressure", "safety", "timestamp", "vibration", "water", "enum"),
    Kind.OTHER,
)
OUR_KINDS = {kind.replace("_", " "): kind for kind in Kind}
PART = any_of("muscle|fat|bone|lean|water|hydration|protein|goal|target|bed|cat|dog|pet|food")
THINGS_THAT_OPEN = (Kind.INNER_DOOR, Kind.FRIDGE, Kind.CUPBOARD, Kind.PILLBOX, Kind.WINDOW)
TEMPERATURE_UNITS = {"c": "C", "cel": "C", "celsius": "C", "℃": "C", "f": "F", "fahrenheit": "F", "℉": "F"} | {
    "k": "K",
    "kelvin": "K",
}
CARBON_MONOXIDE = dict(SAFETY)[Kind.CARBON_MONOXIDE]
