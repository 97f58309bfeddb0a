"""The HTTP interface: the routes, the checks on each request, and a server on loopback."""

import mimetypes
import socket
import threading
import warnings
from typing import Any, TypeVar

from flask import Flask, Response, current_app, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import Forbidden, HTTPException, LengthRequired, RequestEntityTooLarge
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from sevens_agents.advice import decisions_of
from sevens_cli.web.coach import Coach
from sevens_cli.web.room import OutOfDate, Room, replay_of
from sevens_cli.web.scenes import Json, help_page
from sevens_env import SevensError
from sevens_env.errors import whole_number
from sevens_env.histories.files import opened, parse_entries
from sevens_env.histories.jsonl import format_jsonl
from sevens_env.rules.structure import CARDS_PER_SEAT, MAX_SEATS

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 10_000
MAX_UPLOAD_BYTES = 4_000_000
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Turn(BaseModel, strict=True, extra="forbid"):
    turn: str


class _Sit(_Turn):
    game: str
    opponents: list[str] = Field(max_length=MAX_SEATS)


class _Move(_Turn):
    actions: list[str] = Field(max_length=CARDS_PER_SEAT)


class _Replay(BaseModel, extra="forbid"):
    seat: int | None = None
    all_open: bool = False


Body = TypeVar("Body", bound=BaseModel)


def create_app(room: Room, coach: Coach) -> Flask:
    for ending, media_type in _MEDIA_TYPES.items():  # Windows may say that .js is text/plain.
        mimetypes.add_type(media_type, ending)
    app, lock, reading = Flask(__name__), threading.Lock(), threading.Lock()
    # A site whose name is made to point at this machine would otherwise pass for our own origin.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    app.before_request(_refuse_other_sites)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _error_reply)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/lobby")
    def lobby() -> Json:
        return room.lobby.offer | {"max_upload": MAX_UPLOAD_BYTES}

    @app.get("/api/help/<game>/<int:size>")
    def rules(game: str, size: int) -> Json:
        return help_page(room.lobby.rules(game, size))

    @app.get("/api/table")
    def table() -> Json:
        with lock:
            return room.state()

    @app.post("/api/sit")
    def sit() -> Json:
        body = _body(_Sit)
        with lock:
            return room.sit(body.turn, body.game, body.opponents)

    @app.post("/api/deal")
    def deal() -> Json:
        body = _body(_Turn)
        with lock:
            return room.deal(body.turn)

    @app.post("/api/move")
    def move() -> Json:
        body = _body(_Move)
        with lock:
            return room.play(body.turn, body.actions)

    @app.post("/api/hint")
    def hint() -> Json:
        body = _body(_Move)
        with lock:
            evening = room.evening(body.turn)
            view = evening.person.view(evening.actions(body.actions, partial=True))
        return coach.hint(view, evening.opponents)

    @app.get("/api/hands")
    def hands() -> Json:
        with lock:
            return room.hands()

    @app.get("/api/hands/<source>/<int:number>")
    def replay(source: str, number: int) -> Json:
        query = _Replay.model_validate(request.args.to_dict())
        with lock:
            hand = room.hand(source, number)
        return replay_of(hand, query.seat, query.all_open)

    @app.get("/api/hands/<source>/<int:number>/decisions/<int:decision>")
    def review(source: str, number: int, decision: int) -> Json:
        seat = _Replay.model_validate(request.args.to_dict()).seat
        with lock:
            hand = room.hand(source, number)
        decisions = decisions_of(hand, seat or 0)
        chosen = decisions[whole_number("the decision", decision, 1, len(decisions)) - 1]
        return coach.review(hand, chosen)

    @app.get("/api/hands.jsonl")
    def download() -> Response:
        with lock:
            records = list(room.played)
        if not records:
            raise SevensError("no hand has been finished yet")
        headers = {"Content-Disposition": 'attachment; filename="sevens-hands.jsonl"'}
        return Response(format_jsonl(records), mimetype="application/jsonl", headers=headers)

    @app.post("/api/open/<ending>")
    def open_file(ending: str) -> Json:
        request.max_content_length = MAX_UPLOAD_BYTES
        data = _contents()
        # Not the table's lock, or moves would wait. But only one thread may catch warnings.
        with reading, warnings.catch_warnings(record=True, action="always") as notes:
            records = opened(parse_entries(data, f".{ending}"))
        with lock:
            return room.open(records) | {"notes": [str(note.message) for note in notes or ()]}

    return app


def listen(port: int) -> socket.socket:
    """Take a port on loopback, or with 0 any free one. Do it first: loading policies is slow."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise SevensError(f"cannot listen on port {port}: {error}: choose another --port") from None


def server_for(app: Flask, listener: socket.socket) -> BaseWSGIServer:
    port, descriptor = listener.getsockname()[1], listener.fileno()
    return make_server(LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=descriptor)


class _Quiet(WSGIRequestHandler):
    def log_request(self, *_: Any, **__: Any) -> None:
        pass


def _refuse_other_sites() -> None:
    """Any page in the same browser can send requests here. The browser says where each is from."""
    own = f"http://{request.host}"  # Reading the host checks it.
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.headers.get("Origin", own) != own or (is_foreign and request.path != "/"):
        raise Forbidden("this table answers only its own page")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _body(model: type[Body]) -> Body:
    return model.model_validate_json(_contents())


def _contents() -> bytes:
    if request.content_length is None:  # Past the limit, such a body is cut short in silence.
        raise LengthRequired("the request must have a body, and give its Content-Length")
    return request.get_data()


def _error_reply(error: Exception) -> tuple[Json, int]:
    if isinstance(error, SevensError):
        return {"error": str(error)}, 409 if isinstance(error, OutOfDate) else 400
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its body"
        return {"error": f"the request is malformed: {place}: {first['msg']}"}, 400
    if isinstance(error, RequestEntityTooLarge):
        return {"error": f"this request may have at most {request.max_content_length:,} bytes"}, 413
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    current_app.logger.error("A request failed", exc_info=error)  # As a user's policy may.
    return {"error": f"{type(error).__name__}: see the terminal that runs the server"}, 500
