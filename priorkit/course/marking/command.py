"""How `priorkit mark` begins and ends, and the Jupyter server in between."""

from collections.abc import Callable, Sequence
from urllib.parse import quote

from priorkit.course.feedback.catching_up import catch_feedback_up
from priorkit.course.gradebook.cell_marks import awaiting
from priorkit.course.gradebook.class_marks import read_class_marks
from priorkit.course.layout import Course
from priorkit.course.marking.desk import Desk
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted

_NOT_NEEDED = ("jupyterlab", "jupyter_lsp", "jupyter_server_terminals", "notebook", "notebook_shim")


def open_desk(course: Course, name: str) -> Desk:
    desk = Desk(course, name)
    with desk.opened() as store:
        if not any(desk.entries(desk.marks(store, q), q) for q in desk.questions.values()):
            raise PriorkitError(f"Nothing of {name} is graded. Run `priorkit grade {name}` first.")
    return desk


def serve(desk: Desk, options: Sequence[str], say: Callable[[str], None]) -> None:
    """Until it is interrupted. `options` are Jupyter's, such as --port."""
    from jupyter_server.serverapp import ServerApp
    from traitlets.config import Config

    from priorkit.course.marking.handlers import ADDRESS

    settings = Config()
    settings.ServerApp.update(open_browser=True, answer_yes=True, log_level="ERROR")
    settings.ServerApp.jpserver_extensions = dict.fromkeys(_NOT_NEEDED, False) | {
        "priorkit.course.server_extension": True
    }
    address = f"{ADDRESS}/{quote(desk.assignment)}"
    ours = [f"--ServerApp.root_dir={desk.course.root}", f"--ServerApp.default_url={address}"]
    server = ServerApp.instance(config=settings)
    server.initialize([*ours, *options])
    say(f"The marking page is at {server.local_url}")
    say("Each change is saved at once. Press Ctrl-C here when you have finished.")
    server.start()


def closing_words(desk: Desk) -> str:
    """Bring `feedback/` up to date, and say what is left."""
    course, name = desk.course, desk.assignment
    feedback = catch_feedback_up(course, read_class_marks(course, name))
    with desk.opened() as store:
        left = sum(desk.has_notebook(student, key[0]) for key, student in awaiting(store))
    rest = f"Still to give or to settle: {counted(left, 'mark')}."
    done = f"Every graded answer has its mark. Next: `priorkit export {name}`."
    return f"{feedback}\n{rest if left else done}".strip()
