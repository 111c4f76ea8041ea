"""Formgrader's buttons, through the requests that they send to a running server."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager


@contextmanager
def formgrader(root, scratch):
    """Yields a function that sends one request, and returns the body of the reply."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def send(path, method="POST"):
        address = f"http://127.0.0.1:{port}/formgrader/{path}"
        headers = {"Authorization": "token test"}
        request = urllib.request.Request(address, b"" if method == "POST" else None, headers)
        with urllib.request.urlopen(request, timeout=300) as reply:
            return reply.read().decode()

    options = ["--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    folders = {name: str(scratch / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
    command = [sys.executable, "-m", "jupyter_server", *options]
    with subprocess.Popen(command, cwd=root, env=os.environ | folders) as server:
        try:
            for _ in range(1000):
                assert server.poll() is None, "the server stopped"
                try:
                    send("api/status", "GET")
                    break
                except urllib.error.URLError:
                    time.sleep(0.2)
            yield send
        finally:
            server.terminate()


def test_the_buttons(graded, made, tmp_path):
    room = graded.copy(tmp_path / "course")
    room.configure_nbgrader(f"c.Exchange.root = {str(tmp_path / 'no exchange')!r}")
    with formgrader(room.root, tmp_path) as send:
        result = json.loads(send("api/submission/trio/copied/autograde"))
        assert result["success"]
        assert "trio: 1 graded" in result["log"]
        assert json.loads(send("api/assignment/trio/generate_feedback"))["success"]
        assert made(room) == made(graded)
        with room.course.gradebook() as gradebook:
            notebook = gradebook.find_submission_notebook("trio", "trio", "copied").id
        assert "Correct: halve" in send(f"submissions/{notebook}/?index=0", "GET")

        result = json.loads(send("api/assignment/trio/release_feedback"))
        assert not result["success"]
        assert "there is no nbgrader exchange" in result["log"]
        assert "error" not in result

        # The server has been running all along, and must still mark with the plugin as it is now.
        plugin = room.site / "priorkit_trio.py"
        sound = plugin.read_bytes()
        try:
            plugin.write_bytes(sound.replace(b"return x / 2", b"return x / 3.0"))
            assert json.loads(send("api/submission/trio/copied/autograde"))["success"]
        finally:
            plugin.write_bytes(sound)
        assert room.marks("copied") == [4, 0, 4]
