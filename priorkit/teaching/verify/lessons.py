"""What is wrong with a worked example, a recipe, a written question or a unit as a whole."""

import ast
import inspect
import itertools
import math
import numbers
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.models.counting import (
    Bernoulli,
    Binomial,
    ExponentialRate,
    Multinomial,
    NegativeBinomial,
    Poisson,
)
from priorkit.bayes.models.custom import CustomModel
from priorkit.bayes.models.measuring import (
    NormalMean,
    NormalMeanPrecision,
    NormalScale,
    UniformUpper,
)
from priorkit.errors import BayesError, NotApplicable
from priorkit.registry import tasks_of
from priorkit.teaching.authoring.example import Claim, Example, Slider
from priorkit.teaching.authoring.unit import Question, Recipe, Unit
from priorkit.teaching.notebooks.listings import imports_for, listing
from priorkit.teaching.verify.notebook_code import (
    escape_faults,
    import_faults,
    is_def,
    run_pasted,
    undefined_names,
    written_docstring,
)

_MAX_CORNERS = 16


def example_faults(example: Example, private: Unit | None) -> list[str]:
    """`private` is the example's unit, if students do not have its plugin."""
    if not is_def(example.function):
        return ["write it with `def`, in a file: its source is what students read"]
    shown = listing(example.function).named(example.name)
    code = "\n".join(["import priorkit as pk", *imports_for([example.function]), shown])
    if faults := [*_listing_faults(example, code, private), *_slider_faults(example)]:
        return faults
    results = run_pasted(code, example.name, {}, draw=True)
    if not isinstance(results, Mapping) or not all(isinstance(label, str) for label in results):
        return ['it must end by returning its results by label: `return {"posterior mean": ...}`']
    again = run_pasted(code, example.name, {}) if example.claims else results
    faults = [fault for claim in example.claims for fault in _claim_faults(claim, results, again)]
    for settings in _extremes(example):
        run_pasted(code, example.name, settings)
    return faults


def _listing_faults(example: Example, code: str, private: Unit | None) -> Iterator[str]:
    if not example.narrative[0]:
        yield "it has no narrative: give it a docstring"
    yield from escape_faults(written_docstring(example.function))
    if names := undefined_names(code):
        yield (
            f"it uses {names}, which a lesson does not have: define that inside the function, "
            "or import it at the top of this module"
        )
    if "plt.show(" in code:
        yield "remove `plt.show()`: the lesson shows the figures itself"
    package = example.function.__module__.partition(".")[0]
    yield from import_faults(code, package if private else "")
    texts = {node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)}
    for recipe in private.recipes if private else ():
        if recipe.name in texts:
            yield f"it names the recipe {recipe.name!r}, and students do not have a private plugin"


def _slider_faults(example: Example) -> Iterator[str]:
    parameters = inspect.signature(example.function).parameters
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty:
            yield f"give its parameter `{name}` a default: a lesson calls it with no arguments"
    for name, slider in example.sliders.items():
        if name not in parameters:
            yield f"its slider {name!r} is not one of its parameters ({', '.join(parameters)})"
        elif not _well_formed(slider):
            yield (
                f"its slider {name!r} must be (low, high, step) or a list of choices, "
                f"in plain finite numbers or text, not {slider!r}"
            )
        elif (default := parameters[name].default) is not inspect.Parameter.empty and not (
            default in slider if isinstance(slider, list) else slider[0] <= default <= slider[1]
        ):
            yield f"the default {name}={default!r} is not on its slider, {slider!r}"


def _well_formed(slider: Any) -> bool:
    try:
        ast.literal_eval(repr(slider))  # the lesson holds its repr
    except (SyntaxError, ValueError):
        return False
    if isinstance(slider, list):
        return bool(slider)
    match slider:
        case (int() | float() as low, int() | float() as high, int() | float() as step):
            return low < high and step > 0
    return False


def _extremes(example: Example) -> list[dict[str, Any]]:
    """Each slider alone at its ends (or every choice, of words), then all at their ends at once."""

    def ends(slider: Slider) -> list[Any]:
        return [slider[0], slider[-1] if isinstance(slider, list) else slider[1]]

    defaults = inspect.signature(example.function).parameters
    alone = [
        {name: value}
        for name, slider in example.sliders.items()
        for value in (slider if isinstance(slider[0], str) else ends(slider))
        if value != defaults[name].default
    ]
    corners = itertools.product(*map(ends, example.sliders.values()))
    moved = (
        {n: v for n, v in zip(example.sliders, corner, strict=True) if v != defaults[n].default}
        for corner in itertools.islice(corners, _MAX_CORNERS)
    )
    return alone + [settings for settings in moved if len(settings) > 1]


