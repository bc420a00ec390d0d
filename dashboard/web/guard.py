"""Applying the rules of `access` to every request, and signing in."""

import re

from flask import Blueprint, abort, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from puzzlemill.dashboard.web.access import Access, is_cross_site
from puzzlemill.dashboard.web.context import client

routes = Blueprint("guard", __name__)
_OPEN_TO_ALL = ("asset", "health", "guard.sign_in")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="puzzlemill"'}


@routes.before_app_request
def check() -> ResponseReturnValue | None:
    access, host = _access(), request.headers.get("Host", "")
    if not access.knows_host(host):
        message = "This server does not answer to that host name. Start it with --allow-host NAME to add one.\n"
        return message, 400, {"Content-Type": "text/plain"}
    reading = request.method in ("GET", "HEAD")
    if not reading and is_cross_site(host, request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")):
        abort(403, "This request came from another site, so nothing was done.")
    if access.token is None or request.endpoint in _OPEN_TO_ALL or _has_token() or _is_signed_in():
        return None
    return _sign_in_page(request.full_path.removesuffix("?") if reading else "/", wrong=False)


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if _access().token is None:
        return redirect("/", 303)
    target = request.form.get("next", "/")
    if not _access().accepts(request.form.get("token", "").strip()):
        return _sign_in_page(target, wrong=request.method == "POST")
    _end_sign_in()
    session.permanent = True
    session["secret"] = client().sign_ins.sign_in(current_app.permanent_session_lifetime)
    return redirect(target if _OWN_PATH.fullmatch(target) else "/", 303)


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_sign_in()
    return redirect(url_for(".sign_in"), 303)


def _access() -> Access:
    access: Access = current_app.config["ACCESS"]
    return access


def _is_signed_in() -> bool:
    return "secret" in session and client().sign_ins.is_signed_in(session["secret"])


def _end_sign_in() -> None:
    if "secret" in session:
        client().sign_ins.sign_out(session["secret"])
    session.clear()


def _has_token() -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and _access().accepts(token.strip())


def _sign_in_page(target: str, *, wrong: bool) -> ResponseReturnValue:
    return render_template("sign_in.html", target=target, wrong=wrong), 401, _CHALLENGE
