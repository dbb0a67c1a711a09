#include "oracles/amdgpu/machine.h"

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

oracles::OrOutcome<Completion> Machine::run(std::string_view object, std::string_view kernel, const Chip& chip,
                                            const Dispatch& dispatch) {
  const auto loaded = load_kernel(object, kernel, chip);
  if (!loaded)
    return std::unexpected(oracles::undecided(loaded.error().message));
  const Target target = loaded->target();
  auto decoder = decoders_.find(target);
  if (decoder == decoders_.end())
    decoder = decoders_.try_emplace(target, target, make_disassembler(target)).first;
  Completion completion = amdgpu::run(*loaded, decoder->second, dispatch);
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
