"""Four simulated LMSs, which write and read files by each one's own rules.

They use nothing of priorkit. Canvas's and Moodle's rules follow their source code; Blackboard's
and Brightspace's follow their help pages and other people's parsers.
"""

import csv
import datetime as dt
import io
import itertools
import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass

DUE = dt.datetime(2027, 3, 1, 23, 59)
ON_TIME = dt.datetime(2027, 3, 1, 9, 15)


@dataclass(frozen=True)
class Learner:
    first: str
    last: str
    number: int
    login: str

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.login}@example.org"


@dataclass(frozen=True)
class Group:
    name: str
    number: int
    members: tuple


def table(rows, **style):
    text = io.StringIO()
    csv.writer(text, **style).writerows(rows)
    return text.getvalue()


def rows_of(text, **style):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), **style))


def members(sender):
    return sender.members if isinstance(sender, Group) else (sender,)


class Lms:
    """`marks`, `comments` and `returned` are what each learner sees, by login."""

    def __init__(self, learners, title, out_of=100):
        self.learners, self.title, self.out_of = learners, title, out_of
        self.attempts = defaultdict(list)
        self.marks, self.comments, self.returned = {}, {}, defaultdict(dict)
        self.ignored = []
        self._attachments = itertools.count(880_001)

    def hand_in(self, sender, files, when=ON_TIME):
        uploads = [(next(self._attachments), name, data) for name, data in files.items()]
        self.attempts[sender].append((when, uploads))

    def upload_feedback(self, path):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                receivers, shown_as = self.addressees(name) or ((), "")
                for learner in receivers:
                    self.returned[learner.login][shown_as] = archive.read(name)
                if not receivers:
                    self.ignored.append(name)


class Canvas(Lms):
    anonymous = False

    def download(self):
        files = {}
        for sender, attempts in self.attempts.items():
            when, uploads = attempts[-1]
            name = sender.name if isinstance(sender, Group) else f"{sender.last}, {sender.first}"
            name = re.sub(r"\W", "", re.sub(r"_(\d+)_", r"-\1-", name)).lower()
            late, user = "LATE_" if when > DUE else "", members(sender)[0]
            head = f"{late}anon_x{user.number}" if self.anonymous else f"{name}_{late}{user.number}"
            files |= {f"{head}_{number}_{file}": data for number, file, data in uploads}
        return files

    def grade_file(self):
        head = ["Student", "ID", "SIS Login ID", "Section", "Quiz (70)", f"{self.title} (71)"]
        rows = [head, ["    Points Possible", "", "", "", "5.00", f"{self.out_of}.00"]]
        rows += [
            [f"{e.last}, {e.first}", e.number, e.login, "A", "4.00", self.marks.get(e.login, "")]
            for e in self.learners
        ]
        return table(rows).encode()

    def upload_marks(self, path):
        head, _, *rows = rows_of(path.read_bytes().decode())
        assert head[:4] == ["Student", "ID", "SIS Login ID", "Section"]
        column = next(n for n, cell in enumerate(head) if cell.endswith("(71)"))
        logins = {str(each.number): each.login for each in self.learners}
        self.marks = {logins[row[1]]: float(row[column]) for row in rows if row[column]}

    def addressees(self, path):
        name = posixpath.basename(path)
        pieces = [piece for piece in name.split("_") if piece != "LATE"]
        if pieces[0] == "anon":
            user, attachment = pieces[1].removeprefix("x"), pieces[2]
        else:
            user, attachment, *_ = [*filter(str.isdecimal, pieces), None, None]
        if pieces[-1].startswith("link") or name.startswith("._"):
            return None
        for sender, attempts in self.attempts.items():
            shown = {str(number): file for number, file, _ in attempts[-1][1]}
            if attachment in shown and user in [str(each.number) for each in members(sender)]:
                return members(sender), shown[attachment]
        return None


