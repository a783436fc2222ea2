"""What a QR code holds to set up a tracking app. docs/running/sources.md names the source of each format."""

import json
from base64 import b64encode
from urllib.parse import urlencode

_HTTP_MODE, _MOVE_MODE = 3, 2
EVERY_SECONDS = 60


def owntracks(address: str, token: str) -> str:
    settings = {
        "_type": "configuration",
        "mode": _HTTP_MODE,
        "url": f"{address}/api/v1/owntracks",
        "auth": True,
        "username": "hearthwatch",
        "password": token,
        "deviceId": "phone",
        "tid": "hw",
        "monitoring": _MOVE_MODE,
        "locatorInterval": EVERY_SECONDS,  # iOS
        "moveModeLocatorInterval": EVERY_SECONDS,  # Android, which would otherwise send every 10 s
    }
    inline = b64encode(json.dumps(settings, separators=(",", ":")).encode())
    return f"owntracks:///config?{urlencode({'inline': inline})}"  # a bare + would be read as a space


def traccar(address: str, token: str) -> str:
    """The app takes what is before the question mark as its server, and the rest as settings."""
    settings = {
        "id": token,
        "accuracy": "highest",  # at any other, the app goes by distance alone and ignores the interval
        "interval": EVERY_SECONDS,
        "stop_detection": "false",  # or it falls silent when they stop, as after a collapse
    }
    return f"{address}/api/v1/traccar?{urlencode(settings)}"
