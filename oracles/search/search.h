// Searches for inputs that make a program do much, knowing nothing of its language. The caller asks for an input, runs
// the original program on it, and reports what it saw, for as long as it likes.
//
// The first inputs follow a fixed list of styles. Later ones are changes to an input that did something new: a scalar
// that was read gets the value that a comparison wanted or one of the program's constants, or a value gets another
// style. The same reports give the same inputs on every machine.
#pragma once

#include "oracles/search/observation.h"
#include "oracles/search/value.h"
#include "support/choices.h"

#include <set>

namespace ravel::search {

/// What the search must make a value for.
struct Slot {
  /// A value that gives the slot's layout and size.
  Value shape;
  bool is_buffer = false;
  /// Whether the layout is only a guess, which the program's reads will correct.
  bool learns_layout = false;
  /// The size that a buffer may grow to, if the program goes past its end.
  uint32_t max_size = 0;
  /// Whether the caller has its own value here, and ignores the search's.
  bool is_given = false;
};

class Search {
public:
  explicit Search(std::vector<Slot> slots, std::vector<Constant> constants = {});

  /// The input to run next.
  const Input& next();
  /// Reports what the program did on the input that `next` gave last.
  void report(Observation observation);

  /// Whether all of the first inputs, which have fixed styles, have been tried.
  bool has_opened() const;
  /// Whether the next input is the last one again, with a buffer's size or layout put right.
  bool repeats() const { return repeats_; }
  /// The slots, with what has been learnt of their layouts and sizes.
  const std::vector<Slot>& slots() const { return slots_; }
  /// The number of runs since one reached a new goal or a new outcome of a comparison.
  uint32_t idle_runs() const { return idle_runs_; }
  /// Up to `limit` usable runs, by their position among all that were reported. The first ones reach all the goals
  /// that they can. The rest add effects on other styles of numbers.
  std::vector<size_t> choose(size_t limit) const;

private:
  struct Run {
    Input input;
    Observation seen;
  };

  Input opening(size_t number);
  Input mutation();
  /// Every scalar that the run read, apart from the given ones.
  std::vector<Read> free_reads(const Input& input, const Observation& seen) const;
  bool plant_constant(Input& input, const Observation& seen);
  bool solve(Input& input, const Observation& seen);
  void restyle(Value& value, Style style);
  /// Each of these two returns whether it has changed the last input, which should then be tried again.
  bool learn_layouts(const Observation& seen);
  bool grow(const Observation& seen);
  std::set<uint64_t> styles_shown(const Run& run) const;

  std::vector<Slot> slots_;
  std::vector<Constant> constants_;
  /// The positions of the slots that are not given.
  std::vector<uint32_t> free_;
  /// For each slot, how it has been read at each offset.
  std::vector<std::map<uint32_t, Scalar>> readings_;
  Choices choices_{0};
  Input current_;
  bool repeats_ = false;
  size_t openings_ = 0;
  std::vector<Run> runs_;
  /// The positions in `runs_` of the inputs that later ones are changes to.
  std::vector<size_t> parents_;
  std::set<uint64_t> reached_;
  uint32_t idle_runs_ = 0;
};

} // namespace ravel::search
