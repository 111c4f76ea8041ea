"""Who each file belongs to, and what reaches submitted/."""

import os
import stat
import unicodedata
import zipfile

import pytest

from priorkit.course.lms.collect import download, into_course as collecting, unpacking
from priorkit.course.submissions.receipts import read_receipt
from tests.course.school import add_assignment, collect, roster, run, tree, worked, zipped


def submitted(course):
    return tree(course.root / "submitted")


def test_canvas(course):
    names = {
        "garcíajosé_101_9001_sample.ipynb": "garcíajosé-101",
        "van_der_berg_ann_LATE_102_9002_my_hw-1.ipynb": "van-der-berg-ann-102",
        "李明_103_9003_2027_03_hw.ipynb": "李明-103",
        "李明_104_9004_sample.ipynb.json": "李明-104",
        "शर्माप्रिया_105_9005_sample.ipynb": "शर्माप्रिया-105",
        "team_1_106_9006_sample.ipynb": "team-1-106",
    }
    others = {
        "pdf_110_9010_essay.pdf": b"%PDF",
        "link_111_link.html": b"<a>",
        "text_LATE_112_text.html": b"<p>",
        "empty_113_9013_sample.ipynb": b"",
        "__MACOSX/._garcíajosé_101_9001_sample.ipynb": b"litter",
        ".DS_Store": b"litter",
        "notes.txt": b"nobody's",
    }
    said = collect(course, {name: worked(course, name) for name in names} | others)
    assert submitted(course) == {
        f"{student}/sample/sample.ipynb": worked(course, name) for name, student in names.items()
    } | {
        "pdf-110/sample/essay.pdf": b"%PDF",
        "link-111/sample/link.html": b"<a>",
        "text-112/sample/text.html": b"<p>",
        "empty-113/sample/sample.ipynb": b"",
    }
    assert roster(course)["van-der-berg-ann-102"] == (None, "van_der_berg_ann", "102")
    assert len(roster(course)) == 10
    for listed in ["only essay.pdf", "a link", "a text entry", "empty or damaged", "notes.txt"]:
        assert listed in said
    assert "Marked late by Canvas: text-112, van-der-berg-ann-102. " in said


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(course, joint):
    names = {
        "José O'Brien_11": "josé-obrien",
        "Jane Doe_12": "jane-doe-12",
        "Jane Doe_13": "jane-doe-13",
        "[a] b* c?_14": "a-b-c",
    }
    files = {f"{n}_assignsubmission_file{joint}my_hw.ipynb": worked(course, n) for n in names}
    said = collect(
        course, files | {f"Al B_15_assignsubmission_onlinetext{joint}onlinetext.html": b""}
    )
    assert submitted(course) == {
        f"{student}/sample/sample.ipynb": worked(course, name) for name, student in names.items()
    } | {"al-b/sample/onlinetext.html": b""}
    assert roster(course)["josé-obrien"] == ("José", "O'Brien", None)
    assert "al-b: No notebook" in said


def test_folder(course, tmp_path):
    names = {
        "mary_ann.ipynb": "mary_ann",
        "007123.ipynb": "007123",
        unicodedata.normalize("NFD", "Zoë Ng.ipynb"): "zoë-ng",
        "bob_sample.ipynb": "bob",
        "cy/hw_1_2_a.ipynb": "cy",
        "di/sample/sample.ipynb": "di",
        "con.ipynb": "student-con",
    }
    folder = tmp_path / "inbox"
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(worked(course, name))
    (folder / "di/sample/timestamp.txt").write_bytes(b"2027-03-01 10:00:00 UTC")
    (folder / "eve.ipynb").symlink_to(course.root / "source/sample/sample.ipynb")
    said = run("collect", "sample", folder)
    assert submitted(course) == {
        f"{student}/sample/sample.ipynb": worked(course, name) for name, student in names.items()
    } | {"di/sample/timestamp.txt": b"2027-03-01 10:00:00 UTC"}
    assert "eve.ipynb is a symbolic link" in said
    assert "8 unchanged" in run("collect", "sample", folder)


def test_ids_never_differ_by_case_alone(course):
    collect(course, {"Ann.ipynb": worked(course, 1), "ann.ipynb": worked(course, 2)})
    assert sorted(roster(course)) == ["Ann", "ann-2"]