def _claim_faults(
    claim: Claim, results: Mapping[str, Any], again: Mapping[str, Any]
) -> Iterator[str]:
    if claim.result not in results:
        yield f"its prose cites {claim.result!r}, but it returns only {list(results)}"
        return
    value = np.asarray(results[claim.result])
    if value.ndim or value.dtype.kind not in "biuf":
        yield f"its prose cites {claim.result!r}, which is not one number: return that by itself"
    elif not np.array_equal(value, again.get(claim.result, np.nan), equal_nan=True):
        yield f"{claim.result!r} changes from run to run: seed it, with np.random.default_rng(1)"
    else:
        try:
            holds = claim.holds_for(float(value))
        except (ArithmeticError, ValueError):
            yield f"write only a number before the bar in [[{claim.text}|{claim.result}]]"
            return
        if not holds:
            yield f"its prose says {claim.text} for {claim.result!r}, but it returns {value:.10g}"


def recipe_faults(recipe: Recipe) -> list[str]:
    """`compare` offers every recipe every model, so each kind is tried, with and without data."""
    if not recipe.summary.strip():
        return ["it has no summary: say in one line what prior it gives"]
    for model, sample in _trials():
        for data in (sample, None):
            if fault := _trial_fault(recipe, model, data):
                return [f"for {model!r} with {'no data' if data is None else data}, {fault}"]
    return []


def _trials() -> list[tuple[Any, Any]]:
    def logistic(theta: Any, data: Any) -> Any:
        return -2 * np.logaddexp((data - theta) / 2, (theta - data) / 2)

    measured = [0.5, 1.5, -0.7, 2.1]
    return [
        (Binomial(n=20), 7),
        (Binomial(n=[20, 12, 30, 25]), [2, 9, 14, 21]),
        (Bernoulli(), [1, 0, 0, 1, 1]),
        (NegativeBinomial(successes=3), 7),
        (Poisson(), [3, 0, 2, 9]),
        (ExponentialRate(), [0.5, 1.5, 4.0]),
        (NormalMean(sd=1), measured),
        (NormalScale(), measured),
        (UniformUpper(), [0.5, 1.5, 4.0]),
        (NormalMeanPrecision(), measured),
        (Multinomial(), [3, 1, 6]),
        (CustomModel(logistic, name="a custom model"), measured),
    ]


def _trial_fault(recipe: Recipe, model: Any, data: Any) -> str:
    advice = 'Where it does not apply, `raise pk.NotApplicable("the reason")`.'
    try:
        prior = recipe.build(model, data)
    except NotApplicable as reason:
        return "" if str(reason).strip() else "it raises NotApplicable without saying why"
    except Exception as error:
        return f"it raises {type(error).__name__}: {str(error).rstrip('.')}. {advice}"
    if not isinstance(prior, Distribution):
        return f"it returns {textwrap.shorten(repr(prior), 60)}, not a priorkit prior. {advice}"
    try:
        if data is not None:
            prior.update(model, data, allow_improper=True)
    except BayesError as error:
        return f"its prior {prior!r} cannot be updated: {str(error).rstrip('.')}. {advice}"
    return ""


def question_faults(question: Question) -> Iterator[str]:
    def is_line(line: Any) -> bool:
        match line:
            case (numbers.Real() as points, str() as criterion):
                return 0 < float(points) < math.inf and bool(criterion.strip())
        return False

    for field in ("title", "prompt", "model_answer"):
        if not getattr(question, field).strip():
            yield f"its {field} is empty"
    yield from escape_faults(question.prompt, question.model_answer)
    if not question.rubric or not all(map(is_line, question.rubric)):
        yield 'its rubric must list positive points and criteria: [(2, "Names the ..."), ...]'


def unit_faults(unit: Unit) -> Iterator[str]:
    """Faults that no part shows alone."""
    tasks = tasks_of(unit)
    if not (unit.recipes or unit.examples or tasks):
        yield "it is empty: list its recipes, examples, exercises or questions in the Unit"
    yield from escape_faults(unit.introduction, unit.closing)
    for parts in (unit.recipes, unit.examples, tasks):
        for name, count in Counter(part.name for part in parts).items():
            if count > 1:
                yield f"it lists {name!r} {count} times: give each part a name of its own"
    functions = [example.function for example in unit.examples if is_def(example.function)]
    imports = ast.parse("\n".join(["import priorkit as pk", *imports_for(functions, ["pk"])]))
    bound = [a.asname or a.name for a in ast.walk(imports) if isinstance(a, ast.alias)]
    for name, count in Counter([*bound, *{each.name for each in unit.examples}]).items():
        if count > 1:
            yield (
                f"`{name}` means two things among its examples and their imports, which share one "
                "notebook: rename one"
            )
