#include "oracles/emulator/unfinished_stores.h"

#include "oracles/emulator/wave.h"

#include <fmt/core.h>

namespace ravel::amdgpu {

void UnfinishedStores::start_group(uint32_t waves) {
  recent_.assign(waves, {});
  carried_.clear();
}

void UnfinishedStores::access(Wave& wave, uint64_t address, uint32_t bytes, bool is_store, uint32_t lane) {
  if (!carried_.empty()) [[unlikely]]
    check(wave, address, bytes, lane);
  const Kernel& kernel = wave.device.kernel;
  const bool is_local = address >> 32 == shared_aperture >> 32;
  if (!is_store || (!is_local && !kernel.allocation.spans_compute_units))
    return;
  std::vector<Store>& stores = recent_[wave.number];
  if (stores.size() == stores.capacity()) {
    forget_finished(wave);
    stores.reserve(2 * (stores.size() + max_wave_lanes));
  }
  const Queue queue = is_local ? Queue::Local : global_queue(*wave.current, *kernel.chip);
  stores.push_back({address, bytes, queue, wave.counters.next_place(queue), wave.number, wave.first_lane + lane,
                    wave.pc, wave.current});
}

void UnfinishedStores::sources_read(const Wave& wave) {
  if (wave.device.has_several_waves && !wave.device.kernel.allocation.spans_compute_units)
    recent_[wave.number].clear();
}

void UnfinishedStores::carry_over_barrier(const Wave& wave) {
  const uint32_t count = wave.device.barrier.signals(wave.number);
  // A wave that has signalled the barrier before this one may not yet have reached its wait, so that barrier's stores
  // are kept.
  std::erase_if(carried_, [&](const auto& entry) { return entry.first + 2 < count; });
  forget_finished(wave);
  for (const Store& store : recent_[wave.number])
    for (uint32_t n = 0; n < store.bytes; ++n)
      carried_[count][store.address + n] = store;
}

void UnfinishedStores::check(Wave& wave, uint64_t address, uint32_t bytes, uint32_t lane) const {
  const auto found = carried_.find(wave.device.barrier.waits(wave.number));
  if (found == carried_.end())
    return;
  const std::map<uint64_t, Store>& stores = found->second;
  for (auto at = stores.lower_bound(address); at != stores.end() && at->first - address < bytes; ++at)
    if (const Store& store = at->second; store.wave != wave.number)
      return wave.fault("shared memory is used across a barrier without a sufficient wait", lane,
                        fmt::format("another wave's store to {} may be in flight: {}",
                                    store.queue == Queue::Local ? "LDS" : "global memory",
                                    describe(wave.device.kernel, store.instruction, store.pc, store.lane)));
}

void UnfinishedStores::forget_finished(const Wave& wave) {
  std::erase_if(recent_[wave.number],
                [&](const Store& store) { return wave.counters.has_finished(store.queue, store.place); });
}

} // namespace ravel::amdgpu
