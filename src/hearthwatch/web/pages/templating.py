"""The pages' templates, and what a browser may load for them."""

from functools import cache
from typing import TYPE_CHECKING

from hearthwatch.web.pages.assets import asset

if TYPE_CHECKING:
    from jinja2 import Environment, Template


def template(name: str) -> "Template":
    return _environment().get_template(name)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    from hearthwatch.model.vitals import VITALS
    from hearthwatch.reports import words
    from hearthwatch.reports.figures.style import TEMPLATE
    from hearthwatch.service.rights.access import Act
    from hearthwatch.web.pages import wording

    loader = PackageLoader("hearthwatch.web", "templates/pages")
    made = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    made.globals |= {
        "asset": asset,
        "Act": Act,
        "VITALS": VITALS,
        "words": words,
        "wording": wording,
        "chart_template": TEMPLATE,
    }
    return made


def policy(charts: bool, images_from: str) -> str:
    """Plotly writes styles into the page, which no other page may."""
    styles = "'self' 'unsafe-inline'" if charts else "'self'"
    return (
        f"default-src 'none'; script-src 'self'; style-src {styles}; img-src 'self' data: {images_from}; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    )


def qr_code(text: str) -> str:
    """An SVG picture, as the source of an image."""
    import segno

    return segno.make_qr(text, error="m").svg_data_uri(omitsize=True, light="#fff")