@pytest.mark.parametrize("layout", ["{}.ipynb", "{0}_{1}0_9{1}00_hw.ipynb"])
@pytest.mark.parametrize("wrapper", ["folder", "zip"])
def test_a_wrapped_download(course, layout, wrapper):
    files = {layout.format(name, n): worked(course, name) for n, name in enumerate(["al", "bo"], 1)}
    in_folder = {f"week 1/{name}": data for name, data in files.items()}
    collect(course, in_folder if wrapper == "folder" else {"all.zip": zipped(in_folder)})
    assert sorted(submitted(course).values()) == sorted(files.values())
    assert [student[:2] for student in sorted(roster(course))] == ["al", "bo"]


def test_utf8_names_that_the_zip_does_not_flag(course, tmp_path):
    data = zipped({"zoXX_101_9001_hw.ipynb": worked(course, 1)}).replace(b"zoXX", "zoë".encode())
    (tmp_path / "mac.zip").write_bytes(data)
    run("collect", "sample", tmp_path / "mac.zip")
    assert list(roster(course)) == ["zoë-101"]


def test_a_students_own_zip(course):
    blank = (course.root / "release/sample/sample.ipynb").read_bytes()
    inner = {
        "hw/sample.ipynb": blank,
        "hw/mine.ipynb": worked(course, "mine"),
        "hw/data/x.csv": b"1",
        "hw/.ipynb_checkpoints/mine-checkpoint.ipynb": worked(course, "old"),
        "hw/timestamp.txt": b"2001-01-01 00:00:00 UTC",
        "hw/.priorkit-receipt.json": b"{}",
    }
    collect(course, {"al_101_9001_hw.zip": zipped({"again.zip": zipped(inner)})})
    folder = course.folder("submitted", "sample", "al-101")
    assert tree(folder) == {
        "sample.ipynb": worked(course, "mine"),
        "sample-other.ipynb": blank,
        "data/x.csv": b"1",
        "timestamp-2.txt": b"2001-01-01 00:00:00 UTC",
    }
    assert read_receipt(folder).submitter.number == "101"


def test_several_notebooks(course):
    said = collect(
        course,
        {
            "al_101_9002_hw-1.ipynb": worked(course, "second"),
            "al_101_9001_hw.ipynb": worked(course, "first"),
            "bo_102_9003_a.ipynb": worked(course, "a"),
            "bo_102_9004_b.ipynb": worked(course, "b"),
        },
    )
    assert submitted(course) == {
        "al-101/sample/sample.ipynb": worked(course, "second"),
        "al-101/sample/hw.ipynb": worked(course, "first"),
        "bo-102/sample/a.ipynb": worked(course, "a"),
        "bo-102/sample/b.ipynb": worked(course, "b"),
    }
    assert "bo-102: More than one notebook" in said
    assert "al-101: More than one notebook" in said


@pytest.mark.parametrize(
    "name", ["{who}_{id}_{upload}_hw.ipynb", "{who}_{id}_assignsubmission_file/hw.ipynb"]
)
def test_collecting_again(course, name):
    def file(who, number, upload, answer):
        return {name.format(who=who, id=number, upload=upload): worked(course, answer)}

    first = file("al", 101, 9001, "one") | file("bo", 102, 9002, "bo")
    collect(course, first)
    al, bo = (course.folder("submitted", "sample", each) for each in sorted(roster(course)))
    (bo / "sample.ipynb").write_bytes(b"mended by the instructor")
    before = {path: path.stat().st_mtime_ns for path in bo.iterdir()}

    said = collect(course, file("al", 101, 9003, "two") | file("bo", 102, 9002, "bo"), day=2)
    assert "1 resubmitted, 1 unchanged" in said
    assert {path: path.stat().st_mtime_ns for path in bo.iterdir()} == before
    assert list(tree(course.root / "earlier").values()) == [worked(course, "one")]

    assert "older than the version already collected" in collect(course, first)
    assert tree(al) == {"sample.ipynb": worked(course, "two")}
    assert len(tree(course.root / "earlier")) == 1
    collect(course, first, "--force")
    assert tree(al) == {"sample.ipynb": worked(course, "one")}
    assert worked(course, "two") in tree(course.root / "earlier").values()


def test_a_later_pdf_does_not_displace_the_notebook(course):
    collect(course, {"al_101_9001_hw.ipynb": worked(course, 1)})
    for _ in range(2):
        assert "collected before stays" in collect(course, {"al_101_9002_hw.pdf": b"%PDF"}, day=2)
    assert submitted(course) == {"al-101/sample/sample.ipynb": worked(course, 1)}
    assert tree(course.root / "earlier") == {"al-101/sample/1/hw.pdf": b"%PDF"}


