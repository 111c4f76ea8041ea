import priorkit as pk

PARTS = {"title": "A", "points": 1, "example": {"x": 1}, "cases": [], "hints": []}


def mistake_halves(x):
    """Half."""
    return x / 2


def _a_helper(x):
    return x


def mistake_adds_two(x):
    """Plus two."""
    return x + 2


@pk.exercise(**PARTS)
def double(x):
    return 2 * x


def mistake_doubles(x):
    """Twice."""
    return double(x)


@pk.exercise(**PARTS)
def square(x):
    return x * x


@pk.exercise(**PARTS, misconceptions=[mistake_halves])
def cube(x):
    return x**3


def test_an_exercise_takes_the_mistakes_since_the_one_before_it():
    assert [each.name for each in double.misconceptions] == ["halves", "adds_two"]
    assert [(each.name, each.sentence) for each in square.misconceptions] == [("doubles", "Twice.")]


def test_a_listed_misconception_keeps_the_name_that_records_have_stored():
    assert [each.name for each in cube.misconceptions] == ["mistake_halves"]
