#pragma once

#include <cstdint>
#include <string_view>

namespace ravel {

// Seeds and finding ids rest on these hashes, so they must not vary by platform or standard library, as std::hash does.

/// Scrambles a word: SplitMix64's output function.
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;

constexpr uint64_t hash_combine(uint64_t seed, uint64_t value) {
  return scramble(scramble(seed + golden_ratio) ^ value);
}

/// 64-bit FNV-1a.
constexpr uint64_t hash_text(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (char c : text)
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

} // namespace ravel
