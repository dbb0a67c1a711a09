#pragma once

#include "oracles/plan.h"

#include <array>

namespace ravel::oracles {

/// What a process is doing. A worker keeps it in memory shared with its parent, which reads it after a crash or hang.
struct ActivityRecord {
  Owner owner = Owner::Ravel;
  /// The name of the stage or pass, terminated by a zero.
  std::array<char, 127> name{};
};
void publish_activity_to(ActivityRecord* shared);

/// Marks a scope as the work of Ravel or of the target, for blame and for the split of CPU time. Scopes nest. `check`
/// opens one for each stage; an oracle opens its own only where the owner changes within a stage.
class Activity {
public:
  Activity(Owner owner, std::string_view name);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

private:
  ActivityRecord outer_;
};

/// Renames the current scope, as when a stage of many passes starts its next one. Cheap enough for every pass.
void rename_activity(std::string_view name);

/// What is left of the current check's CPU time, in whole seconds, for a tool that works in the worker's place. It is
/// absent if there is no limit.
std::optional<uint32_t> cpu_seconds_left();

/// The CPU time that this process has spent in the target's finished scopes.
double target_cpu_seconds();

} // namespace ravel::oracles
