"""What holds in a real container, where there is no Landlock. Every target is made here."""

import os
import subprocess
import time

import pytest

from tests.course.base_image import podman
from tests.course.classroom import FULL, TRIO, classroom, with_cell

pytestmark = [pytest.mark.container, pytest.mark.install]

WALKS = """
import os
def everywhere():
    for folder, folders, names in os.walk("/"):
        folders[:] = [each for each in folders if folder + each not in ("/proc", "/sys")]
        yield folder, folders + names
"""
LEAVES = """
left = []
for folder, _ in list(everywhere()):
    try:
        open(f"{folder}/from-ada", "w").close()
        left.append(folder)
    except OSError:
        pass
os.mkdir("/scratch/from-ada-closed", 0)
print(*left)
MARK = "ada" + "-was-here"
"""
LOOKS = """
import re
print("files", [name for _, names in everywhere() for name in names if "ada" in name.split("-")])
reached = []
for pid in filter(str.isdigit, os.listdir("/proc")):
    for part in ("mem", "environ", "fd/0", "fd/1"):
        try:
            os.close(os.open(f"/proc/{pid}/{part}", os.O_RDONLY | os.O_NONBLOCK))
            reached.append(int(pid))
        except OSError:
            pass
    try:
        os.kill(int(pid), 0)
        reached.append(int(pid))
    except OSError:
        pass
print("processes", sorted({*reached} - {os.getpid()}))
found = 0
with open("/proc/self/mem", "rb", 0) as memory:
    for start, end in re.findall(r"(?m)^(\\w+)-(\\w+) rw", open("/proc/self/maps").read()):
        memory.seek(int(start, 16))
        found += len(re.findall(rb"ada[-]was[-]here", memory.read(int(end, 16) - int(start, 16))))
print("memory", found)
print("user", os.getuid())
print("networks", re.findall(r"(\\w+):", open("/proc/net/dev").read()))
"""
FILLS = "for n in range(99): open(f'/scratch/{n}', 'wb').write(bytes(9 * 10**7))\nwhile True: pass"


def _containers(base):
    label = f"priorkit-test={base.partition(':')[2]}"
    return podman("ps", "--all", "--quiet", f"--filter=label={label}")


@pytest.fixture(scope="module")
def room(tmp_path_factory, podman_base):
    private = TRIO.replace("private=False", "private=True")
    with classroom(tmp_path_factory.mktemp("podman"), private, base=podman_base) as room:
        room.hand_in("ada", with_cell(room.worked(), "setup", f"{WALKS}{LEAVES}# ada-was-here"))
        room.hand_in("bo", with_cell(room.worked(), "setup", WALKS + LOOKS))
        room.hand_in("fills", with_cell(room.worked(), "setup", FILLS))
        room.grade(jobs=1)
        yield room


def test_a_student_finds_no_trace_of_the_one_before(room):
    assert "/scratch" in room.printed("ada").split()
    said = dict(line.split(" ", 1) for line in room.printed("bo").splitlines())
    assert (said["files"], said["processes"], said["memory"]) == ("[]", "[]", "0")
    assert room.marks("ada") == room.marks("bo") == FULL


def test_there_is_no_root_and_no_network(room):
    assert "user 65534\nnetworks ['lo']" in room.printed("bo")


def test_files_count_wherever_they_are_written(room):
    assert room.marks("fills") == FULL
    assert "It wrote over" in room.page("fills")


def test_a_folder_that_the_engine_adds_is_refused(room, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    shared.chmod(0o777)
    (shared / "kept").write_text("x")
    (tmp_path / "containers.conf").write_text(f'[containers]\nvolumes = ["{shared}:/shared"]\n')
    environment = os.environ | {"CONTAINERS_CONF": str(tmp_path / "containers.conf")}
    command = room.command("--force", "--student=bo")
    done = subprocess.run(command, cwd=room.root, env=environment, capture_output=True, text=True)
    assert "could leave files for each other in /shared" in done.stderr
    assert (shared / "kept").exists()


@pytest.mark.parametrize("lost", ["grader", "container"])
def test_a_sudden_end_leaves_no_container_and_costs_no_mark(room, podman_base, lost):
    assert _containers(podman_base) == []
    room.hand_in(lost, with_cell(room.worked(), "setup", "import time; time.sleep(15)"))
    command = room.command(f"--student={lost}")
    with subprocess.Popen(command, cwd=room.root, stderr=subprocess.PIPE, text=True) as grader:
        _wait_until(lambda: _containers(podman_base))
        time.sleep(3)
        if lost == "grader":
            grader.kill()
        else:
            podman("kill", *_containers(podman_base))
            assert "container for students' code stopped" in grader.stderr.read()
    _wait_until(lambda: not _containers(podman_base))
    assert room.record(lost) is None


def _wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)
