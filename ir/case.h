#pragma once

#include "ir/program.h"
#include "ir/trace.h"

#include <array>
#include <map>
#include <string>
#include <vector>

namespace ravel::ir {

using Dimensions = std::array<uint32_t, 3>;

/// The groups and lanes that run a case. Lanes are numbered group by group, and x runs fastest, both among groups and
/// within one.
struct Launch {
  Dimensions group_size{1, 1, 1};
  Dimensions group_count{1, 1, 1};
  /// A group's lanes form waves of this many, in order, and the last may have fewer. It is 0 if the case has no wave
  /// op.
  uint32_t wave_size = 0;

  uint32_t lanes_per_group() const { return group_size[0] * group_size[1] * group_size[2]; }
  uint32_t groups() const { return group_count[0] * group_count[1] * group_count[2]; }
  uint32_t lanes() const { return lanes_per_group() * groups(); }
  /// The lane's place within its group.
  Dimensions lane_id(uint32_t lane) const;
  Dimensions group_id(uint32_t lane) const;

  bool operator==(const Launch&) const = default;
};

struct Inputs {
  /// What `input` and `input_at` read, the same for all lanes. The size is a power of two, or 0 if unused.
  std::vector<uint32_t> uniform;
  /// What `lane_input` reads: a row of `lane_words` words for each lane.
  std::vector<uint32_t> per_lane;
  uint32_t lane_words = 0;

  std::span<const uint32_t> row(uint32_t lane) const {
    return std::span(per_lane).subspan(size_t{lane} * lane_words, lane_words);
  }
  bool operator==(const Inputs&) const = default;
};

using Settings = std::map<std::string, std::string, std::less<>>;

/// An oracle's name and some of its settings, as in `amdgpu:cpu=gfx1100,opt=2`.
struct OracleChoice {
  std::string name;
  Settings settings;

  bool operator==(const OracleChoice&) const = default;
};

struct Case {
  Program program;
  Launch launch;
  Inputs inputs;
  /// The oracle and settings that make the case fail.
  std::optional<OracleChoice> oracle;
  /// The traces that the file expects, by lane. It need not give every lane's.
  std::map<uint32_t, Trace> expected;

  bool operator==(const Case&) const = default;
};

} // namespace ravel::ir
