"""A student's first hour, in real JupyterLab, started by `priorkit lab`."""

import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
expect.set_options(timeout=90_000)
TOKEN = "test"


@pytest.fixture
def lab_url(sample_plugin, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        f"--IdentityProvider.token={TOKEN}",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR")
    environment = os.environ | {name: str(tmp_path / name) for name in folders}
    command = [sys.executable, "-m", "priorkit", "lab", str(tmp_path / "lab"), *options]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, env=environment) as server:
        try:
            wait_for(f"{url}/api", server)
            yield url
        finally:
            server.terminate()


def wait_for(url, server):
    for _ in range(600):
        assert server.poll() is None, "JupyterLab stopped"
        try:
            return urllib.request.urlopen(url, timeout=30).close()
        except urllib.error.URLError:
            time.sleep(0.2)
    raise TimeoutError(url)


def front(page):
    tab = page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab.jp-mod-current")
    return page.locator(f'[id="{tab.get_attribute("data-id")}"]')


def run_all(page):
    expect(front(page).locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute(
        "data-status", "idle"
    )
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()


def follow(page, link):
    page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab", has_text="start.ipynb").click()
    front(page).locator(".jp-Notebook .jp-WindowedPanel-outer").hover()
    page.mouse.wheel(0, 10_000)
    entry = front(page).locator(".jp-RenderedMarkdown", has_text="A sample")
    entry.get_by_role("link", name=link).click()
    expect(page.locator(".lm-DockPanel-tabBar .jp-mod-current")).to_contain_text("sample.ipynb")


def type_answer(page, code):
    front(page).locator(".jp-CodeCell .cm-content", has_text="def sample_mean").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    run_all(page)


def validate(page):
    front(page).get_by_text("Validate", exact=True).click()
    dialog = page.locator(".jp-Dialog")
    expect(dialog).to_be_visible()
    text = dialog.inner_text()
    dialog.locator(".jp-Dialog-button").last.click()
    return text


def test_a_student_slips_is_told_why_fixes_it_and_explores(lab_url, page):
    page.set_viewport_size({"width": 1400, "height": 2000})
    page.goto(f"{lab_url}/?token={TOKEN}")
    expect(front(page).get_by_role("heading", name="Where do priors come from?")).to_be_visible()

    follow(page, "Assignment")
    expect(front(page).get_by_role("heading", name="1. Pseudo-counts")).to_be_visible()
    type_answer(page, "def sample_mean(a, b, k, n): return k / n")
    report = front(page).locator(".priorkit").first
    expect(report).to_contain_text("share of heads in the data alone")
    expect(front(page).locator(".jp-OutputArea img")).to_be_visible()
    assert "failed" in validate(page)

    type_answer(page, "def sample_mean(a, b, k, n): return (a + k) / (a + b + n)")
    expect(report).to_contain_text("Correct: sample_mean, 4 of 4 points")
    expect(front(page).get_by_text("1 of 1 exercises solved")).to_be_visible()
    front(page).locator(".jp-RenderedMarkdown", has_text="YOUR ANSWER HERE").dblclick()
    front(page).locator(".cm-content", has_text="YOUR ANSWER HERE").click()
    page.keyboard.insert_text("It is worth twenty flips. ")
    assert "Success" in validate(page)

    follow(page, "Lesson")
    expect(front(page).get_by_role("heading", name="1. Seven heads")).to_be_visible()
    run_all(page)
    table, figure = (front(page).locator(f".jp-OutputArea {tag}") for tag in ("table", "img"))
    expect(table).to_contain_text("0.4286")
    before = figure.get_attribute("src")
    front(page).locator(".noUi-handle").press("ArrowRight")
    expect(table).to_contain_text(f"{19 / 42:.4f}")
    assert figure.get_attribute("src") != before
