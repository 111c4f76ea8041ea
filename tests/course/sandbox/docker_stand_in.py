"""A stand-in for the `docker` program. It notes what it is asked, and contains nothing.

Its files are in the folder that DOCKER_STAND_IN names. One called `fails` holds the subcommand
that is to fail, and what to say. `run` serves the grader on this machine, with the real gateway.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

STATE = Path(os.environ["DOCKER_STAND_IN"])


def main(arguments):
    with (STATE / "calls").open("a") as calls:
        print(json.dumps(arguments), file=calls)
    if (STATE / "fails").exists():
        command, _, said = (STATE / "fails").read_text().partition(" ")
        if command == arguments[0]:
            sys.exit(said)
    match arguments:
        case ["info", "--format", "{{.OSType}} {{.NCPU}} {{.MemTotal}}"]:
            print(os.environ.get("DOCKER_INFO", f"linux 8 {2**30}"))
        case ["image", "inspect", image]:
            sys.exit(not (STATE / image).exists())
        case ["build", *_, "--tag", image, context]:
            print("Step 1 of 1")
            shutil.copytree(context, STATE / image)
        case ["run", *_, image, "-P", "-m", _] if (STATE / image).exists():
            from priorkit.course.sandbox.container.gateway import serve

            root = Path(tempfile.mkdtemp(dir=STATE))
            serve(root, [root])
        case _:
            sys.exit(f"unknown command: {arguments}")


if __name__ == "__main__":
    main(sys.argv[1:])
