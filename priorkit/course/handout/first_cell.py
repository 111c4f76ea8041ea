"""The code of each notebook's first cell. It must stand alone, since priorkit may be missing."""


def get_priorkit(packages: list[str], version: str, address: str) -> None:
    """Make `packages` importable, from a student's wheel of this `version` or a later one."""
    import importlib.util
    import re
    import subprocess
    import sys
    import tempfile
    import urllib.parse
    import urllib.request
    import zipfile
    from importlib import metadata
    from pathlib import Path

    class SetupNeeded(Exception):
        def _render_traceback_(self) -> list[str]:
            return [str(self)]

    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)]

    def suitable(*places: object) -> str:
        # The version of the student's wheel in these places, if it suits this notebook.
        path = [str(place) for place in places]
        found = next(iter(metadata.distributions(name="priorkit_student", path=path)), None)
        if found is None or numbers(found.version) < numbers(version):
            return ""
        held = (found.read_text("packages.txt") or "").split()
        return found.version if set(packages) <= set(held) else ""

    def download(url: str) -> bytes:
        with urllib.request.urlopen(url, timeout=30) as reply:
            content: bytes = reply.read()
        link = re.search(rb'href="([^"]*priorkit_student-[^"]*\.whl)"', content)
        if link and not url.endswith(".whl"):  # This is the handout's index.
            return download(urllib.parse.urljoin(reply.url, link[1].decode()))
        return content

    def is_from_a_wheel(origin: object) -> bool:
        return "/priorkit_student/packages/" in Path(str(origin)).as_posix()

    def unmet(wheel: Path) -> list[str]:
        needs = next(iter(metadata.distributions(path=[str(wheel)]))).requires or []
        return [
            f"{name} {least}"
            for name, least in (need.split(">=") for need in needs)
            if not any(
                numbers(each.version) >= numbers(least)
                for each in metadata.distributions(name=name)
            )
        ]

    origins = {name: getattr(importlib.util.find_spec(name), "origin", None) for name in packages}
    borrowed = [name for name in packages if is_from_a_wheel(origins[name])]
    if all(origins.values()) and (not borrowed or suitable(*sys.path)):
        return
    if sys.version_info < (3, 11):  # noqa: UP036
        raise SetupNeeded("priorkit needs Python 3.11 or later, so use a newer one, or Colab.")

    scratch, trouble = Path(tempfile.mkdtemp()), ""
    wheels = list(filter(suitable, [*Path().glob("*.whl"), *Path("..").glob("*.whl")]))
    if address and not wheels:
        try:
            (scratch / "posted.whl").write_bytes(download(address))
            wheels = list(filter(suitable, [scratch / "posted.whl"]))
            trouble = f"{address} does not have this notebook's priorkit, so "
        except Exception as error:
            trouble = f"{address} could not be read ({error}), so "
    if not wheels:
        raise SetupNeeded(
            f"{trouble or 'To get going, '}put your course's file "
            f"priorkit_student-{version}-py3-none-any.whl, or a later one, in this notebook's "
            "folder (in Colab, upload it in the Files pane on the left) and run this cell again."
        )

    # A browser or an LMS may have changed the file's name, which pip reads.
    newest = max(wheels, key=lambda wheel: numbers(suitable(wheel)))
    wheel = scratch / f"priorkit_student-{suitable(newest)}-py3-none-any.whl"
    wheel.write_bytes(newest.read_bytes())
    pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", str(wheel)]
    failed = subprocess.run(pip, capture_output=True).returncode
    importlib.invalidate_caches()
    if failed and (lacking := unmet(wheel)):
        raise SetupNeeded(
            f"pip could not install priorkit, so install {', '.join(lacking)} or later yourself, "
            "and run this cell again."
        )
    if not suitable(*sys.path):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(scratch)
        sys.path.insert(0, str(scratch))
    sys.modules.pop("priorkit_student", None)
    importlib.import_module("priorkit_student")
    if any(name in sys.modules for name in borrowed):
        raise SetupNeeded("priorkit has been updated, so restart the kernel and run this again.")
    if failed:
        print("pip could not install priorkit, so it is loaded until the kernel restarts.")
    else:
        print("priorkit is installed.")
