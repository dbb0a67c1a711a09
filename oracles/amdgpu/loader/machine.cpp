#include "oracles/amdgpu/loader/machine.h"

#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/loader/loader.h"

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

} // namespace

Decoder& Machine::decoder(Target target) {
  const auto found = decoders_.find(target);
  return (found != decoders_.end() ? found : decoders_.try_emplace(target, target, make_disassembler(target)).first)
      ->second;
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

std::string who_stored(Machine& machine, std::string_view object, std::string_view kernel, const Chip& chip,
                       Dispatch dispatch, uint64_t address) {
  dispatch.log = nullptr;
  dispatch.watched = address;
  const std::string store = machine.run(object, kernel, chip, dispatch).value_or(Completion{}).watched_store;
  return store.empty() ? "no instruction stored it" : "stored by " + store;
}

} // namespace ravel::amdgpu
