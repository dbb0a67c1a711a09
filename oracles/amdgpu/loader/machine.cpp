#include "oracles/amdgpu/loader/machine.h"

#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/loader/loader.h"
#include "support/text.h"

#include <fmt/core.h>

namespace ravel::amdgpu {
namespace {

oracles::Outcome to_outcome(Stop stop) {
  if (stop.reason == Stop::Reason::Unsupported)
    return oracles::undecided(std::move(stop.message), std::move(stop.detail));
  oracles::Outcome outcome =
      oracles::fail(stop.reason == Stop::Reason::Hang ? oracles::Kind::Hang : oracles::Kind::Fault,
                    std::move(stop.message), std::move(stop.detail));
  outcome.lane = stop.lane;
  return outcome;
}

struct OtherOrder {
  WaveOrder order;
  std::string_view words;
};
constexpr OtherOrder other_orders[] = {{WaveOrder::Backward, "from the last to the first"},
                                       {WaveOrder::Interleaved, "one instruction at a time"}};

} // namespace

SgprReadHazards sgpr_read_hazards(const oracles::Release& release) {
  const uint64_t first_with_waits = release.project == "RADV" ? 26 : 21;
  const auto major = parse_unsigned(release.number.substr(0, release.number.find('.')));
  return major && *major < first_with_waits ? SgprReadHazards::Ignored : SgprReadHazards::Checked;
}

Decoder& Machine::decoder(Target target) {
  if (const auto found = decoders_.find(target); found != decoders_.end())
    return found->second;
  return decoders_.try_emplace(target, target, make_disassembler(target), sgpr_reads_).first->second;
}

oracles::OrOutcome<Completion> Machine::run(std::string_view object, std::string_view kernel, const Chip& chip,
                                            const Dispatch& dispatch) {
  const auto loaded = load_kernel(object, kernel, chip);
  if (!loaded)
    return std::unexpected(oracles::undecided(loaded.error().message));
  return run(*loaded, dispatch);
}

oracles::OrOutcome<Completion> Machine::run(const Kernel& kernel, const Dispatch& dispatch) {
  Completion completion = amdgpu::run(kernel, decoder(kernel.target()), dispatch);
  if (completion.stop)
    return std::unexpected(to_outcome(*std::move(completion.stop)));
  return completion;
}

oracles::Outcome Machine::check(std::string_view object, std::string_view kernel, const Chip& chip, Dispatch& dispatch,
                                const Judge& judge) {
  const auto loaded = load_kernel(object, kernel, chip);
  return loaded ? check(*loaded, dispatch, judge) : oracles::undecided(loaded.error().message);
}

oracles::Outcome Machine::check(const Kernel& kernel, Dispatch& dispatch, const Judge& judge) {
  dispatch.order = WaveOrder::Forward;
  const auto first = run(kernel, dispatch);
  oracles::Outcome outcome = first ? judge(*first) : first.error();
  if (!outcome.passed() || !dispatch.promises.one_answer || !first->order_may_matter)
    return outcome;
  for (const auto& [order, words] : other_orders) {
    dispatch.order = order;
    auto log = std::exchange(dispatch.log, nullptr);
    const auto other = run(kernel, dispatch);
    dispatch.log = std::move(log);
    oracles::Outcome again = other ? judge(*other) : other.error();
    if (again.passed())
      continue;
    const std::string remark = fmt::format("the waves ran {}; the result is right if they run in turn", words);
    again.detail += (again.detail.empty() ? "" : "\n") + remark;
    if (dispatch.log) {
      dispatch.log(fmt::format("again, with the waves run {}:", words));
      amdgpu::run(kernel, decoder(kernel.target()), dispatch);
    }
    return again;
  }
  return outcome;
}

std::string who_stored(Machine& machine, std::string_view object, std::string_view kernel, const Chip& chip,
                       Dispatch dispatch, uint64_t address) {
  dispatch.log = nullptr;
  dispatch.watched = address;
  const std::string store = machine.run(object, kernel, chip, dispatch).value_or(Completion{}).watched_store;
  return store.empty() ? "no instruction stored it" : "stored by " + store;
}

} // namespace ravel::amdgpu
