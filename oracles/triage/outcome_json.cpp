#include "oracles/triage/outcome_json.h"

#include <stdexcept>

namespace ravel::ir {

NLOHMANN_JSON_SERIALIZE_ENUM(Tag, {{Tag::Emit, "emit"}, {Tag::Yield, "yield"}, {Tag::Result, "result"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceEntry, tag, value)

} // namespace ravel::ir

namespace ravel::oracles {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaneTraces, expected, actual)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Coverage, blocks_run, blocks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Facts, traces, output, frame, rule, suspects, projects, coverage,
                                                open_meeting)

namespace {

Verdict read_verdict(const std::string& word) {
  for (const Verdict verdict : {Verdict::Pass, Verdict::Fail, Verdict::Skipped, Verdict::Undecided, Verdict::Internal})
    if (word == name(verdict))
      return verdict;
  throw std::invalid_argument("an outcome has an unknown verdict");
}

} // namespace

void to_json(Json& out, const Outcome& outcome) {
  out = {{"verdict", name(outcome.verdict)}, {"message", outcome.message}, {"detail", outcome.detail}};
  if (outcome.is_fault() || !outcome.blame.empty())
    out.update({{"kind", name(outcome.kind)},
                {"blame", outcome.blame},
                {"exact_blame", outcome.exact_blame},
                {"lane", outcome.lane},
                {"timed_out", outcome.timed_out}});
  if (outcome.stalled)
    out["stalled"] = true;
  if (outcome.facts != Facts())
    out["facts"] = outcome.facts;
}

void from_json(const Json& in, Outcome& outcome) {
  const auto kind = find_kind(in.value("kind", "wrong-result"));
  if (!kind)
    throw std::invalid_argument("an outcome has an unknown kind");
  outcome = {.verdict = read_verdict(in.at("verdict")),
             .kind = *kind,
             .message = in.value("message", ""),
             .detail = in.value("detail", ""),
             .blame = in.value("blame", ""),
             .exact_blame = in.value("exact_blame", true),
             .lane = in.value("lane", std::optional<uint32_t>()),
             .timed_out = in.value("timed_out", false),
             .stalled = in.value("stalled", false),
             .facts = in.value("facts", Facts())};
}

} // namespace ravel::oracles
