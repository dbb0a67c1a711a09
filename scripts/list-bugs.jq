def counted: .about.section | test("^(Not |Unfinished)") | not;

def notes: {
  "LLVM's AMDGPU backend": "None of these has been run on hardware.",
  "Vulkan drivers": "The causes are known by their triggers, and not from the drivers' source. RADV's code has run only on the emulator.",
  "Not on the newest release":
    "Their reproducers pass there. Where a row says that the cause may remain, upstream's fix had not been merged."
};

def name: "`\(.id)`" + if .upstream == "" then "" else " ([upstream](\(.upstream)))" end;
def cases: [.reproducers | unique | to_entries[] | "[\(.key + 1)](../corpus/\(.value | sub(".*/corpus/"; "")))"] | join(" ");
def row: "| " + (map(. // "" | gsub("\\|"; "\\|")) | join(" | ")) + " |";

def table:
  (if .[0] | counted then "Evidence" else "Fixed in" end) as $last |
  (["Known issue", "Part", "Versions", "Symptom", "Cause", $last, "Cases"] | row), "|---|---|---|---|---|---|---|",
  (.[] | [name, .about.part, .versions, .about.effect, .summary,
          if counted then .about.evidence else .fixed_in | join(", ") end, cases] | row);

.issues as $all | ($all | map(select(counted))) as $counted |
"<!-- scripts/list-bugs makes this page of corpus/known-issues.toml. -->
# Bugs found

Ravel has found **\($counted | length) bugs in the newest releases** that it tests, and **\(
  $counted | map(select(.about.effect | startswith("Wrong code"))) | length) of them are wrong code**. The releases are
LLVM 23.1, SPIRV-Tools 2026.4, Mesa 26, the SwiftShader of Chromium 156, SPIRV-Cross 1.4.357, naga 30 and IREE 3.14. Bugs that no longer show on
those, and the gaps of unfinished features, are listed apart and not counted.

A row is a cause, and a [known issue](known-issues.md). Where it is not established that two symptoms have different
causes, they share a row. `ravel check CASE` shows each on a release that its row names, and the file opens with what is
known. Ravel's authors have reported none upstream; a link is to a change that others made.

For every wrong result, Ravel's own input to the compiler was verified and evaluates rightly. The evidence is what else
shows that the bug is real.",
(($all | map(.about.section) | reduce .[] as $title ([]; . - [$title] + [$title]))[] as $title |
  "\n## \($title)\n", (notes[$title] | values | . + "\n"), ($all | map(select(.about.section == $title)) | table))
