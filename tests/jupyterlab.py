"""Start `priorkit lab`, and work JupyterLab's page as a student does."""

import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

import priorkit.course

expect.set_options(timeout=90_000)
TOKEN = "test"


@contextmanager
def running_lab(scratch):
    """It yields the address of a new lab in `scratch`."""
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
    environment = os.environ | {name: str(scratch / name) for name in folders}
    environment.pop("MPLBACKEND", None)
    # An editable install keeps the copy of this folder that it was made with.
    environment["JUPYTER_CONFIG_PATH"] = str(
        Path(priorkit.course.__file__).parent / "jupyter_config"
    )
    command = [sys.executable, "-m", "priorkit", "lab", *options, str(scratch / "lab")]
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


def idle(page):
    # The indicator alone says "idle" before there is a kernel too, when no cell would run.
    expect(page.locator("#jp-main-statusbar")).to_contain_text("(ipykernel) | Idle")
    indicator = front(page).locator(".jp-Notebook-ExecutionIndicator")
    expect(indicator).to_have_attribute("data-status", "idle")


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{command}"]').click()


def run_all(page):
    idle(page)
    choose(page, "Run", "runmenu:run-all")


def cell(page, text):
    return front(page).locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=text))


def run_cell(page, text, code=None):
    """Run the cell that holds `text`, after typing `code` over it."""
    cell(page, text).locator(".cm-content").click()
    if code:
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(code)
    page.keyboard.press("ControlOrMeta+Enter")


def output(page, text):
    return cell(page, text).locator(".jp-OutputArea")


def restart(page):
    choose(page, "Kernel", "kernelmenu:restart")
    with page.expect_response(lambda response: "/restart" in response.url, timeout=90_000):
        page.locator(".jp-Dialog .jp-mod-accept").click()
    idle(page)


def save(page):
    def saved(response):
        return response.request.method == "PUT" and "/api/contents/" in response.url

    with page.expect_response(saved, timeout=90_000):
        page.keyboard.press("ControlOrMeta+s")
