"""What priorkit adds to a Jupyter server: verdicts from Validate, and no dead sliders in files."""

from typing import Any

from nbgrader.server_extensions.validate_assignment import handlers

from priorkit.course.checking.validate_button import ButtonValidator
from priorkit.teaching.explore import drop_sliders


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    handlers.Validator = ButtonValidator
    server.contents_manager.register_pre_save_hook(_before_saving)


def _before_saving(model: dict[str, Any], **_: Any) -> None:
    if model.get("type") == "notebook" and isinstance(model.get("content"), dict):
        drop_sliders(model["content"])
