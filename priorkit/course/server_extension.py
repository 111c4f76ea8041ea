"""What priorkit adds to a Jupyter server: the marking page, Validate's verdicts and tidy files."""

from typing import Any

from nbgrader.server_extensions.formgrader.handlers import SubmissionHandler
from nbgrader.server_extensions.validate_assignment import handlers

from priorkit.course.checking.validate_button import ButtonValidator
from priorkit.course.marking.handlers import add_marking_page
from priorkit.teaching.explore import drop_sliders


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    handlers.Validator = ButtonValidator
    server.contents_manager.register_pre_save_hook(_before_saving)
    SubmissionHandler.exporter = property(_restating)
    add_marking_page(server)


def _restating(handler: Any) -> Any:
    from priorkit.course.marking.formgrader import Restating  # A student's server never needs it.

    return Restating(handler)


def _before_saving(model: dict[str, Any], **_: Any) -> None:
    if model.get("type") == "notebook" and isinstance(model.get("content"), dict):
        drop_sliders(model["content"])
