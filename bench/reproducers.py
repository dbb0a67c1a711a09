"""reproducers.py RAVEL FOLDER [ID...]: judges the reproducer of each shipped cause, and leaves its finding in FOLDER/ID.

A cause is reduced on the newest release where it fails. Its command is taken from the reproducer's `RUN:` lines, and is run
with nothing but each release's own programs. It must fail there, and succeed wherever the cause's own case passes. That
the command of a passing twin succeeds shows that the failure is not the script's own.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TARGETS = Path(__file__).resolve().parent.parent / ".targets"
LINKED_LLVM = Path("/usr/lib/llvm-22/bin")
# The shell's status for a program that it cannot find.
NOT_FOUND = 127

Json = dict[str, Any]


@dataclass(frozen=True)
class Build:
    name: str
    options: tuple[str, ...] = ()
    programs: Path = Path("/usr/bin")
    # A driver's manifest, by the name under which it is usually installed.
    manifest: tuple[str, Path] | None = None


@dataclass
class Row:
    cause: str
    build: str
    file: str
    instructions: int
    has_trace: bool
    replays: bool
    fails_where_affected: bool
    # Whether the command for the nearest program that passes succeeds on the same release.
    twin_succeeds: bool | None = None
    # Whether the command succeeds on each release where the case passes. An older one may not know its flags.
    on_newer: dict[str, bool] = field(default_factory=dict)
    on_others: dict[str, bool] = field(default_factory=dict)


def driver(name: str, usual_name: str, manifest: Path) -> Build:
    return Build(name, ("--icd", str(manifest)), manifest=(usual_name, manifest))


def builds_for(oracle: str) -> list[Build]:
    """The builds to try for an oracle, the newest first."""
    if oracle == "iree":
        return [Build("iree", programs=TARGETS / "iree/bin")]
    if oracle == "vulkan":
        return [
            driver("mesa-latest", "lvp_icd.json", TARGETS / "mesa-latest/icd.json"),
            driver("swiftshader", "vk_swiftshader_icd.json", TARGETS / "swiftshader/icd.json"),
            driver("mesa", "lvp_icd.json", Path("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")),
        ]
    if oracle.startswith("spirv"):
        latest = TARGETS / "spirv-tools-latest/bin"
        return [Build("spirv-tools-latest", ("--spirv-tools", str(latest)), latest), Build("spirv-tools")]
    fetched = [Build(path.parent.name, ("--llvm", str(path)), path) for path in TARGETS.glob("llvm-[0-9][0-9]/bin")]
    return sorted([*fetched, Build("llvm-22", programs=LINKED_LLVM)], key=lambda build: build.name, reverse=True)


def ravel(*words: str | Path) -> Json:
    finished = subprocess.run([sys.argv[1], *words, "--json"], capture_output=True, text=True)
    return dict(json.loads(finished.stdout or "{}"))


def check(file: Path, build: Build) -> Json:
    return dict((ravel("check", file, *build.options).get("results") or [{"verdict": "refused"}])[0])


def command_of(file: Path) -> str:
    lines = re.findall(r"^(?:;|//|#) RUN: (.*)$", file.read_text(), re.MULTILINE)
    return re.sub("%([st%])", lambda found: {"s": file.name, "t": "temporary", "%": "%"}[found[1]], " && ".join(lines))


def command_fails(file: Path, build: Build, affected: Build) -> bool | None:
    """Whether the reproducer's command fails on a build, or None if a program is missing.

    The build's driver takes the place of the one that the command names.
    """
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(file, folder)
        # Some releases come without FileCheck.
        environment = {**os.environ, "PATH": f"{build.programs}:{LINKED_LLVM}:{os.environ['PATH']}"}
        if build.manifest and affected.manifest:
            name, manifest = affected.manifest[0], build.manifest[1]
            described = json.loads(manifest.read_text())
            described["ICD"]["library_path"] = str(manifest.parent / described["ICD"]["library_path"])
            Path(folder, name).write_text(json.dumps(described))
            environment["VK_DRIVER_FILES"] = str(Path(folder, name))
        finished = subprocess.run(["sh", "-c", command_of(file)], cwd=folder, env=environment, capture_output=True)
    return None if finished.returncode == NOT_FOUND else finished.returncode != 0


def count_instructions(file: Path) -> int:
    """Counts the instructions of a reproducer. Labels do not count, and nor does a `@main` that prints."""
    text = file.read_text()
    if file.suffix == ".mlir":
        return len(re.findall(r"^ +(%.* = |vm\.(?!func|module|export|import))", text, re.MULTILINE))
    if file.suffix == ".ll":
        bodies = re.findall(r"^define(?! i32 @main)[^\n]*\n(.*?)^}", text, re.MULTILINE | re.DOTALL)
        return len(re.findall(r"^  [%a-z]", "".join(bodies), re.MULTILINE))
    bodies = re.findall(r"= OpFunction [^\n]*\n(.*?)OpFunctionEnd", text, re.DOTALL)
    return len(re.findall(r"\bOp(?!Label)[A-Z]", "".join(bodies)))


def judge(issue: Json, folder: Path) -> Row | None:
    for case in map(Path, issue["reproducers"]):
        named = re.search(r"^oracle ([\w-]+)", case.read_text(), re.MULTILINE)
        builds = builds_for(named[1] if named else "")
        checks = {build: check(case, build) for build in builds}
        affected = next((build for build in builds if checks[build].get("known_issue") == issue["id"]), None)
        if affected:
            break
    else:
        return None
    shutil.rmtree(folder, ignore_errors=True)
    ravel("reduce", case, "--no-known", "--out", folder, *affected.options)
    file = next(folder.glob("repro.*"))
    row = Row(
        cause=issue["id"],
        build=affected.name,
        file=file.name,
        instructions=count_instructions(file),
        has_trace=bool(re.search(r"[%@](trace|record)\b", file.read_text())),
        replays=check(file, affected)["verdict"] == "fail",
        fails_where_affected=command_fails(file, affected, affected) is True,
    )
    if (folder / "passing.rvl").exists():
        twin = folder / f"twin{file.suffix}"
        ravel("emit", folder / "passing.rvl", "--as", "reproducer", "--output", twin, *affected.options)
        row.twin_succeeds = twin.exists() and command_fails(twin, affected, affected) is False
    for build in builds:
        if checks[build]["verdict"] == "pass":
            is_other_driver = build.manifest and affected.manifest and build.manifest[0] != affected.manifest[0]
            is_newer = builds.index(build) < builds.index(affected) and not is_other_driver
            results = row.on_newer if is_newer else row.on_others
            results[build.name] = command_fails(file, build, affected) is False
    return row


def main() -> None:
    rows = []
    for issue in ravel("known", "list")["issues"]:
        if issue["id"] in sys.argv[3:] or not sys.argv[3:]:
            row = judge(issue, Path(sys.argv[2], issue["id"]))
            print(json.dumps(vars(row) if row else {"cause": issue["id"], "fails": False}), flush=True)
            rows += [row] if row else []
    sizes: dict[str, list[int]] = {}
    for row in rows:
        sizes.setdefault({"repro.ll": "llvm", "repro.mlir": "mlir"}.get(row.file, "spirv"), []).append(row.instructions)
    totals = {
        "causes": len(rows),
        "median_instructions": {language: statistics.median(counts) for language, counts in sizes.items()},
        "with_trace": sum(row.has_trace for row in rows),
        "replay": sum(row.replays for row in rows),
        "fail_where_affected": sum(row.fails_where_affected for row in rows),
        "with_a_twin": sum(row.twin_succeeds is not None for row in rows),
        "twin_succeeds": sum(row.twin_succeeds is True for row in rows),
        "with_a_fixed_release": sum(bool(row.on_newer) for row in rows),
        "succeed_where_fixed": sum(all(row.on_newer.values()) for row in rows if row.on_newer),
    }
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
