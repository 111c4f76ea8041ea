"""A small class to mark, and a marker who sends what the page would."""

from bs4 import BeautifulSoup

from priorkit.course.marking.desk import Desk
from priorkit.course.marking.views import Views
from tests.course import school
from tests.course.classroom import cell_of

RUBRIC = [(1, "Names the prior."), (1.5, "Weighs it against $n$."), (0.5, "Is brief.")]
TAGS = '<script>window.escaped=1</script><img src=x onerror="window.escaped=1" id="theirs">'
ANSWERS = {
    "ada": {"why": "Since $a<b$, the **prior** wins.\n\n- one\n- two"},
    "bo": {"why": f"=1+1;@x\n{TAGS}", "double": "def double(x):\n    return x + 2"},
    "cy": {
        "why": "Pourquoi pas, θ?",
        "double": "import lost\ndef double(x):\n    return lost.f(x)",
    },
}


def handed_in(room, **answers):
    notebook = room.worked(**answers)
    cell_of(notebook, "again").source = "Once more."
    return notebook


def ids(room):
    with room.course.database() as database:
        return dict(database.rows("SELECT student_id, id FROM submitted_assignment"))


def score(room, student, cell="written-why"):
    """As nbgrader reads it."""
    return room.grades(student, "manual_score")[cell]


def comment(room, student, cell="written-why"):
    with room.course.gradebook() as gradebook:
        return gradebook.find_comment(cell, "trio", "trio", student).manual_comment


def exported(student):
    return school.exported(assignment="trio")[0][student]


def feedback(room, student):
    """Their page after an export, less the notebook."""
    exported(student)
    page = BeautifulSoup(room.page(student), "html.parser")
    page.select_one("#notebook").decompose()
    return " ".join(page.body.get_text(" ").split())


class Marker:
    """It acts on what it last saw, like a page that has been left open."""

    def __init__(self, room, student, question="why"):
        self.views = Views(Desk(room.course, "trio"))
        self.asked = {"question": question, "id": ids(room)[student]}
        self.look()

    def look(self):
        self.answer, self.question = self.views.answer(self.asked), self.views.question(self.asked)
        self.mark, self.criteria = self.answer["mark"], self.question["rubric"]["criteria"]
        return self.mark

    def act(self, do, **more):
        seen = {"version": self.answer["version"], "state": self.mark["state"]}
        seen["criteria"] = [each["id"] for each in self.criteria]
        reply = self.views.act(self.asked | seen | {"do": do} | more)
        self.mark = reply["mark"]
        return reply["notice"]

    def tick(self, *places, on=True):
        return [self.act("tick", criterion=self.criteria[at]["id"], on=on) for at in places][-1]

    def save_rubric(self, criteria):
        rows = [[each["id"], each["text"], each["worth"]] for each in criteria]
        before = self.question["rubric"]["state"]
        reply = self.views.change_rubric(self.asked | {"before": before, "criteria": rows})
        self.look()
        return reply["notice"]

    def reweigh(self, *worths):
        pairs = zip(self.criteria, worths, strict=True)
        return self.save_rubric([each | {"worth": worth} for each, worth in pairs])
