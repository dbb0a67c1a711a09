"""Gives LLVM's own tests to `ravel check`, and ranks what it does not decide. bench/llvm-tests starts it."""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

SEED = 1
TRANSFORMS = ("StructurizeCFG", "FixIrreducible", "UnifyLoopExits")
DECIDED = "decided"
MAX_REASONS = 15
FILE_SECONDS = 600

Json = dict[str, Any]


def check(ravel: str, file: Path, saved: Path) -> Json:
    """What Ravel says of a file. It is also saved, so that a failure can be read later."""
    command = [ravel, "check", "--json", "--no-known", "--jobs", "1", str(file)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=FILE_SECONDS)
        report: Json = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        report = {"results": [], "left_out": [], "errors": [f"it takes more than {FILE_SECONDS} s"]}
    except json.JSONDecodeError:
        report = {"results": [], "left_out": [], "errors": [f"ravel ends with status {done.returncode}"]}
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text(json.dumps(report, indent=1))
    return report


def general(reason: str) -> str:
    """A reason without the names and types of one file."""
    if re.search(r"\.ll:\d+:\d+:|invalid IR", reason):
        return "this LLVM no longer reads the file"
    reason = re.sub(r"^\S+\.ll: ", "", reason.split("\n")[0])
    reason = re.sub(r"(llvm(?:\.[a-z]\w*)+?)(?:\.(?:v\d+)?(?:[ifp]|bf)\d+)+`", r"\1`", reason)
    return re.sub(r"(?<=: )in function \S+ .*: |@(?!llvm)[\w.$\"-]+", "", reason)


def refusal(report: Json, oracle: str) -> str:
    reasons = [entry["reason"] for entry in report["left_out"] if entry["oracle"] == oracle] + report["errors"]
    return general(reasons[0]) if reasons else "it was not checked"


def reasons_in(result: Json, kernels: list[str]) -> dict[str, str]:
    """For each kernel, what one check of a file has made of it."""
    listed = dict(re.findall(r"^(?:kernel|function) @(\S+): (.*)$", result["detail"], re.MULTILINE))
    if listed:
        own = {name: listed.get(name, DECIDED) for name in kernels}
        return {name: DECIDED if reason.startswith("fails: ") else general(reason) for name, reason in own.items()}
    if result["verdict"] == "pass" or (result["verdict"] == "fail" and len(kernels) == 1):
        return dict.fromkeys(kernels, DECIDED)
    return dict.fromkeys(kernels, "LLVM fails on the file" if result["verdict"] == "fail" else general(result["message"]))


def kernel_reasons(file: Path, report: Json) -> list[str]:
    """A kernel is decided if its code has run, and been compared, in one of the file's checks."""
    text = file.read_text(errors="replace")
    kernels = re.findall(r'^\s*define [^@\n]*\bamdgpu_kernel\b[^@\n]*@"?([^\s("]+)', text, re.MULTILINE)
    checks = [
        reasons_in(result, kernels)
        for result in report["results"]
        if result["oracle"] == "amdgpu" and result["settings"].get("only") != "compile"
    ]
    if not checks:
        return [refusal(report, "amdgpu")] * len(kernels)
    return [DECIDED if any(one[name] == DECIDED for one in checks) else checks[0][name] for name in kernels]


def file_reason(report: Json) -> str:
    """A file is decided if each check of its passes is."""
    results = [result for result in report["results"] if result["oracle"] == "llvm-cfg"]
    doubts = [result["message"] for result in results if result["verdict"] not in ("pass", "fail")]
    return refusal(report, "llvm-cfg") if not results else general(doubts[0]) if doubts else DECIDED


def print_ranking(title: str, reasons: list[str]) -> None:
    counts = Counter(reasons)
    decided = counts.pop(DECIDED, 0)
    print(f"{title}: {decided} of {len(reasons)} decided ({decided / max(len(reasons), 1):.1%})")
    for reason, count in counts.most_common(MAX_REASONS):
        print(f"{count:6}  {reason}")
    if rest := sum(count for _, count in counts.most_common()[MAX_REASONS:]):
        print(f"{rest:6}  other reasons")


def print_faults(reports: dict[Path, Json], folder: Path) -> None:
    for file, report in reports.items():
        for result in report["results"]:
            if result["verdict"] in ("fail", "internal"):
                chip = result["settings"].get("cpu", "")
                print(f"{result['verdict']}: {file.relative_to(folder)}: {result['oracle']} {chip}: {result['message']}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/llvm-tests")
    usual = Path(__file__).parent.parent / ".targets/llvm-source/llvm/test"
    parser.add_argument("folder", type=Path, nargs="?", default=usual, help="LLVM's llvm/test")
    parser.add_argument("--files", type=int, default=200, help="how many files of CodeGen/AMDGPU to take")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--resume", action="store_true", help="keep the results that an earlier run has saved")
    parser.add_argument("--ravel", required=True)
    parser.add_argument("--out", type=Path, required=True, help="where each file's results go")
    options = parser.parse_args()
    folder: Path = options.folder

    all_files = sorted((folder / "CodeGen/AMDGPU").rglob("*.ll"))
    if not all_files:
        parser.error(f"{folder} has no CodeGen/AMDGPU; name LLVM's llvm/test, or run 'scripts/get llvm-source'")
    sample = random.Random(SEED).sample(all_files, min(options.files, len(all_files)))
    transforms = [file for name in TRANSFORMS for file in sorted((folder / "Transforms" / name).rglob("*.ll"))]

    def check_one(file: Path) -> Json:
        saved: Path = options.out / file.relative_to(folder).with_suffix(".json")
        if options.resume and saved.exists():
            return dict(json.loads(saved.read_text()))
        return check(options.ravel, file, saved)

    with ThreadPoolExecutor(options.jobs) as pool:
        reports = dict(zip(sample + transforms, pool.map(check_one, sample + transforms), strict=True))
    kernels = [reason for file in sample for reason in kernel_reasons(file, reports[file])]
    print_ranking(f"kernels in {len(sample)} files of CodeGen/AMDGPU", kernels)
    print_ranking("files of Transforms", [file_reason(reports[file]) for file in transforms])
    print_faults(reports, folder)


if __name__ == "__main__":
    main()
