#include "oracles/activity.h"

#include <sys/time.h>

namespace ravel::oracles {
namespace {

ActivityRecord own_record;
ActivityRecord* record = &own_record;
double target_seconds = 0;
double target_began = 0;

void change_owner(Owner owner) {
  if (owner == record->owner)
    return;
  if (owner == Owner::Target)
    target_began = cpu_seconds();
  else
    target_seconds += cpu_seconds() - target_began;
  record->owner = owner;
}

} // namespace

void publish_activity_to(ActivityRecord* shared) {
  *shared = *record;
  record = shared;
}

Activity::Activity(Owner owner, std::string_view name) : outer_(*record) {
  change_owner(owner);
  rename_activity(name);
}

Activity::~Activity() {
  change_owner(outer_.owner);
  record->name = outer_.name;
}

void rename_activity(std::string_view name) {
  record->name[name.copy(record->name.data(), record->name.size() - 1)] = 0;
}

std::optional<uint32_t> cpu_seconds_left() {
  itimerval timer{};
  getitimer(ITIMER_PROF, &timer);
  if (timer.it_value.tv_sec == 0 && timer.it_value.tv_usec == 0)
    return std::nullopt;
  return timer.it_value.tv_sec + 1;
}

double target_cpu_seconds() { return target_seconds; }

} // namespace ravel::oracles
