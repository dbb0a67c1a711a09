#pragma once

// AFL++ loads its custom mutator into afl-fuzz, where instrumented code cannot run. So that library starts the target
// with this flag, and asks it for each mutant over its standard input and output. The mutator then always has the
// target's own version and limits.

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace ravel::fuzzers {

constexpr const char* mutate_flag = "--ravel-mutate";

enum class Mutation : uint64_t { Mutate, Crossover, Trim };

/// Two strings follow it: the input, and the donor of a crossover. The reply is one string.
struct MutationRequest {
  Mutation mutation;
  uint64_t seed;
  uint64_t max_size;
};

inline void send_string(std::FILE* out, std::string_view bytes) {
  const uint64_t size = bytes.size();
  std::fwrite(&size, sizeof size, 1, out);
  if (size != 0)
    std::fwrite(bytes.data(), 1, size, out);
}

inline bool receive_string(std::FILE* in, std::string& bytes) {
  uint64_t size = 0;
  if (std::fread(&size, sizeof size, 1, in) != 1)
    return false;
  bytes.resize(size);
  return std::fread(bytes.data(), 1, size, in) == size;
}

} // namespace ravel::fuzzers