def test_a_notebook_sent_by_email_outlasts_the_next_download(course, tmp_path):
    moodle = {"Al Bo_11_assignsubmission_file/hw.ipynb": worked(course, "broken")}
    collect(course, moodle)
    (tmp_path / "Al Bo.ipynb").write_bytes(worked(course, "mended"))
    os.utime(tmp_path / "Al Bo.ipynb", (0, 0))
    run("collect", "sample", tmp_path / "Al Bo.ipynb")
    collect(course, moodle, day=9)
    assert submitted(course) == {"al-bo/sample/sample.ipynb": worked(course, "mended")}
    assert read_receipt(course.folder("submitted", "sample", "al-bo")).submitter.number == "11"


def test_students_across_assignments(course):
    add_assignment(course, "second", ["sample_mean"])

    def week(assignment, *prefixes):
        files = {f"{prefix}hw.ipynb": worked(course, prefix, assignment) for prefix in prefixes}
        collect(course, files, assignment=assignment)

    moodle = "_assignsubmission_file/"
    week("sample", f"Al Bo_11{moodle}", f"Jane Doe_12{moodle}", f"Jane Doe_13{moodle}")
    # Moodle numbers everyone afresh, and nothing says which Jane Doe this is.
    week("second", f"Al Bo_12{moodle}", f"Jane Doe_11{moodle}")
    assert sorted(roster(course)) == ["al-bo", "jane-doe-11", "jane-doe-12", "jane-doe-13"]

    with course.gradebook() as gradebook:
        gradebook.add_student("cdiaz", first_name="Cy", last_name="Díaz", lms_user_id="202")
    week("sample", "smithann_201_9001_", "diazcy_202_9002_")
    week("second", "jonesann_201_9003_")
    assert course.folder("submitted", "second", "smithann-201").is_dir()
    assert course.folder("submitted", "sample", "cdiaz").is_dir()
    assert roster(course)["cdiaz"] == ("Cy", "Díaz", "202")


def test_a_namesake_who_hands_in_later_is_someone_else(course):
    collect(course, {"Jane Doe_12_assignsubmission_file/a.ipynb": worked(course, 12)})
    collect(course, {"Jane Doe_13_assignsubmission_file/a.ipynb": worked(course, 13)}, day=2)
    assert submitted(course) == {
        "jane-doe/sample/sample.ipynb": worked(course, 12),
        "jane-doe-13/sample/sample.ipynb": worked(course, 13),
    }


def test_the_download_of_another_assignment_is_refused(course):
    with (course.root / "priorkit.toml").open("a") as settings:
        settings.write('\n[assignments.other]\nexercises = ["other_mean"]\n')
    other = worked(course, 1).replace(b"sample_mean", b"other_mean")
    assert "are of other, not sample" in collect(course, {"al_101_9001_a.ipynb": other}, fails=True)
    assert submitted(course) == roster(course) == {}


