"""Look into a handout as a curious student could."""

import ast
import base64
import inspect
import io
import re
import textwrap
import zipfile
import zlib

from priorkit.course import files
from priorkit.course.handout import students_wheel
from priorkit.course.handout.command import write_handout
from priorkit.course.handout.lessons import Lesson
from priorkit.course.layout import Course


def hand_out(root, *names):
    return "\n".join(write_handout(Course(root), names))


def run_nothing(monkeypatch):
    """For tests that need no figures, and no trial of the wheel."""
    monkeypatch.setattr(Lesson, "run", lambda lesson, environment: lesson.notebook)
    monkeypatch.setattr(students_wheel, "require_working", lambda environment: None)


def wheel_of(root):
    (wheel,) = (root / "handout").glob("*.whl")
    return wheel


def handed_out(root, name):
    return files.read_notebook(root / "handout" / f"{name}.ipynb")


def every_text(folder):
    """Each file, each member of the wheel and each key, unpacked, as its letters and digits."""
    found = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".whl":
            wheel = zipfile.ZipFile(io.BytesIO(content))
            found |= {name: wheel.read(name).decode() for name in wheel.namelist()}
            continue
        found[path.name] = content.decode(errors="ignore")
        if path.suffix == ".ipynb":
            text = "\n".join(cell.source for cell in files.read_notebook(path).cells)
            keys = re.findall(r'use_answer_keys\("""(.*?)"""', text, re.DOTALL)
            unpacked = (zlib.decompress(base64.b64decode(key)).decode() for key in keys)
            found[f"{path.name}'s keys"] = "".join(unpacked)
    return {name: letters(text) for name, text in found.items()}


def letters(text):
    return re.sub(r"\\+(?:n|u[0-9a-f]{4})|[^A-Za-z0-9_]", "", text)


def body_of(function):
    """Its statements as they were typed, and as Python would write them out again."""
    source = textwrap.dedent(inspect.getsource(function))
    node = ast.parse(source).body[0]
    statements = node.body[1:] if ast.get_docstring(node) else node.body
    typed = "\n".join(source.splitlines()[statements[0].lineno - 1 :])
    return [typed, "\n".join(map(ast.unparse, statements))]


def holders(texts, secret):
    secret = letters(secret)
    assert secret
    return [name for name, text in texts.items() if secret in text]


def as_colab_saves(notebook):
    """Format 4.0, with ids of its own in the metadata, its own fields, and bare widget state."""
    cells = []
    for number, cell in enumerate(notebook.cells):
        saved = {key: value for key, value in cell.items() if key != "id"}
        saved["source"] = cell.source.splitlines(keepends=True)
        saved["metadata"] = {**cell.metadata, "id": f"Xq{number:03}_bT-9kLm"}
        if cell.cell_type == "code":
            saved["metadata"] |= {
                "colab": {"base_uri": "https://localhost:8080/", "height": 35},
                "executionInfo": {"status": "ok", "elapsed": 12, "user": {"displayName": "A"}},
                "outputId": f"0f5c{number:04}",
            }
            intrinsic = {"application/vnd.google.colaboratory.intrinsic+json": {"type": "string"}}
            shown = {"output_type": "display_data", "data": intrinsic, "metadata": {}}
            saved["outputs"] = [*cell.outputs, shown]
        cells.append(saved)
    slider = {"model_module": "@jupyter-widgets/controls", "model_name": "IntSliderModel"}
    metadata = {
        **notebook.metadata,
        "colab": {"provenance": []},
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
        "widgets": {"application/vnd.jupyter.widget-state+json": {"a1": {**slider, "state": {}}}},
    }
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": cells}
