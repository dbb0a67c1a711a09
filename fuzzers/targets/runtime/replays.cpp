#include "fuzzers/targets/runtime/replays.h"

#include "ir/oracle_choice.h"
#include "support/hash.h"
#include "support/text.h"

#include <fstream>

namespace ravel::fuzzers {
namespace {

// The trailer is JSON, then its length in this many digits, then the mark.
constexpr size_t length_digits = 12;
constexpr std::string_view mark = " ravel replays 1\n";

/// The last `count` bytes of a file, or an empty string if the file is shorter.
std::string last_bytes(const Path& path, size_t count) {
  std::ifstream file(path, std::ios::binary);
  const auto length = static_cast<std::streamsize>(count);
  if (!file.seekg(-length, std::ios::end))
    return {};
  std::string bytes(count, '\0');
  file.read(bytes.data(), length);
  return bytes;
}

} // namespace

Replays Replays::at_end_of(const Path& file) {
  Replays replays;
  const std::string ending = last_bytes(file, length_digits + mark.size());
  if (!ending.ends_with(mark))
    return replays;
  const size_t length = std::stoul(ending);
  replays.answers_ = Json::parse(last_bytes(file, length + ending.size()).substr(0, length));
  return replays;
}

std::string Replays::as_trailer() const {
  const std::string text = json_text(answers_);
  return fmt::format("{}{:0{}}{}", text, text.size(), length_digits, mark);
}

ChildCheck Replays::check(LinkedOracles& linked, const triage::Attempt& attempt, oracles::Blame blame) {
  const std::string key = fmt::format("{:016x} {} {} {}", hash_text(attempt.input.bytes), to_string(attempt.choice),
                                      join(attempt.cures, ","), std::to_underlying(blame));
  if (const auto found = answers_.find(key); found != answers_.end())
    return found->get<ChildCheck>();
  ChildCheck checked = linked.check_apart(attempt, blame, LinkedOracles::Cures::Required);
  if (!linked.ran_out_of_time())
    answers_[key] = checked;
  return checked;
}

} // namespace ravel::fuzzers
