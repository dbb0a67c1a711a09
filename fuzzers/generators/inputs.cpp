#include "fuzzers/generators/inputs.h"

#include "fuzzers/generators/coverage.h"

#include <algorithm>
#include <bit>

namespace ravel::fuzzers {
namespace {

/// Draws a word of which any part, at any width, is likely to be 0, -1, or the least or the greatest number.
uint32_t edgy_word(Choices& choices, bool extreme) {
  constexpr std::array<uint32_t, 4> extremes{0, 0xffffffff, 0x80000000, 0x7fffffff};
  const uint32_t kind = choices.below(8);
  if (kind < 2 || extreme)
    return choices.pick(extremes);
  if (kind < 4) {
    const uint32_t power = 1U << choices.below(32);
    const uint32_t near = power + choices.below(3) - 1;
    return choices.one_in(2) ? near : -near;
  }
  uint32_t word = choices.bits32();
  for (uint32_t shift = 0; kind < 6 && shift < 32; shift += 8)
    if (!choices.one_in(4))
      word = (word & ~(0xffU << shift)) | (choices.pick(extremes) >> 24 << shift);
  return word;
}

uint32_t draw_word(Word word, Choices& choices, bool extreme = false) {
  if (word.edgy)
    return edgy_word(choices, extreme);
  constexpr std::array<uint32_t, 6> corners{0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0xffff};
  return word.base + ((choices.one_in(24) ? choices.pick(corners) : choices.bits32()) & word.mask);
}

/// Searches for inputs. Lanes do not interact at this point, so each lane's row is drawn and judged alone.
class InputSearch {
public:
  InputSearch(ir::Case& subject, const InputPlan& plan, uint64_t seed)
      : subject_(subject), plan_(plan), choices_(seed), coverage_(subject.program),
        step_budget_(step_budget(subject.program)) {
    subject.inputs.lane_words = static_cast<uint32_t>(plan.per_lane.size());
    subject.inputs.per_lane.assign(plan.per_lane.size() * subject.launch.lanes(), 0);
    const size_t uniform = std::max<size_t>(plan.uniform.size(), plan.least_uniform);
    subject.inputs.uniform.assign(uniform == 0 ? 0 : std::bit_ceil(uniform), 0);
  }

  bool search(bool must_yield) {
    choose_uniform_words();
    if (!fill_rows())
      return false;
    seek_more_edges();
    return !must_yield || yielded_;
  }

private:
  std::span<uint32_t> row(uint32_t lane) {
    return std::span(subject_.inputs.per_lane).subspan(lane * plan_.per_lane.size(), plan_.per_lane.size());
  }
  void draw_row(uint32_t lane) {
    // An op's corner mostly needs all its operands at a limit, so in every other lane they are there together.
    for (size_t i = 0; i < plan_.per_lane.size(); ++i)
      row(lane)[i] = draw_word(plan_.per_lane[i], choices_, lane % 2 != 0);
  }

  /// Runs a lane, and returns the number of new edges that it takes, or nothing if it does not finish.
  std::optional<size_t> run(uint32_t lane) {
    const size_t before = coverage_.count();
    // Watching slows a run by half, so it stops when there is nothing left to see.
    const auto finished = ir::run_lane(subject_, lane, {step_budget_, coverage_.complete() ? nullptr : &coverage_});
    if (!finished) {
      coverage_.rewind(before);
      return std::nullopt;
    }
    const size_t added = coverage_.count() - before;
    // A row that adds edges is always kept, and the first lane to yield adds one.
    yielded_ |= added != 0 && std::ranges::count(finished->trace, ir::Tag::Yield, &ir::TraceEntry::tag) != 0;
    return added;
  }

  /// Chooses the uniform words. They affect every lane, so the best of a few draws is kept, as judged by two lanes.
  void choose_uniform_words() {
    std::vector<uint32_t>& words = subject_.inputs.uniform;
    std::vector<uint32_t> best = words;
    size_t most_edges = 0;
    for (uint32_t draw = 0; draw < 3 && !words.empty(); ++draw) {
      for (size_t i = 0; i < words.size(); ++i)
        words[i] = draw_word(i < plan_.uniform.size() ? plan_.uniform[i] : Word{}, choices_);
      if (!plan_.uniform_branches)
        return;
      for (uint32_t lane : {0U, subject_.launch.lanes() - 1}) {
        draw_row(lane);
        run(lane);
      }
      if (coverage_.count() >= most_edges) {
        most_edges = coverage_.count();
        best = words;
      }
      coverage_.rewind(0);
    }
    words = std::move(best);
    yielded_ = false;
  }

