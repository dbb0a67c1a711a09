# Makes docs/bugs.md of the output of `ravel known list --json`.

def counted: .about.section | test("^(Not |Unfinished)") | not;
def wrong_code: .about.effect | startswith("Wrong code");
def ranked: map(select(.about.rank)) | sort_by(.about.rank | tonumber);

def reaches: [
  {name: "source", meaning: "Ordinary OpenCL C or GLSL shows it through a default pipeline."},
  {name: "pipeline", meaning: "Hand-made IR or SPIR-V shows it through a default pipeline, a driver or a translator."},
  {name: "corner", meaning: "It needs dead code, an endless loop, a verifier, an unusual flag, or a pass that no default pipeline runs."}
];

def notes: {
  "LLVM's AMDGPU backend": "None of these has been run on hardware.",
  "Vulkan drivers": "The causes are known by their triggers, and not from the drivers' source. RADV's code has run only on the emulator.",
  "Not on the newest release":
    "The reproducers of these bugs pass on the newest release. Where a row says that the cause may remain, upstream's fix had not been merged."
};

# A line for each mistake in the list that would make the page untrue.
def mistakes:
  (.[] | select(counted) | select(.about.reach | IN(reaches[].name) | not) |
    "\(.id) is counted, so it needs an about.reach, which is one of: \([reaches[].name] | join(", "))"),
  (.[] | select(.about.reach == "source" and .about.source == null) |
    "\(.id) is reached from source, so it needs an about.source that shows it"),
  (ranked[] | select((counted and .about.why != null) | not) |
    "\(.id) has a rank, so it must be counted and needs an about.why"),
  (select([ranked[].about.rank | tonumber] != [range(1; 11)]) | "the ranks must be 1 to 10, each given once");

def link($text): "[\($text)](../corpus/\(sub(".*/corpus/"; "")))";
def name: "`\(.id)`" +
  if .upstream != "" then " ([upstream](\(.upstream)))" elif .about.related then " ([related](\(.about.related)))" else "" end;
def reach: .about | .reach as $reach | if .source then .source | link($reach) else $reach end;
def cases: [(.reproducers | unique) + [.about.file | values] | to_entries[] | .key as $n | .value | link($n + 1)] | join(" ");
def row: "| " + (map(. // "" | tostring | gsub("\\|"; "\\|")) | join(" | ")) + " |";
def heading: row, "|" + "---|" * length;

def top_ten:
  (["Rank", "Where", "Why it matters", "Reach", "The command that writes its report"] | heading),
  (ranked[] | [.about.rank, .versions, .about.why, reach, "`ravel known report \(.id)`"] | row);

def counts:
  def numbers: length, (map(select(wrong_code)) | length);
  (["Reach", "Meaning", "Causes", "Of those, wrong code"] | heading),
  (reaches[] as $reach | [$reach.name, $reach.meaning, (map(select(.about.reach == $reach.name)) | numbers)] | row),
  (["All", "", numbers] | row);

def table:
  if .[0] | counted then
    (["Known issue", "Part", "Versions", "Symptom", "Reach", "Cause", "Evidence", "Cases"] | heading),
    (.[] | [name, .about.part, .versions, .about.effect, reach, .summary, .about.evidence, cases] | row)
  else
    (["Known issue", "Part", "Versions", "Symptom", "Cause", "Fixed in", "Cases"] | heading),
    (.[] | [name, .about.part, .versions, .about.effect, .summary, (.fixed_in | join(", ")), cases] | row)
  end;

.issues |
([mistakes | "corpus/known-issues.toml: \(.)\n"] | add) as $mistakes |
if $mistakes then $mistakes | halt_error(1) else . end |
. as $all | map(select(counted)) as $counted |
"<!-- scripts/list-bugs makes this page of corpus/known-issues.toml. -->
# Bugs found

These are the bugs that Ravel has found in other projects. `ravel known report ID` replays any of them on the builds at hand, and
writes a report that is ready to file. Ravel's authors have reported none upstream, so each link is to what others wrote:
\"upstream\" is a report or a fix of the same bug, and \"related\" a near one. The trackers of Mesa and SwiftShader were not searched.

## The ten that most deserve a fix

Wrong code comes first, and so does a bug that a common construct in ordinary source reaches. The ten are also spread over the
projects. A bug whose fix upstream has merged is left out. The ranks are model-labelled.
",
top_ten,
"
## The counts

Ravel has found **\($counted | length) bugs in the newest releases** that it tests. **\(
  $counted | map(select(wrong_code)) | length) of them are wrong code**, and **\(
  $counted | map(select(.about.reach == "source")) | length) are reached from ordinary source**. The releases are
LLVM 23.1, SPIRV-Tools 2026.4, Mesa 26, the SwiftShader of Chromium 156, SPIRV-Cross 1.4.357, naga 30 and IREE 3.14. A bug that does
not show on those releases is listed apart and is not counted, and neither are the gaps of unfinished features.
",
($counted | counts),
"
A bug has the reach `source` only if a file shows it, and its row links to that file. A model wrote those files, mostly from the
causes that the fuzzer had found. The choice between `pipeline` and `corner` is model-labelled, from the reproducers, and source may
yet reach a bug that has either label.

Each row below is one cause, and one [known issue](known-issues.md). Where it is not established that two symptoms have different
causes, they share a row. `ravel check CASE` shows each case on a release that its row names, and the file opens with what is known.

For every wrong result, Ravel's own input to the compiler was verified and evaluates rightly. The evidence is what else
shows that the bug is real.",
(($all | map(.about.section) | reduce .[] as $title ([]; . - [$title] + [$title]))[] as $title |
  "\n## \($title)\n", (notes[$title] | values | . + "\n"), ($all | map(select(.about.section == $title)) | table))
