"""The REST API and the pages. Both are thin: `service` holds the rules."""

from hearthwatch.web.app import create_app

__all__ = ["create_app"]
