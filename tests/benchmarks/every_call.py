"""CPU time of every public function and method, on a small and a large simulated input.

    python tests/benchmarks/every_call.py
    python tests/benchmarks/every_call.py --against ../released/.venv/bin/python --only "hdi|ELIR"

With --against, the two checkouts take turns, and it exits with 1 if a call misses its target.
"""

import argparse
import contextlib
import importlib
import json
import math
import os
import re
import signal
import subprocess
import sys
import time
import warnings
from typing import NamedTuple

from calls import CALLS
from calls.targets import AT_ONCE, CHAINED

# A call is repeated on fresh inputs until this much is spent, and its least time is kept.
ENOUGH, MOST_REPEATS = 0.05, 20
# A call with a target gets longer, and more so in the other checkout, where "over" can show it met.
TARGET_CAP, LONGEST_CAP = 5, 30
# Growth counts as faster than linear beyond this power of n, in a call that takes 5 ms or more.
LINEAR = 1.1


class OutOfTime(BaseException):
    pass


class Timing(NamedTuple):
    seconds: float = math.nan
    over: bool = False
    error: str = ""

    def __str__(self):
        if self.error:
            return self.error
        return f"over {self.seconds:.3g} s" if self.over else f"{1e3 * self.seconds:,.3f} ms"


@contextlib.contextmanager
def capped(seconds):
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def measure(call, n, cap):
    import matplotlib.pyplot as plt

    times, began = [], time.process_time()
    try:
        while len(times) < MOST_REPEATS and (not times or time.process_time() - began < ENOUGH):
            job = call.prepare(n)
            # While a CPU timer runs, the process's clock ticks coarsely, but a thread's does not.
            with capped(cap):
                start = time.thread_time()
                job()
                times.append(time.thread_time() - start)
            plt.close("all")
    except OutOfTime:
        return Timing(cap, over=True)
    except Exception as error:
        return Timing(error=type(error).__name__)
    return Timing(min(times))


def serve():
    """Answer each request on standard input with a timing."""

    def stop(*_):
        raise OutOfTime

    signal.signal(signal.SIGPROF, stop)
    warnings.simplefilter("ignore")
    # What is loaded on first use would otherwise count against whichever call came first.
    for module in ("stats", "optimize", "integrate", "interpolate"):
        importlib.import_module(f"scipy.{module}")
    importlib.import_module("matplotlib.pyplot").subplots()
    importlib.import_module("priorkit.registry").installed()
    for line in sys.stdin:
        index, n, cap = json.loads(line)
        print(json.dumps(measure(CALLS[index], n, cap)), flush=True)


@contextlib.contextmanager
def checkout(python):
    """A function that times a call under this Python."""
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [python, __file__, "--serve"]
    with subprocess.Popen(command, env=os.environ | one_thread, **pipes) as worker:

        def timed(*request):
            print(json.dumps(request), file=worker.stdin, flush=True)
            return Timing(*json.loads(worker.stdout.readline()))

        yield timed


def growth(timings):
    """The power of n that the time follows, from the least size to the greatest."""
    small, large = min(timings), max(timings)
    if small == large:
        return math.nan
    return math.log(timings[large].seconds / timings[small].seconds) / math.log(large / small)


def beside(call, ours, theirs):
    """The other checkout's columns, and whether the call misses its target."""
    ratio = theirs.seconds / ours.seconds
    missed = bool(call.target) and (ours.over or not ratio >= call.target)
    shown = (
        "" if math.isnan(ratio) or ours.over else f"{'over ' if theirs.over else ''}{ratio:,.1f}x"
    )
    verdict = f"  {call.target:g}x {'MISSED' if missed else 'met'}" if call.target else ""
    return f"{theirs!s:>16}{shown:>15}{verdict}", missed


def run(chosen, cap, ours, theirs):
    results, failures = {}, 0
    for index, call in chosen:
        timings = results[call] = {}
        for n in dict.fromkeys(call.sizes):
            timing = timings[n] = ours(index, n, max(cap, TARGET_CAP) if call.target else cap)
            columns, missed = "", False
            if theirs:
                enough = 1.2 * call.target * timing.seconds
                other_cap = min(max(cap, enough), max(cap, LONGEST_CAP))
                columns, missed = beside(call, timing, theirs(index, n, other_cap))
            failures += missed or bool(timing.error)
            print(f"{call.title:<66}{n:>10,}{timing!s:>16}{columns}", flush=True)
    return results, failures


def summarise(results):
    def slowest(size):
        timed = [(each[call.sizes[size]], call) for call, each in results.items()]
        timed = [pair for pair in timed if not pair[0].error]
        for timing, call in sorted(timed, key=lambda pair: -pair[0].seconds)[:10]:
            print(f"  {call.title:<64}{call.sizes[size]:>10,}{timing!s:>16}")

    print("\nSlowest on the small input")
    slowest(0)
    print("Slowest on the large input")
    slowest(-1)
    print("Growth, as a power of n: for a mixture's components, and wherever it is above linear")
    for call, timings in results.items():
        power, last = growth(timings), timings[call.sizes[-1]]
        if "growth" in call.case or (power > LINEAR and last.seconds > 0.005):
            print(f"  {call.title:<64}{'over' if last.over else '':>10}{power:>13.2f}")
    by_title = {call.title: timings for call, timings in results.items()}
    if {CHAINED, AT_ONCE} <= by_title.keys():
        chained, at_once = by_title[CHAINED][1000], by_title[AT_ONCE][1000]
        ratio = f"{'over ' if chained.over else ''}{chained.seconds / at_once.seconds:.1f}"
        print(f"1,000 chained updates take {ratio} times as long as one update on all the data")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--against", metavar="PYTHON", help="the Python of another checkout")
    parser.add_argument("--only", default="", metavar="REGEX", help="the calls to time, by name")
    parser.add_argument("--targets", action="store_true", help="only the calls that have a target")
    parser.add_argument("--cap", type=float, default=2, help="the most CPU seconds for one call")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve()
    chosen = [
        (index, call)
        for index, call in enumerate(CALLS)
        if re.search(options.only, f"{call.title} {call.names}")
        and (call.target or call.title == AT_ONCE or not options.targets)
    ]
    if not chosen:
        parser.error(f"no call's name matches {options.only!r}")
    other = checkout(options.against) if options.against else contextlib.nullcontext()
    with checkout(sys.executable) as ours, other as theirs:
        headings = f"{'the other':>16}{'ratio':>15}  target" if theirs else ""
        print(f"{'call':<66}{'n':>10}{'this checkout':>16}{headings}")
        results, failures = run(chosen, options.cap, ours, theirs)
    summarise(results)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
