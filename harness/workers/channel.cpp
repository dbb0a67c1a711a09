#include "harness/workers/channel.h"

#include "oracles/triage/outcome_json.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>

namespace ravel {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Error, message)
namespace ir {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OracleChoice, name, settings)
}
namespace oracles {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tools, paths, optional_targets, fuzzer, target_files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputFile, format, bytes, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Release, project, number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standalone, file, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Exhibit, title, prose, listing, language, folded)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CommandRun, failed, output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attachment, file_name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reproducer, file_name, text, command, validity, exhibits, run, attachments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contrast, change, text, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Circumstances, failure, contrasts, thorough, from_case)
} // namespace oracles
} // namespace ravel

namespace ravel::harness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Selection, choice, tools)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, task, selection, input, stage, first, count, screen, admit, fresh, time_factor,
                                   blame, cures, cures_optional, vetted, circumstances)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, refusal, broken, outcome, settings, input, text, reproducer, leaner,
                                   batch_size, target_seconds, harness_seconds, blame_seconds, release, applied,
                                   intermediates)

namespace {

// A message is its length, then MessagePack, whose strings may hold any bytes.

void send_message(const Descriptor& socket, const nlohmann::json& message) {
  std::string bytes(sizeof(size_t), '\0');
  nlohmann::json::to_msgpack(message, bytes);
  const size_t length = bytes.size() - sizeof(size_t);
  std::memcpy(bytes.data(), &length, sizeof length);
  for (size_t sent = 0; sent < bytes.size();) {
    const ssize_t count = ::send(socket.get(), &bytes[sent], bytes.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR)
      return;
    sent += count < 0 ? 0 : static_cast<size_t>(count);
  }
}

bool receive_bytes(const Descriptor& socket, void* place, size_t length) {
  for (size_t received = 0; received < length;) {
    const ssize_t count = recv(socket.get(), static_cast<char*>(place) + received, length - received, 0);
    if (count == 0 || (count < 0 && errno != EINTR))
      return false;
    received += count < 0 ? 0 : static_cast<size_t>(count);
  }
  return true;
}

template <class Message>
std::optional<Message> receive_message(const Descriptor& socket) {
  size_t length = 0;
  if (!receive_bytes(socket, &length, sizeof length))
    return std::nullopt;
  std::string bytes(length, '\0');
  if (!receive_bytes(socket, bytes.data(), length))
    return std::nullopt;
  return nlohmann::json::from_msgpack(bytes).get<Message>();
}

} // namespace

void send(const Descriptor& socket, const Job& job) { send_message(socket, job); }
void send(const Descriptor& socket, const Reply& reply) { send_message(socket, reply); }
std::optional<Job> receive_job(const Descriptor& socket) { return receive_message<Job>(socket); }
std::optional<Reply> receive_reply(const Descriptor& socket) { return receive_message<Reply>(socket); }

} // namespace ravel::harness
