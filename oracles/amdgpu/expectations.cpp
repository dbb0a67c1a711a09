#include "oracles/amdgpu/expectations.h"

namespace ravel::amdgpu {
namespace {

using oracles::Outcome;

void keep_first(std::optional<Outcome>& first, Outcome outcome, const Call& call) {
  if (!first)
    first = of_call(std::move(outcome), call);
}

} // namespace

Outcome of_call(Outcome outcome, const Call& call) {
  outcome.detail += fmt::format("{}with {}", outcome.detail.empty() ? "" : "\n", call.settings);
  return outcome;
}

oracles::OrOutcome<Expectations> find_expectations(const oracles::Artifact& module, const Calls& calls) {
  std::optional<Outcome> unevaluated;
  std::vector<Expectation> settled;
  std::optional<Outcome> doubt;
  for (const Call& call : calls.calls) {
    Owners accesses;
    llvm_ir::KernelCall observed = call.call;
    observed.original = true;
    observed.on_access = [&](const llvm_ir::Access& access) { accesses.observe(access); };
    auto result = llvm_ir::run_kernel(module, observed);
    if (result && !result->raced) {
      settled.push_back({call, *std::move(result), std::move(accesses)});
    } else if (result) {
      keep_first(doubt, oracles::undecided("lanes race: one writes memory that another uses; launch=1 runs one alone"),
                 call);
    } else if (result.error().failed()) {
      keep_first(doubt,
                 oracles::undecided("the kernel's own IR is undefined or endless for these arguments; set args=",
                                    result.error().message),
                 call);
    } else if (result.error().message.starts_with("a value that the IR leaves open")) {
      keep_first(doubt, result.error(), call);
    } else {
      keep_first(unevaluated, result.error(), call);
    }
  }
  if (settled.empty())
    return std::unexpected(unevaluated ? *unevaluated : *doubt);
  Outcome passed;
  if (settled.size() < calls.calls.size())
    passed.message = fmt::format("{} calls agree; left out: {} that are undefined, endless or race", settled.size(),
                                 calls.calls.size() - settled.size());
  return Expectations{std::move(settled), unevaluated.value_or(passed)};
}

} // namespace ravel::amdgpu
