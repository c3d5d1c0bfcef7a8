"""mutants.py COUNT SEED: mutates the tree that it runs in, which ci/mutants makes for it.

One build holds all the mutants. Each adds a term that is 0 unless the variable MUTANT has its
number. Some change no result, such as by choosing another loop. A survivor needs a look: it goes
into harmless-mutants.txt, or the checker learns to catch it.
"""

import os
import random
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

SOURCES = [
    "per_isa/algorithms/*.cpp",
    "per_isa/algorithms/*_sweeps.h",
    "per_isa/loops/*.h",
    "common/tiling.cpp",
]
# Each pattern ends where a term goes, in a form that changes nothing while the term is 0.
PLACES = [
    (r" (<|>=) (?=[a-z])", "{} + "),
    (r" (<=|>) (?=[a-z])", "-{} + "),
    (r" \+= (?=[a-z])", "{} + "),
    (r" \+ (?=1\b)", "-{} + "),
    (r" - (?=1\b)", "{} - "),
    (r" = (?=(min|max|clamp)\()", "{} + "),
    (r" = (?=(min|max|clamp)\()", "-{} + "),
]
# What the compiler evaluates, what affects only speed, and what is no code.
PASSED_OVER = re.compile(r"constexpr|static_assert|template|[tT]uning|[pP]refetch|//|#")
STATEMENT_END = re.compile(r"[;{}]$|//|#")
SWITCH = """#include <cstdlib>
#include <type_traits>
#ifndef MUTANT
inline const int chosen_mutant = std::getenv("MUTANT") ? std::atoi(std::getenv("MUTANT")) : -1;
#define MUTANT(n) int(!std::is_constant_evaluated() && chosen_mutant == (n))
#endif
#line 1
"""
# Under this share of those that may do harm, something has broken in the checker.
LEAST_CAUGHT = 0.6
LOG = Path("build/verify.log")


@dataclass(frozen=True)
class Mutant:
    file: Path
    line: int
    column: int
    form: str

    def apply(self, text: str, term: str) -> str:
        return text[: self.column] + self.form.format(term) + text[self.column :]


def choose(originals: dict[Path, list[str]], seed: int) -> list[Mutant]:
    """At most one for each line, in a random order in which the files take turns.

    A line's text decides its luck, so that an edit elsewhere leaves it in the draw.
    """
    by_file = []
    for file, lines in originals.items():
        lots = {}
        statement = ""
        for number, text in enumerate(lines):
            found = [
                Mutant(file, number, match.end(), form)
                for pattern, form in PLACES
                for match in re.finditer(pattern, text)
            ]
            statement += text
            if found and not PASSED_OVER.search(statement):
                generator = random.Random(f"{seed} {text.strip()}")
                lots[generator.choice(found)] = generator.random()
            if STATEMENT_END.search(text):
                statement = ""
        by_file.append(sorted(lots, key=lots.__getitem__))
    return [mutant for turn in zip_longest(*by_file) for mutant in turn if mutant]


def build(originals: dict[Path, list[str]], mutants: list[Mutant]) -> list[Mutant]:
    """Returns the mutants that do not compile."""
    for file, original in originals.items():
        lines = original.copy()
        for number, mutant in enumerate(mutants):
            if mutant.file == file:
                lines[mutant.line] = mutant.apply(lines[mutant.line], f"MUTANT({number})")
        file.write_text(SWITCH + "".join(lines))
    command = ["cmake", "--build", "build/aarch64", "--target", "poolcheck", "--", "-k", "0"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    errors = set(re.findall(r"([\w.]+):(\d+):\d+: error", result.stdout))
    broken = [m for m in mutants if (m.file.name, str(m.line + 1)) in errors]
    if result.returncode != 0 and not broken:
        sys.exit(result.stdout + result.stderr)
    return broken


def is_caught(number: int, file: Path) -> bool:
    """Only the kernels that can reach the file run. Their cases are the default run's."""
    owner = file.with_stem("ladder") if file.stem.startswith("ladder") else file
    names = re.findall(r'\.name = "(\w+)"', owner.read_text())
    kernels = "|".join([*names, "nchw_packed"]) if names else ".*"
    failures = Path(f"build/failures/{number}")
    command = ["ci/verify", "--seed", "1", "--kernel", f"/({kernels})$", "--out", str(failures)]
    with (
        LOG.open("w") as log,
        subprocess.Popen(
            [*command, "--fail-fast"],
            env=os.environ | {"MUTANT": str(number)},
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as run,
    ):
        while run.poll() is None and not any(failures.glob("*.json")):
            try:
                run.wait(0.2)
            except subprocess.TimeoutExpired:
                continue
        if run.poll() is None:
            os.killpg(run.pid, 9)
    # A crash while planning fails the run, but leaves no counterexample.
    caught = any(failures.glob("*.json")) or "outside the kernel" in LOG.read_text()
    if run.returncode != 0 and not caught:
        sys.exit(f"{LOG.read_text()}the run failed without a counterexample")
    return caught


def main(count: int, seed: int) -> int:
    files = sorted(file for pattern in SOURCES for file in Path("kernels/src").glob(pattern))
    # The estimates decide no result, and NEON lacks the last two.
    spared = {"costs", "cycles", "measures", "quick_max", "nhwc_overlap"}
    files = [file for file in files if file.stem not in spared]
    originals = {file: file.read_text().splitlines(keepends=True) for file in files}
    candidates = choose(originals, seed)
    subprocess.run(["ci/build", "aarch64", "harness_io"], check=True)
    subprocess.run(["cmake", "-DNEONPOOL_WERROR=OFF", "build/aarch64"], check=True)
    while broken := build(originals, candidates[:count]):
        candidates = [mutant for mutant in candidates if mutant not in broken]
    if is_caught(-1, Path("kernels/src/per_isa/algorithms/argmax.cpp")):
        sys.exit(f"{LOG.read_text()}the run fails without any mutant")

    harmless = Path("ci/harmless-mutants.txt").read_text().splitlines()
    verdicts: Counter[str] = Counter()
    for number, mutant in enumerate(candidates[:count]):
        change = mutant.apply(originals[mutant.file][mutant.line], "[1]").strip()
        place = f"{mutant.file.name}: {change}"
        unless_caught = "harmless" if place in harmless else "SURVIVED"
        verdict = "caught" if is_caught(number, mutant.file) else unless_caught
        verdicts[verdict] += 1
        print(f"{verdict:8} {number:2}, line {mutant.line + 1:3} of {place}", flush=True)
    caught, survived = verdicts["caught"], verdicts["SURVIVED"]
    print(f"{caught} were caught, {verdicts['harmless']} are harmless, and {survived} need a look")
    return 0 if caught > 0 and caught >= LEAST_CAUGHT * (caught + survived) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
