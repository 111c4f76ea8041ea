"""The marking page and feedback as they are used: by keyboard alone, and with no network."""

import shutil

import pytest

from priorkit.course.lock import course_lock
from tests.course.marking.markers import TAGS, comment, ids, score
from tests.course.marking.server import marking_server

pytestmark = [pytest.mark.browser, pytest.mark.sweep]
NO_MATHJAX = "window.MathJax = {Hub: {Startup: {signal: {Interest() {}}}}}"
IS_DARK = "getComputedStyle(document.body).backgroundColor.match(/\\d+/g).every(x => x < 50)"
FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.fixture(scope="module")
def served(graded, tmp_path_factory):
    room = graded.copy(tmp_path_factory.mktemp("served") / "course")
    with marking_server(room.root, "trio") as room.address:
        yield room


@pytest.fixture
def room(served, graded):
    shutil.copyfile(graded.root / "gradebook.db", served.root / "gradebook.db")
    return served


class Person:
    def __init__(self, page, room, student=None, question="why"):
        from playwright.sync_api import expect

        self.page, self.faults, self._expect = page, [], expect
        page.on("pageerror", self.faults.append)
        page.route(lambda url: not url.startswith(("file:", "http://127.0.0.1")), self._outside)
        place = f"#question={question}&id={ids(room)[student]}" if student else ""
        page.goto(f"{room.address}?token=t{place}")
        self.sees("#place", "Answer")

    def _outside(self, route):
        self.faults.append(route.request.url)
        route.abort()

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def sees(self, selector, text):
        self._expect(self.page.locator(selector)).to_contain_text(text, timeout=20_000)

    def saves(self):
        self.sees("#saved", "All saved")
        assert not self.faults


def test_a_class_is_marked_by_keyboard(room, page):
    order = sorted(("ada", "bo", "cy"), key=ids(room).get)
    person = Person(page, room)
    person.sees("#model", "The model answer.")
    person.press("1 2 c")
    page.keyboard.type("Cite 1 source.")
    person.press("Escape Enter 3 r 1 Enter 0")
    person.sees("#count", "All marked")
    person.saves()
    assert [score(room, each) for each in order] == [2.5, 0.5, 0]
    assert [comment(room, each) for each in order] == ["Cite 1 source."] * 2 + [None]
    person.press("e 0 . 5 Enter")
    person.sees("#notices", "1 mark changed")
    person.press("Enter 4 , 5 Enter")
    person.sees("#score", "4.5 of 5")
    person.press("a")
    person.sees("#listed", "the module lost is not installed")
    person.press("Enter")
    person.sees("#standing", "Held back")
    person.press("o 4 Enter")
    page.keyboard.type("Fine.")
    person.press("Enter")
    person.sees("#how", "Reason: Fine.")
    person.saves()
    assert (score(room, order[0]), score(room, order[0], "again")) == (2, 4.5)
    assert score(room, "cy", "check-double") == 4


def test_it_needs_the_token_and_keeps_answers_inert_on_a_dark_phone(room, page):
    assert page.request.get(room.address, max_redirects=0).status == 302
    assert page.request.get(f"{room.address}/overview").status == 403
    assert page.request.post(f"{room.address}/act", data={}).status == 403
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    person = Person(page, room, "bo")
    person.sees("#answer", TAGS)
    assert page.evaluate(IS_DARK) and page.evaluate(FITS) and "token" not in page.url
    person.press("w")
    person.sees("#listed", TAGS)
    assert page.evaluate("window.escaped") is None and not page.locator("#theirs").count()
    page.goto((room.folder("feedback", "ada") / "trio.html").as_uri())
    assert page.evaluate(IS_DARK) and page.evaluate(FITS)
    assert page.locator(".answer math").bounding_box()["width"] > 20


def test_a_failed_save_says_so_and_outlasts_a_reload(room, page):
    person = Person(page, room, "ada")
    page.on("dialog", lambda dialog: dialog.accept())
    with course_lock(room.course):
        person.press("1")
        person.sees("#failure", "Not saved. Another priorkit command")
        page.route("**/act?", lambda route: route.abort())
        person.press("2")
        person.sees("#failure", "The server does not answer")
    page.reload()
    person.sees("#saved", "2 not saved")
    assert score(room, "ada") is None
    page.unroute("**/act?")
    person.sees("#score", "2.5 of 3")
    assert score(room, "ada") == 2.5


def test_two_markers_see_each_other_and_formgrader_agrees(room, page):
    first = Person(page, room, "bo", "double")
    second = Person(page.context.browser.new_page(), room, "bo", "double")
    second.sees("#taken", "Another marker")
    second.press("o 1 Tab a")
    first.press("o 3 Tab b Enter")
    first.sees("#score", "3 of 4")
    second.press("Enter")
    second.sees("#notices", "Someone else has just marked this")
    second.sees("#score", "3 of 4")
    with room.course.gradebook() as gradebook:
        notebook = gradebook.find_submission_notebook("trio", "trio", "bo").id
    page.route("**/mathjax/**", lambda route: route.fulfill(body=NO_MATHJAX))
    page.goto(f"{room.address}/../../../formgrader/submissions/{notebook}/")
    page.wait_for_function("document.getElementById('check-double').value == '3'")
    shown = page.inner_text("#notebook")
    assert "Overruled" in shown and "Reason: b" in shown and "0 of 4" not in shown
    page.fill("#check-halve", "2")
    assert "halve, 4 of 4" in shown and "halve, 4 of 4" not in page.inner_text("#notebook")
