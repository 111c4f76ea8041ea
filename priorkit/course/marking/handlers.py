"""The marking page's addresses on a Jupyter server. All of them are behind its token.

Every Jupyter server imports this, so the rest is imported when a marker first asks.
"""

import asyncio
import secrets
import threading
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from priorkit.course.marking.views import Views

ADDRESS = "/priorkit/mark"
_SCRIPTS = ("saving", "showing", "comments", "dialogs", "keys")
# Even if something of a student's got past the sanitiser, it could neither run nor load.
_POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


class OpenAssignments:
    """Those of the course in the server's folder."""

    def __init__(self, root: Path) -> None:
        self._root, self._lock = root, threading.Lock()
        self._views: dict[str, Views] = {}

    def views(self, assignment: str) -> "Views":
        from priorkit.course.layout import Course
        from priorkit.course.marking.desk import Desk
        from priorkit.course.marking.views import Views

        with self._lock:
            if assignment not in self._views or self._views[assignment].desk.is_out_of_date:
                self._views[assignment] = Views(Desk(Course.at(self._root), assignment))
            return self._views[assignment]

    def reply(self, assignment: str, request: str, asked: Any) -> tuple[int, dict[str, Any]]:
        """After 400 or 409 the page gives a change up. After any other failure it tries again."""
        from filelock import Timeout

        from priorkit.course.marking.changes import Refused

        try:
            return 200, getattr(self.views(assignment), request)(asked)
        except Refused as error:
            return 409, {"message": str(error)}
        except Timeout:
            return 423, {"message": "Another priorkit command is at work in this course."}
        except (PriorkitError, OSError) as error:
            return 500, {"message": str(error)}
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            return 400, {"message": f"The request could not be carried out ({error!r})."}


class PageHandler(JupyterHandler):
    auth_resource = "contents"

    @web.authenticated
    @authorized
    def get(self, _: str) -> None:
        from priorkit.course.feedback.page import style

        nonce = secrets.token_hex(16)
        page = Template(_static("page.html")).substitute(
            style=style() + _static("page.css"),
            script="\n".join(_static(f"{name}.js") for name in _SCRIPTS),
            nonce=nonce,
            xsrf=self.xsrf_token.decode(),
        )
        self.set_header("Content-Security-Policy", _POLICY.format(nonce))
        self.set_header("Cache-Control", "no-store")
        self.finish(page)


def _static(name: str) -> str:
    return (Path(__file__).with_name("static") / name).read_text(encoding="utf-8")


class _RequestHandler(APIHandler):
    auth_resource = "contents"

    def initialize(self, assignments: OpenAssignments) -> None:
        self._assignments = assignments

    async def _answer(self, assignment: str, request: str, asked: Any) -> None:
        status, body = await asyncio.to_thread(self._assignments.reply, assignment, request, asked)
        self.set_status(status)
        self.set_header("Cache-Control", "no-store")
        await self.finish(body)


class ReadingHandler(_RequestHandler):
    @web.authenticated
    @authorized
    async def get(self, assignment: str, request: str) -> None:
        asked = {name: self.get_query_argument(name) for name in self.request.query_arguments}
        await self._answer(assignment, request, asked)


class ChangingHandler(_RequestHandler):
    @web.authenticated
    @authorized
    async def post(self, assignment: str, request: str) -> None:
        await self._answer(assignment, request, self.get_json_body())


def add_marking_page(server: Any) -> None:
    assignments = OpenAssignments(Path(server.root_dir))
    base, shared = url_path_join(server.base_url, ADDRESS), {"assignments": assignments}
    reading = "overview|question|answer|whole_notebook|attention"
    routes = [
        (rf"{base}/([^/]+)", PageHandler),
        (rf"{base}/([^/]+)/({reading})", ReadingHandler, shared),
        (rf"{base}/([^/]+)/(act|change_rubric)", ChangingHandler, shared),
    ]
    server.web_app.add_handlers(".*$", routes)
