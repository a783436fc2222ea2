"""Cookies that no script can read, and that another site's form does not carry."""

from fastapi import Request, Response


def _name(request: Request, what: str) -> str:
    """Browsers share cookies between ports, and the demo must not log anyone out of a real service."""
    return f"hearthwatch-{what}-{request.url.port or 0}"


def get(request: Request, what: str) -> str:
    return request.cookies.get(_name(request, what), "")


def put(reply: Response, request: Request, what: str, value: str, seconds: float | None) -> None:
    """Over plain HTTP a browser would drop a cookie that is marked secure."""
    is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    lasts = None if seconds is None else int(seconds)
    reply.set_cookie(_name(request, what), value, lasts, secure=is_secure, httponly=True, samesite="lax")
