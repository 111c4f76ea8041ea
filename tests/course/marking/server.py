"""`priorkit mark` as a process, for tests and the benchmark."""

import signal
import socket
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def marking_server(root, unit):
    """It yields the page's address without its token, which is "t"."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "priorkit", "mark", unit, "--no-browser", "--allow-root"]
    command += [f"--port={port}", "--port-retries=0", "--IdentityProvider.token=t"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert "The marking page is at" in server.stdout.readline()
            yield f"http://127.0.0.1:{port}/priorkit/mark/{unit}"
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate()