class Moodle(Lms):
    """Some versions know only participant ids when they import, though they export groups' ids."""

    knows_groups = True

    def participant(self, learner):
        return 300 + self.learners.index(learner)

    def download(self):
        files = {}
        for sender, attempts in self.attempts.items():
            name = re.sub(r"""[&<>"`|':\\/]""", "", sender.name.replace("_", " "))
            number = sender.number if isinstance(sender, Group) else self.participant(sender)
            folder = f"{name}_{number}_assignsubmission_file"
            files |= {f"{folder}/{file}": data for _, file, data in attempts[-1][1]}
        return files

    def grade_file(self):
        head = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed"
        head += ",Last modified (submission),Last modified (grade),Feedback comments"
        rows = [
            [
                *(f"Participant {self.participant(e)}", e.name, e.email, "Submitted for grading"),
                *(self.marks.get(e.login, ""), f"{self.out_of}.00", "Yes", "-", "-"),
                self.comments.get(e.login, ""),
            ]
            for e in self.learners
        ]
        return table([head.split(","), *rows]).encode("utf-8-sig")

    def upload_marks(self, path):
        head, *rows = rows_of(path.read_bytes().decode())
        logins = {f"Participant {self.participant(each)}": each.login for each in self.learners}
        for row in (dict(zip(head, row, strict=True)) for row in rows):
            login = logins[row["Identifier"]]
            self.comments[login] = row["Feedback comments"]
            if row["Grade"] and 0 <= float(row["Grade"]) <= self.out_of:
                self.marks[login] = float(row["Grade"])

    def addressees(self, path):
        groups = [each for each in self.attempts if isinstance(each, Group)]
        known = {self.participant(each): [each] for each in self.learners}
        if groups and self.knows_groups:
            known = {group.number: group.members for group in groups}
        parts = path.split("/")
        for place, part in enumerate([] if parts[-1][0] in ".~" else parts):
            _, number, kind, plugin, rest = [*part.split("_", 4), "", "", "", ""][:5]
            is_plugin = (kind, plugin) == ("assignsubmission", "file")
            if is_plugin and number.isdecimal() and int(number) in known:
                return known[int(number)], "/".join([rest, *parts[place + 1 :]]).lstrip("/")
        return None


class Blackboard(Lms):
    def download(self):
        files = {}
        for sender, attempts in self.attempts.items():
            is_group = isinstance(sender, Group)
            who = sender.name if is_group else sender.login
            line = f"Group: {who}" if is_group else f"Name: {sender.name} ({who})"
            for when, uploads in attempts:
                head = f"{self.title}_{who}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
                mark = self.marks.get(who, "Needs Marking")
                files[f"{head}.txt"] = f"{line}\r\nCurrent Mark: {mark}\r\n".encode()
                files |= {f"{head}_{file}": data for _, file, data in uploads}
        return files

    def grade_file(self):
        """This assignment's column with its comments, in tab-separated UTF-16."""
        head = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
        head += [f"{self.title} [Total Pts: {self.out_of} Score] |664617", "Grading Notes"]
        head += ["Notes Format", "Feedback to Learner", "Feedback Format"]
        rows = [
            [
                *(e.last, e.first, e.login, f"00{e.number}", "2027-03-01 09:00:00", "Yes"),
                self.marks.get(e.login, "Needs Grading" if e in self.attempts else ""),
                *("", "", self.comments.get(e.login, ""), ""),
            ]
            for e in self.learners
        ]
        return table([head, *rows], delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16")

    def upload_marks(self, path):
        head, *rows = rows_of(path.read_bytes().decode("utf-16"), delimiter="\t")
        column = next(n for n, cell in enumerate(head) if cell.endswith("|664617"))
        for row in rows:
            assert len(row) == len(head)
            if row[column] not in ("", "Needs Grading"):
                self.marks[row[head.index("Username")]] = float(row[column])
            if row[column + 4] == "SMART_TEXT":
                self.comments[row[head.index("Username")]] = row[column + 3]


class Brightspace(Lms):
    def download(self):
        files = {"index.html": b"<html></html>"}
        for sender, attempts in self.attempts.items():
            for when, uploads in attempts:
                time = f"{when:%b} {when.day}, {when.year} {int(f'{when:%I}')}{when:%M %p}"
                folder = f"{sender.number}-7702 - {sender.name} - {time}"
                files |= {f"{folder}/{file}": data for _, file, data in uploads}
        return files

    def grade_file(self):
        head = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email"]
        head += [f"{self.title} Points Grade <Numeric MaxPoints:{self.out_of} Weight:5>"]
        rows = [
            [
                f"#20{e.number}",
                f"#{e.login}",
                e.last,
                e.first,
                e.email,
                self.marks.get(e.login),
                "#",
            ]
            for e in self.learners
        ]
        return table([[*head, "End-of-Line Indicator"], *rows]).encode("utf-8-sig")

    def upload_marks(self, path):
        head, *rows = rows_of(path.read_bytes().decode())
        assert head[-1] == "End-of-Line Indicator"
        assert {row[-1] for row in rows} == {"#"}
        self.marks = {row[1][1:]: min(float(row[5]), self.out_of) for row in rows if row[5]}

    def addressees(self, path):
        folder, file = path.split("/")
        ids, _, rest = folder.partition(" - ")
        for sender in self.attempts:
            if ids == f"{sender.number}-7702" and f"{rest} - ".startswith(f"{sender.name} - "):
                return members(sender), file
        return None