def test_nothing_is_written_outside_a_students_folder(course, tmp_path):
    link = zipfile.ZipInfo("Al_11_assignsubmission_file/link.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    inner = {"../../../up.txt": b"x", f"{tmp_path}/absolute.txt": b"x", "..\\..\\back.txt": b"x"}
    inner |= {"clash": b"x", "clash/in.txt": b"x", "n" * 400: b"x", "\x1b[2J.txt": b"x"}
    path = tmp_path / "submissions.zip"
    path.touch()
    before = tree(tmp_path).keys()
    said = collect(
        course,
        {
            "Al_11_assignsubmission_file/../../../slip.txt": b"x",
            "Al_11_assignsubmission_file/more.zip": zipped(inner),
            link: b"../../../source",
        },
    )
    added = {name for name in tree(tmp_path).keys() - before if "/.priorkit/" not in name}
    assert len(added) == len(inner)
    assert all(name.startswith("course/submitted/al/sample/") for name in added)
    assert "slip.txt" in said
    assert "link.txt is a symbolic link" in said
    assert "\x1b" not in said


@pytest.mark.parametrize(
    ("limit", "files", "message"),
    [
        ("MAX_DOWNLOAD_FILES", {"a.ipynb": b"", "b.ipynb": b""}, "more than the limit of 1 files"),
        (
            "MAX_DOWNLOAD_FILES",
            {f"{n}.ipynb": b"" for n in range(99)},
            "more than the limit of 1 files",
        ),
        ("MAX_DOWNLOAD_MB", {"a.ipynb": bytes(2**21)}, "above the limit of 1 MB"),
        (
            "MAX_DOWNLOAD_MB",
            {"a.ipynb": b"", "b.zip": zipped({"c": bytes(2**21)})},
            "limit of 1 MB",
        ),
    ],
    ids=["count", "index", "size", "size within"],
)
def test_a_download_past_a_limit_changes_nothing(course, monkeypatch, limit, files, message):
    monkeypatch.setattr(download, limit, 1)
    assert message in collect(course, files, fails=True)
    assert submitted(course) == roster(course) == {}


def test_one_students_bomb_stops_nobody_else(course, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_TOTAL_MB", 1)
    bomb, deep = zipped({"zeros": bytes(2**21)}), b"x"
    for _ in range(5):
        deep = zipped({"deep.zip": deep})
    said = collect(
        course,
        {
            "al_101_9001_bomb.zip": bomb,
            "bo_102_9002_film.mp4": bytes(2**21),
            "bo_102_9003_hw.ipynb": worked(course, 1),
            "cy_103_9004_deep.zip": deep,
            "di_104_9005_cut.zip": bomb[:50],
        },
    )
    assert sorted(submitted(course)) == [
        "al-101/sample/bomb.zip",
        "bo-102/sample/sample.ipynb",
        "cy-103/sample/deep.zip",
        "di-104/sample/cut.zip",
    ]
    for listed in ["unpacks to 2 MB", "Not collected: film.mp4", "3 zips deep", "cut short"]:
        assert listed in said


@pytest.mark.parametrize("moves", [0, 1, 2, 3])
def test_an_interruption_loses_nothing(course, monkeypatch, moves):
    def week(version):
        return {
            f"Jo Ng_{n}_assignsubmission_file/a.ipynb": worked(course, (n, version))
            for n in (11, 12)
        }

    collect(course, week(1))
    move, allowed = collecting.shutil.move, iter(range(moves))

    def interrupted(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(collecting.shutil, "move", interrupted)
        collect(course, week(2), day=2, fails=True)
    assert set(week(1).values()) <= set(tree(course.root).values())
    collect(course, week(2), day=2)
    for n in (11, 12):
        assert submitted(course)[f"jo-ng-{n}/sample/sample.ipynb"] == worked(course, (n, 2))
    assert sorted(tree(course.root / "earlier").values()) == sorted(week(1).values())
    assert len(roster(course)) == 2


def test_refusals_name_the_cause(course, tmp_path):
    (tmp_path / "cut.zip").write_bytes(zipped({"al.ipynb": b"{}"})[:40])
    assert "not a zip file, or is cut short" in run("collect", "sample", "../cut.zip", fails=True)
    assert "holds no files" in collect(course, {}, fails=True)
    assert "name each notebook after" in collect(course, {"sample.ipynb": b"{}"}, fails=True)
    assert "It has: sample" in collect(course, {"al.ipynb": b""}, assignment="nope", fails=True)
    assert "holds the course itself" in run("collect", "sample", ".", fails=True)
    dated = {"al_2027_01_hw.ipynb": b"", "bo_2027_01_hw.ipynb": b""}
    assert "--layout folder" in collect(course, dated, fails=True)
    assert submitted(course) == {}
    assert "2 new" in collect(course, dated, "--layout", "folder")


def test_a_pdf_that_was_replaced_by_email_is_not_held_against_the_student_again(course):
    files = {"al_101_9001_hw.pdf": b"%PDF"}
    collect(course, files)
    collect(course, {"al-101.ipynb": worked(course, "by email")}, day=2)
    assert "1 set aside" in collect(course, files, day=3)
    assert submitted(course) == {"al-101/sample/sample.ipynb": worked(course, "by email")}
    assert read_receipt(course.folder("submitted", "sample", "al-101")).notes == ()


def test_numbered_notebooks_of_one_attempt_are_not_versions_of_each_other(course):
    add_assignment(course, "week-2", ["decay_chance"])
    collect(course, {"al_101_9001_week-1.ipynb": worked(course, "first")})
    attempt = {
        "al_101_9002_week-1-1.ipynb": worked(course, "second"),
        "al_101_9003_week-2.ipynb": worked(course, "other", "week-2"),
    }
    assert "1 resubmitted" in collect(course, attempt, day=2)
    assert submitted(course) == {
        "al-101/sample/sample.ipynb": worked(course, "second"),
        "al-101/sample/week-2.ipynb": worked(course, "other", "week-2"),
    }
