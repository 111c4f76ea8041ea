"""What a student wrote or displayed stays inert in feedback and in formgrader."""

import base64
import io
import socket
import subprocess
import sys
import time

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings, strategies as st
from matplotlib.image import imsave
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from priorkit.course.feedback.safe_outputs import Sanitiser
from tests.course.classroom import FULL, cell_of, classroom, with_cell

RUN = "window.escaped=1"
TAGS = f'<script>{RUN}</script><img src=x onerror="{RUN}"><b id="theirs">'
MARKDOWN = [
    TAGS,
    f"</div></div>\n\n<style id='theirs'>body{{display:none}}</style>\n\n<svg onload={RUN}>",
    f"[click](javascript:{RUN}) <javascript:{RUN}> [or][this]\n\n[this]: data:text/html,x",
    f'![x](page.svg) ![x](attachment:evil) ![" onerror="{RUN}](attachment:missing)',
    f"$x {TAGS}$ $$ {TAGS} $$\n\n\\begin{{a}}{TAGS}\\end{{a}}",
    f'```mermaid\n{TAGS}\n```\n\n```"><script>{RUN}</script>\nx\n```',
    f"# theirs\n\n| a |\n|---|\n| {TAGS} |",
]
DISPLAYS = f"""
from IPython.display import *
tags = {TAGS!r}
print(tags)
display(HTML(tags), Javascript({RUN!r}), Markdown(tags), Latex(tags), IFrame("x", 1, 1))
display(SVG('<svg xmlns="http://www.w3.org/2000/svg" onload="{RUN}"/>'))
display({{"image/png": '"' + tags}}, metadata={{"image/png": {{"width": '"' + tags}}}}, raw=True)
plt.plot([1, 2]); plt.show()
raise type(tags, (Exception,), {{}})(tags)
"""
HONEST = r"Since $a<b$ and $\int_0^1 p\,d\theta = 1$, **so**: ![](attachment:my%20plot.png)"
# Formgrader does not load its marks without MathJax, which it fetches from the web.
NO_MATHJAX = "window.MathJax = {Hub: {Startup: {signal: {Interest() {}}}}}"
_HARMLESS = {
    *("div", "p", "pre", "code", "em", "strong", "del", "blockquote", "br", "hr", "a", "span"),
    "input",
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td"),
    *(f"h{level}" for level in range(1, 7)),
}


def _png():
    png = io.BytesIO()
    imsave(png, [[0, 1], [1, 0]])
    return base64.b64encode(png.getvalue()).decode()


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("inert")) as room:
        notebook = room.worked(why=HONEST + TAGS, double=f"def double(x):\n    return {TAGS!r}")
        cell_of(notebook, "written-why")["attachments"] = {"my plot.png": {"image/png": _png()}}
        evil = {"evil": {"image/png": f'"{TAGS}', "image/svg+xml": "PHN2Zy8+"}}
        saved = [new_output("display_data", {"text/html": TAGS})]
        for cell in [
            *(new_markdown_cell(each, attachments=evil) for each in MARKDOWN),
            new_raw_cell(TAGS, metadata={"raw_mimetype": "text/html"}),
            new_code_cell(DISPLAYS),
            new_code_cell(
                "", outputs=saved, metadata={"nbgrader": {"grade_id": TAGS, "grade": True}}
            ),
        ]:
            with_cell(notebook, "setup", cell)
        cell_of(notebook, "setup").metadata.update(tags=[f'"{TAGS}'], magics_language=TAGS)
        cell_of(notebook, "introduction").source += TAGS
        notebook.metadata.update(title=TAGS, widgets={"x": TAGS})
        room.hand_in("eve", notebook, "<img src=x id=theirs>.ipynb")
        room.hand_in("eve", TAGS, "page.html")
        room.hand_in("eve", TAGS, "page.rdf")
        slow = room.worked()
        for text in ("[" * 10**6, "*a " * 10**5, "$" * 10**5, "> " * 900, "x" * 10**7):
            with_cell(slow, "setup", new_markdown_cell(text))
        room.hand_in("long", with_cell(slow, "setup", "'" + "\\\\" * 200_000))
        room.grade()
        yield room


def test_feedback_holds_it_as_text(room):
    body = BeautifulSoup(room.page("eve"), "html.parser").body
    assert not body.select("script, style, iframe, svg, #theirs, [onerror], [onload], .mermaid")
    assert all(each["href"].startswith("#") for each in body.select("[href]"))
    assert [each["src"][:22] for each in body.select("[src]")] == ["data:image/png;base64,"] * 2
    assert body.text.count(TAGS) >= 10
    assert "Since a<b and ∫01pdθ=1, so" in body.text
    assert not list(room.folder("autograded", "eve").glob("page.*"))


def test_text_that_is_slow_to_parse_is_shown_as_typed(room):
    assert room.marks("long") == FULL
    assert len(room.page("long")) < 4_000_000


def test_plain_markdown_is_left_as_written():
    text = "Since $a<b$, *so*:\n\n- one\n- $$\\frac12$$"
    assert Sanitiser().markdown(text) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*"<>\"'`$\\[]()!*|#&-:\n ", "\n\n", "$$", "```", "\\begin{a}", "\\end{a}", *MARKDOWN]
        ),
        max_size=12,
    )
)
def test_any_markdown_renders_to_harmless_tags(parts):
    page = BeautifulSoup(markdown2html_mistune(Sanitiser().markdown("".join(parts))), "html.parser")
    for tag in page.find_all():
        assert tag.name in _HARMLESS
        assert tag.attrs.keys() <= {
            "style",
            "href",
            "class",
            "start",
            "type",
            "disabled",
            "checked",
        }
        assert tag.get("href", "https:").startswith(("http", "mailto:"))


def _assert_inert(page, url):
    page.route(lambda each: not each.startswith(("file:", "http://127.0.0.1")), lambda r: r.abort())
    page.route("**/mathjax/**", lambda route: route.fulfill(body=NO_MATHJAX))
    page.goto(url)
    assert page.evaluate("window.escaped") is None
    assert page.locator("#theirs").count() == 0
    widths = page.locator("#notebook img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert len(widths) == 2 and all(widths)


@pytest.mark.browser
def test_nothing_runs_in_feedback_or_in_formgrader(room, page):
    _assert_inert(page, (room.folder("feedback", "eve") / "trio.html").as_uri())
    with room.course.gradebook() as gradebook:
        submission = gradebook.find_submission_notebook("trio", "trio", "eve").id
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1"]
    command += [f"--port={port}", "--port-retries=0", "--IdentityProvider.token=t"]
    url = f"http://127.0.0.1:{port}/formgrader/submissions/{submission}/"
    page.set_extra_http_headers({"Authorization": "token t"})
    with subprocess.Popen(command, cwd=room.root) as server:
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.1)
            _assert_inert(page, url)
            page.wait_for_function("document.getElementById('check-halve').placeholder == '4'")
        finally:
            server.terminate()


def _answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