  bool fill_rows() {
    uint32_t failures = 0;
    for (uint32_t lane = 0; lane < subject_.launch.lanes();) {
      draw_row(lane);
      if (const auto added = run(lane))
        (*added != 0 ? pioneers_ : followers_).push_back(lane++);
      else if (++failures > 6 + lane)
        return false;
    }
    return true;
  }

  /// Gives a lane that added no edge a variant of the row of one that did, and keeps it if it now adds one.
  void seek_more_edges() {
    if (plan_.per_lane.empty())
      return;
    std::vector<uint32_t> old_row;
    for (uint32_t misses = 0; misses < 6 && !coverage_.complete() && !followers_.empty() && !pioneers_.empty();) {
      const uint32_t lane = followers_.back();
      old_row.assign(row(lane).begin(), row(lane).end());
      const auto model = row(choices_.pick(pioneers_));
      for (size_t i = 0; i < model.size(); ++i)
        row(lane)[i] = choices_.one_in(3) ? draw_word(plan_.per_lane[i], choices_) : model[i];
      if (run(lane).value_or(0) == 0) {
        std::ranges::copy(old_row, row(lane).begin());
        ++misses;
        continue;
      }
      pioneers_.push_back(lane);
      followers_.pop_back();
    }
  }

  ir::Case& subject_;
  const InputPlan& plan_;
  Choices choices_;
  Coverage coverage_;
  uint64_t step_budget_;
  std::vector<uint32_t> pioneers_;
  std::vector<uint32_t> followers_;
  bool yielded_ = false;
};

/// Moves some factors of the first dimension into the other two.
void fold_dimensions(ir::Dimensions& size, const ir::Dimensions& most, Choices& choices) {
  for (size_t dimension : {1, 2}) {
    const uint32_t factor = choices.between(1, 4);
    if (size[0] % factor == 0 && factor <= most[dimension]) {
      size[0] /= factor;
      size[dimension] = factor;
    }
  }
}

} // namespace

uint32_t InputPlan::reserve(bool is_uniform, Word word, Choices& choices) {
  std::vector<Word>& words = is_uniform ? uniform : per_lane;
  const auto alike = static_cast<uint32_t>(std::ranges::count(words, word));
  if (alike < (word.mask == 0 ? 1 : most_alike)) {
    words.push_back(word);
    return static_cast<uint32_t>(words.size() - 1);
  }
  uint32_t position = 0;
  for (uint32_t skip = choices.below(alike); words[position] != word || skip-- > 0;)
    ++position;
  return position;
}

ir::Launch draw_launch(Choices& choices, const GeneratorOptions& options) {
  const ir::Limits& limits = options.limits;
  // The sizes lie around those of subgroups and waves. They are mostly small, since a check's cost grows with its
  // lanes.
  constexpr auto any_sizes = std::to_array<uint32_t>(
      {3, 6, 8, 12, 13, 16, 16, 18, 20, 24, 24, 27, 31, 32, 32, 32, 32, 32, 33, 36, 40, 48, 64, 64, 65, 72});
  constexpr auto whole_waves = std::to_array<uint32_t>({32, 32, 32, 64, 64, 96});
  const bool whole = options.avoid.contains(ir::Shape::PartialWave);
  uint32_t size = whole ? choices.pick(whole_waves) : choices.pick(any_sizes);
  if (!whole && choices.one_in(50))
    size = choices.pick(std::array{1U, 2U, 100U, 128U, 192U, 256U});
  size = std::min({options.lanes.value_or(size), limits.lanes, limits.group_lanes, limits.group_size[0]});
  if (whole && size > ir::wave_lanes)
    size -= size % ir::wave_lanes;

  ir::Launch launch;
  launch.group_size[0] = std::max(size, 1U);
  if (choices.percent(35))
    fold_dimensions(launch.group_size, limits.group_size, choices);
  // Lanes of one group cannot part ways round a uniform yield, so only more groups bring more paths.
  if (!options.lanes && choices.percent(limits.uniform_yields || size < 16 ? 70 : 20)) {
    const uint32_t most = std::min(std::clamp(64 / launch.lanes(), 2U, 8U), limits.lanes / launch.lanes());
    launch.group_count[0] = choices.between(std::min(2U, most), most);
    fold_dimensions(launch.group_count, {most, most, most}, choices);
  }
  return launch;
}

uint64_t step_budget(const ir::Program& program) {
  return std::min<uint64_t>(ir::max_steps, 2000 + 6 * (ir::instruction_count(program) + ir::block_count(program)));
}

bool choose_inputs(ir::Case& subject, const InputPlan& plan, bool must_yield, Choices& choices) {
  // The search draws thousands of words, which would drown the choices that shape a program in a fuzzer's bytes.
  return InputSearch(subject, plan, choices.bits32()).search(must_yield);
}

} // namespace ravel::fuzzers
