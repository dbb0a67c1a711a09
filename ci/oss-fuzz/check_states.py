"""check_states.py FOLDER: puts the logs of the shipped reproducers through ClusterFuzz's own parser and comparer.

FOLDER holds the fuzz targets, built for libFuzzer. It is a failure if two causes share a crash state or would be grouped,
or if a reproducer still stops its target once the known issues are on.
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from clusterfuzz._internal.crash_analysis.crash_comparer import CrashComparer
from clusterfuzz.stacktraces import StackParser

ROOT = Path(__file__).resolve().parents[2]
# ClusterFuzz gives the sanitizer these signals for its own, and gives an input this much time and memory.
SANITIZER_OPTIONS = "handle_abort=2:handle_segv=2:handle_sigbus=2:handle_sigfpe=2:handle_sigill=2:symbolize=1"
LIMITS = ["-timeout=25", "-rss_limit_mb=2560"]


@dataclass(frozen=True)
class Reproducer:
    cause: str
    kinds: tuple[str, ...]
    file: Path
    target: str


@dataclass(frozen=True, order=True)
class Crash:
    cause: str
    state: str


def shipped_reproducers() -> Iterator[Reproducer]:
    """Gives the shipped reproducers whose oracle has a fuzz target."""
    for issue in tomllib.loads((ROOT / "corpus/known-issues.toml").read_text())["issue"]:
        for own_keys in issue.get("symptom", [{}]):
            symptom = issue | own_keys
            names = symptom.get("reproducer", [])
            for name in [names] if isinstance(names, str) else names:
                file = ROOT / "corpus" / name
                oracle = re.findall(r'^oracle "?([a-z-]+)', file.read_text(), re.MULTILINE)[0]
                target = oracle.replace("-", "_") + "_fuzzer"
                if (ROOT / f"fuzzers/targets/{target}.cpp").exists():
                    yield Reproducer(issue["id"], tuple(symptom["kinds"]), file, target)


def failure_log(folder: Path, target: str, *arguments: str | Path) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        finished = subprocess.run(
            [folder / target, *LIMITS, *arguments],
            cwd=scratch,
            env=os.environ | {"ASAN_OPTIONS": SANITIZER_OPTIONS},
            capture_output=True,
            check=False,
            text=True,
            errors="replace",
        )
    return None if finished.returncode == 0 else finished.stderr


def main(folder: Path) -> int:
    crashes: list[Crash] = []
    problems: list[str] = []
    reproducers = list(shipped_reproducers())
    for target in sorted({reproducer.target for reproducer in reproducers}):
        if log := failure_log(folder, target, *(each.file for each in reproducers if each.target == target)):
            problems.append(f"a reproducer stops {target} with the known issues on:\n{log}")
    for reproducer in reproducers:
        name = reproducer.file.name
        log = failure_log(folder, reproducer.target, "--no-known", reproducer.file)
        if log is None:
            continue
        logged_kinds = re.findall(r"^kind: (.*)", log, re.MULTILINE)
        if logged_kinds and logged_kinds[-1] not in reproducer.kinds:
            print(f"{name} is left out, since on this build it meets another bug first")
            continue
        state: str = StackParser(fuzz_target=reproducer.target).parse(log).crash_state
        if len(state.splitlines()) < 3:
            problems.append(f"{name} has no whole crash state: {state!r}")
        crashes.append(Crash(reproducer.cause, state))

    distinct = sorted(set(crashes))
    for crash in distinct:
        print(f"{crash.cause}: {' | '.join(crash.state.splitlines())}")
    # ClusterFuzz also asks for similar crash types, unless both crashes matter for security. This is the stricter test.
    for one, other in itertools.combinations(distinct, 2):
        if one.cause != other.cause and CrashComparer(one.state, other.state).is_similar():
            problems.append(f"{one.cause} and {other.cause} would be grouped: {one.state!r}, {other.state!r}")
    causes = {crash.cause for crash in crashes}
    if len(causes) < 2:
        problems.append("fewer than two causes show on this build, so nothing was compared")
    print(f"{len(crashes)} logs of {len(causes)} causes gave {len(distinct)} states.")
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
