#pragma once

namespace ravel::harness {

/// From now on, the first SIGINT or SIGTERM only asks the program to wind up. A second one ends it.
void catch_interrupts();
bool interrupted();

} // namespace ravel::harness
