"""Hard evidence that work was shared. It says what is the same, and never who copied whom."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from priorkit.course.gradebook.class_marks import StudentResult
from priorkit.course.report import likeness
from priorkit.course.report.likeness import Phrases, among, code_phrases, prose_phrases, union
from priorkit.course.report.own_work import Given, OwnWork
from priorkit.teaching.judging.case_studies.copies import fitting_others
from priorkit.teaching.judging.verdict import Verdict

# The share of phrases that must be the same, and how many of those must be unusual. They come to
# about 35 words of an essay, and about 20 lines of code.
_ESSAY = (0.7, 30)
_CODE = (0.8, 150)
_LEAST_CELLS = 3
_LEAST_IN_A_CELL = 10
_LEAST_OWN_WORDS = 8


@dataclass(frozen=True)
class Finding:
    """`shown` has what two of the `students` wrote, to be read side by side."""

    students: tuple[str, ...]
    sentence: str
    shown: tuple[tuple[str, str], ...] = ()
    is_code: bool = False


def shared_work(
    results: Sequence[StudentResult],
    work: Mapping[str, OwnWork],
    given: Given,
    titles: Mapping[str, str],
) -> list[list[Finding]]:
    """The findings about each set of students. What a team shares among itself is left out."""
    whole = list(_identical_notebooks(work, given))
    parts = [*_code_alike(work, given), *_essays_alike(work, given, titles)]
    said = {frozenset(each.students) for each in whole}
    found = [*_others_data(results), *_shared_ids(results), *whole]
    found += [each for each in parts if frozenset(each.students) not in said]
    teams = {result.student.id: _team(result) for result in results}
    by_students = defaultdict(list)
    for finding in found:
        if len({teams[student] for student in finding.students}) > 1:
            by_students[frozenset(finding.students)].append(finding)
    return sorted(by_students.values(), key=len, reverse=True)


def _team(result: StudentResult) -> tuple[str, str]:
    group = result.receipt.group if result.receipt else ""
    return ("group", group) if group else ("student", result.student.id)


def _others_data(results: Sequence[StudentResult]) -> Iterator[Finding]:
    studies: dict[str, dict[str, Verdict]] = defaultdict(dict)
    for result in results:
        for name, verdict in result.verdicts.items():
            if verdict.stated:
                studies[name][result.student.id] = verdict
    for verdicts in studies.values():
        # Those who share an id are listed for that, and one of them stands for the rest here.
        by_id = {verdict.student_id or student: student for student, verdict in verdicts.items()}
        by_author = defaultdict(list)
        for copy in fitting_others({student: verdicts[student] for student in by_id.values()}):
            by_author[copy.other].append(copy)
        for author, copies in by_author.items():
            whose = "the other student's" if len(copies) == 1 else "the other students'"
            yield Finding(
                (author, *(copy.student for copy in copies)),
                f"In “{verdicts[author].title}”, {whose} numbers are wrong for their own data, and "
                "are the first student's correct ones.",
                tuple((who, _numbers(verdicts[who])) for who in (author, copies[0].student)),
                is_code=True,
            )


def _numbers(verdict: Verdict) -> str:
    stated = itertools.groupby(verdict.stated, key=lambda each: each[0])
    return "\n".join(f"{name}: {', '.join(f'{x:.6g}' for _, x in ends)}" for name, ends in stated)


def _shared_ids(results: Sequence[StudentResult]) -> Iterator[Finding]:
    users = defaultdict(list)
    for result in results:
        worked = (each for each in result.verdicts.values() if each.status != "not-attempted")
        for typed in {verdict.student_id for verdict in worked} - {""}:
            users[typed].append(result.student.id)
    for typed, students in users.items():
        if len(students) > 1:
            yield Finding(
                tuple(students), f"They typed the same id, “{typed}”, and so had the same data."
            )


def _identical_notebooks(work: Mapping[str, OwnWork], given: Given) -> Iterator[Finding]:
    """Even the textbook's code counts here, if it comes with the same few words of their own."""
    authors = defaultdict(list)
    for student, own in work.items():
        texts = [*own.code, *own.essays.values()]
        authors[tuple("".join(text.split()) for text in texts)].append(student)
    words = {
        students[0]: _own(union(map(prose_phrases, work[students[0]].essays.values())), given.prose)
        for students in authors.values()
    }
    usual = likeness.usual_phrases(words.values())
    for students in (each for each in authors.values() if len(each) > 1):
        own = work[students[0]]
        substantial = union(map(code_phrases, own.code)).size >= _CODE[1]
        if substantial and _own(words[students[0]], usual).size >= _LEAST_OWN_WORDS:
            question = max(own.essays, key=lambda each: len(own.essays[each]))
            yield Finding(
                tuple(students),
                "Their notebooks are the same throughout: every answer, comment and sentence.",
                tuple(
                    (student, work[student].essays.get(question, "")) for student in students[:2]
                ),
            )


def _code_alike(work: Mapping[str, OwnWork], given: Given) -> Iterator[Finding]:
    cells = {student: list(map(code_phrases, own.code)) for student, own in work.items()}
    whole = {student: _own(union(each), given.code) for student, each in cells.items()}

    def counts(student: str, phrases: Phrases) -> list[int]:
        return [int(among(cell, phrases).sum()) for cell in cells[student]]

    def best_cell(student: str, phrases: Phrases) -> int:
        found = counts(student, phrases)
        return found.index(max(found))

    for match in likeness.matches(whole, *_CODE):
        first = match.first
        others = [
            other
            for other, shared in match.others.items()
            if sum(count >= _LEAST_IN_A_CELL for count in counts(other, shared)) >= _LEAST_CELLS
        ]
        if others:
            at = best_cell(first, match.others[others[0]])
            twin = work[others[0]].code[best_cell(others[0], cells[first][at])]
            yield Finding(
                (first, *others),
                "Their code is nearly the same throughout, apart from names and comments, in ways "
                "that neither the solutions nor the rest of the class share. Here is one cell.",
                ((first, work[first].code[at]), (others[0], twin)),
                is_code=True,
            )


def _essays_alike(
    work: Mapping[str, OwnWork], given: Given, titles: Mapping[str, str]
) -> Iterator[Finding]:
    questions: dict[str, dict[str, Phrases]] = defaultdict(dict)
    for student, own in work.items():
        for question, essay in own.essays.items():
            questions[question][student] = _own(prose_phrases(essay), given.prose)
    for question, essays in questions.items():
        for match in likeness.matches(essays, *_ESSAY):
            students = (match.first, *match.others)
            texts = [work[student].essays[question] for student in students]
            same = len({"".join(text.split()) for text in texts}) == 1
            yield Finding(
                students,
                f"Their answers to “{titles.get(question, question)}” are "
                f"{'the same' if same else 'nearly the same'}, word for word.",
                tuple(zip(students[:2], texts, strict=False)),
            )


def _own(phrases: Phrases, given: Phrases) -> Phrases:
    return phrases[~among(phrases, given)]
