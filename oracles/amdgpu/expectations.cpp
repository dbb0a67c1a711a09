#include "oracles/amdgpu/expectations.h"

#include "oracles/amdgpu/call_search.h"
#include "oracles/reproducing/launch_text.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using oracles::Outcome;

/// The first launch on which a few calls show no trouble, or else the one on which most stores were compared.
size_t choose_launch(CallSearch& searching, const Calls& calls) {
  size_t best = calls.launches.size() - 1;
  size_t most = 0;
  for (size_t n = 0; calls.launches.size() > 1 && n < calls.launches.size() && !searching.unevaluated; ++n) {
    const CallSearch::Probe probe = searching.probe(calls.launches[n]);
    if (probe.is_clean && probe.settled_writers >= most)
      return n;
    if (probe.settled_writers > most) {
      most = probe.settled_writers;
      best = n;
    }
  }
  return best;
}

std::string summary(const CallSearch& searching) {
  std::vector<ir::Launch> launches;
  std::string text =
      searching.kept.size() == 1 ? "1 call agrees" : fmt::format("{} calls agree", searching.kept.size());
  for (const Expectation& expected : searching.kept)
    if (const ir::Launch& launch = expected.call.call.launch; std::ranges::count(launches, launch) == 0) {
      text += (launches.empty() ? ", with launch=" : " and ") + oracles::launch_text(launch);
      launches.push_back(launch);
    }
  const auto has_open_bytes = [](const Expectation& expected) {
    return std::ranges::any_of(expected.result.defined,
                               [](const std::vector<bool>& bytes) { return std::ranges::count(bytes, false) != 0; });
  };
  if (std::ranges::any_of(searching.kept, has_open_bytes))
    text += "; the IR leaves some stored values open, and those were not compared";
  if (searching.left_out != 0)
    text += fmt::format("; left out: {} that are undefined, endless or race", searching.left_out);
  return text;
}

Outcome verdict(const CallSearch& searching, const llvm_ir::Outline& outline) {
  if (searching.unevaluated)
    return *searching.unevaluated;
  if (outline.has_effect && !searching.has_effects) {
    const std::string others = searching.doubt ? "of the calls left out, the first: " + searching.doubt->message : "";
    return searching.has_writes
               ? oracles::undecided(
                     "the kernel stores nothing that is compared: only values that the IR leaves open, or "
                     "not into a buffer; store a result through a pointer argument",
                     others)
               : oracles::undecided("no usable call stores into a buffer; set args= and launch= to reach a store",
                                    others);
  }
  Outcome passed{.message =
                     summary(searching) + (outline.has_effect ? "" : "; it stores nothing, and only had to end")};
  passed.facts.coverage = {outline.count(searching.blocks), static_cast<uint32_t>(outline.blocks.size())};
  return passed;
}

} // namespace

std::optional<uint32_t> Owners::lane(uint32_t buffer, uint32_t offset) const {
  const auto key = [](uint64_t high, uint32_t low) { return (high << 32) | low; };
  for (const llvm_ir::Access& access : std::exchange(accesses_, {}))
    for (uint32_t n = 0; n < access.size; ++n) {
      uint32_t& owner = lanes_.try_emplace(key(access.buffer, access.offset + n), access.lane).first->second;
      if (access.writes)
        owner = access.lane;
    }
  const auto found = lanes_.find(key(buffer, offset));
  return found == lanes_.end() ? std::nullopt : std::optional(found->second);
}

Outcome of_call(Outcome outcome, const Call& call) {
  outcome.detail += fmt::format("{}with {}", outcome.detail.empty() ? "" : "\n", call.settings);
  return outcome;
}

oracles::OrOutcome<Expectations> find_expectations(const oracles::Artifact& module, const Calls& calls) {
  RAVEL_LET(original, llvm_ir::outline_kernel(module, calls.signature.name));
  CallSearch searching(*original.module, original.outline, calls);
  const size_t first = choose_launch(searching, calls);
  searching.search(calls.launches[first]);

  // Other launches are searched too, since a race may hide the rest of the code, or only the later lanes of a large
  // group may reach it.
  const auto by_size = [](const ir::Launch& launch) { return launch.lanes_per_group(); };
  const ir::Launch& largest = *std::ranges::max_element(calls.launches, {}, by_size);
  if (!searching.is_complete() && searching.left_out != 0 && first + 1 != calls.launches.size())
    searching.search(calls.launches.back());
  if (!searching.kept.empty() && !searching.is_complete() && original.outline.reads_lane_id[0] &&
      by_size(largest) > by_size(calls.launches[first]))
    searching.search(largest);

  if (searching.kept.empty())
    return std::unexpected(searching.unevaluated ? *searching.unevaluated : *searching.doubt);
  Outcome if_all_agree = verdict(searching, original.outline);
  return Expectations{std::move(searching.kept), std::move(if_all_agree)};
}

} // namespace ravel::amdgpu
