#include "harness/report/report.h"

#include <algorithm>

namespace ravel::harness::report {
namespace {

enum class Novelty : uint8_t { Internal, Broke, New, Open, Known, NotReplayed, Fixed };

Novelty novelty(const Entry& entry) {
  if (!entry.fails())
    return entry.change == Change::Kind::Fixed ? Novelty::Fixed : Novelty::NotReplayed;
  if (entry.finding.internal())
    return Novelty::Internal;
  if (entry.change == Change::Kind::Broke)
    return Novelty::Broke;
  if (!entry.finding.is_new())
    return Novelty::Known;
  return entry.change == Change::Kind::StillFails ? Novelty::Open : Novelty::New;
}

} // namespace

bool Entry::needs_attention() const { return fails() && (finding.needs_attention() || change == Change::Kind::Broke); }

bool Entry::is_known() const { return novelty(*this) == Novelty::Known; }

std::string_view Entry::status() const {
  constexpr std::string_view names[] = {"internal", "broke", "new", "open", "known", "not replayed", "fixed"};
  return names[static_cast<size_t>(novelty(*this))];
}

const Entry* Report::find(std::string_view id) const {
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) { return entry.finding.id == id; });
  return found == entries.end() ? nullptr : &*found;
}

Standing Report::standing() const {
  if (std::ranges::any_of(entries, &Entry::needs_attention) || snapshot({}).new_failures > 0)
    return Standing::Failing;
  return gaps.empty() ? Standing::Clean : Standing::Incomplete;
}

Snapshot Report::snapshot(std::string time) const {
  Snapshot totals{std::move(time)};
  for (const Entry& entry : entries) {
    (entry.finding.is_new() ? totals.unknown : totals.known) += entry.fails() ? 1 : 0;
    totals.fixed += entry.change == Change::Kind::Fixed ? 1 : 0;
  }
  const conformance::Counts counts = conformance ? conformance->counts() : conformance::Counts();
  totals.new_failures = counts[conformance::Status::NewFailure] + counts[conformance::Status::Internal];
  return totals;
}

void Report::sort() {
  // Kinds sort by severity, since the silent ones, which are the worst, are declared first.
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(novelty(entry), entry.finding.outcome.kind, std::string_view(entry.finding.id));
  });
}

} // namespace ravel::harness::report
