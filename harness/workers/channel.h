#pragma once

#include "harness/workers/job.h"
#include "support/descriptor.h"

namespace ravel::harness {

// Messages over a worker's socket. Both ends are one program, so the encoding has no version.
// Sending to a process that has died does nothing, and receiving from one gives nothing.

void send(const Descriptor& socket, const Job& job);
void send(const Descriptor& socket, const Reply& reply);
std::optional<Job> receive_job(const Descriptor& socket);
std::optional<Reply> receive_reply(const Descriptor& socket);

} // namespace ravel::harness
