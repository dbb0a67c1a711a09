#include "oracles/search/search.h"

#include "oracles/search/layout.h"

#include <algorithm>
#include <array>
#include <bit>

namespace ravel::search {
namespace {

struct Opening {
  Style arguments;
  Style buffers;
};
/// The styles of the first inputs. Arguments are often counts, so in most of those they are moderate numbers.
constexpr Opening openings[] = {
    {Style::Small, Style::Small},    {Style::Ordinary, Style::Bits},  {Style::Ordinary, Style::Indices},
    {Style::Bits, Style::Bits},      {Style::Flags, Style::Flags},    {Style::Ordinary, Style::Edges},
    {Style::Mixed, Style::Mixed},    {Style::Ordinary, Style::Small}, {Style::Edges, Style::Edges},
    {Style::Small, Style::Ordinary}, {Style::Zeros, Style::Zeros}};

constexpr uint32_t seeds = 1000;
constexpr size_t max_readings = 256;
constexpr uint64_t max_growth = 16;

enum class Order : uint8_t { Less, Equal, Greater };

uint64_t outcome(const Comparison& comparison, Order order) {
  return hash_combine(scramble(comparison.site), std::to_underlying(order));
}

Order order_of(const Comparison& comparison) {
  const auto [site, scalar, left, right] = comparison;
  if (left == right)
    return Order::Equal;
  const uint64_t sign = (scalar.mask() >> 1) + 1;
  const bool is_less = scalar.is_float ? float_value(left, scalar.bytes) < float_value(right, scalar.bytes)
                                       : (left ^ sign) < (right ^ sign);
  return is_less ? Order::Less : Order::Greater;
}

/// Removes from `candidates` the one with the highest score, and returns it, unless that score is 0.
template <class Score>
std::optional<size_t> take_best(std::vector<size_t>& candidates, Score score) {
  auto best = candidates.end();
  uint64_t highest = 0;
  for (auto candidate = candidates.begin(); candidate != candidates.end(); ++candidate)
    if (const uint64_t points = score(*candidate); points > highest) {
      highest = points;
      best = candidate;
    }
  if (best == candidates.end())
    return std::nullopt;
  const size_t taken = *best;
  candidates.erase(best);
  return taken;
}

template <class Range>
uint64_t count_new(const Range& items, const std::set<uint64_t>& known) {
  return static_cast<uint64_t>(std::ranges::count_if(items, [&](uint64_t item) { return !known.contains(item); }));
}

} // namespace

Search::Search(std::vector<Slot> slots, std::vector<Constant> constants)
    : slots_(std::move(slots)), constants_(std::move(constants)), readings_(slots_.size()) {
  for (uint32_t n = 0; n < slots_.size(); ++n)
    if (!slots_[n].is_given && slots_[n].shape.size != 0)
      free_.push_back(n);
}

bool Search::has_opened() const { return openings_ == std::size(openings) && !repeats_; }

const Input& Search::next() {
  if (!std::exchange(repeats_, false))
    current_ = openings_ < std::size(openings) ? opening(openings_++) : mutation();
  return current_;
}

void Search::restyle(Value& value, Style style) {
  value.style = style;
  value.seed = choices_.below(seeds);
  value.words.clear();
}

Input Search::opening(size_t number) {
  Input input;
  for (const Slot& slot : slots_)
    restyle(input.emplace_back(slot.shape), slot.is_buffer ? openings[number].buffers : openings[number].arguments);
  return input;
}

Input Search::mutation() {
  if (parents_.empty() || free_.empty() || choices_.one_in(8))
    return opening(choices_.below(std::size(openings)));
  // The latest parent is preferred, since it has come furthest.
  const Run& parent = runs_[choices_.one_in(2) ? parents_.back() : choices_.pick(parents_)];
  Input input = parent.input;
  if (choices_.percent(60) && solve(input, parent.seen))
    return input;
  if (!constants_.empty() && choices_.one_in(3) && plant_constant(input, parent.seen))
    return input;
  // Wrong code mostly shows on wide numbers.
  constexpr Style styles[] = {Style::Bits,  Style::Bits,  Style::Edges,   Style::Edges,    Style::Mixed, Style::Mixed,
                              Style::Flags, Style::Small, Style::Indices, Style::Ordinary, Style::Zeros};
  do {
    Value& value = input[choices_.pick(free_)];
    restyle(value, choices_.pick(styles));
  } while (choices_.one_in(2));
  return input;
}

std::vector<Read> Search::free_reads(const Input& input, const Observation& seen) const {
  std::vector<Read> reads;
  for (const uint32_t n : free_)
    for (uint32_t offset = 0, field = 0; !slots_[n].is_buffer && offset < input[n].size; ++field) {
      reads.push_back({n, offset, input[n].layout[field % input[n].layout.size()]});
      offset += reads.back().scalar.bytes;
    }
  std::ranges::copy_if(seen.reads, std::back_inserter(reads),
                       [&](const Read& read) { return !slots_[read.value].is_given; });
  return reads;
}

bool Search::plant_constant(Input& input, const Observation& seen) {
  const std::vector<Read> reads = free_reads(input, seen);
  if (reads.empty())
    return false;
  const Read read = choices_.pick(reads);
  const auto [scalar, bits] = choices_.pick(constants_);
  const int distance = choices_.pick(std::array{0, 0, -1, 1});
  input[read.value].write(read.offset, read.scalar.bytes,
                          converted(moved(scalar, bits, distance), scalar, read.scalar));
  return true;
}

/// Aims at an outcome of a comparison that no run has had. An operand that is a scalar of the input is set outright.
/// Any other operand is assumed to be such a scalar plus a constant.
bool Search::solve(Input& input, const Observation& seen) {
  std::vector<std::pair<Comparison, int>> wanted;
  for (const Comparison& comparison : seen.comparisons)
    for (const Order order : {Order::Less, Order::Equal, Order::Greater})
      if (!reached_.contains(outcome(comparison, order)))
        wanted.emplace_back(comparison, std::to_underlying(order) - 1);
  const std::vector<Read> reads = free_reads(input, seen);
  if (seen.comparisons.empty() || reads.empty())
    return false;
  // An outcome that has been seen is tried too, since it may lead elsewhere from this input.
  if (wanted.empty() || choices_.one_in(4)) {
    const Comparison any = choices_.pick(seen.comparisons);
    wanted = {{any, -1}, {any, 0}, {any, 1}};
  }

  const auto [comparison, distance] = choices_.pick(wanted);
  const auto [site, scalar, left, right] = comparison;
  const auto held = [&](const Read& read) { return input[read.value].read(read.offset, read.scalar.bytes); };
  std::vector<std::pair<Read, uint64_t>> changes;
  for (const Read& read : reads) {
    const uint64_t bits = held(read);
    if (bits == converted(left, scalar, read.scalar))
      changes.emplace_back(read, converted(moved(scalar, right, distance), scalar, read.scalar));
    if (bits == converted(right, scalar, read.scalar))
      changes.emplace_back(read, converted(moved(scalar, left, -distance), scalar, read.scalar));
  }
  if (changes.empty() || choices_.one_in(8)) {
    const Read read = choices_.pick(reads);
    const uint64_t gap = converted(moved(scalar, right, distance) - left, scalar, read.scalar);
    changes = {{read, converted(moved(scalar, right, distance), scalar, read.scalar)}};
    if (!scalar.is_float && !read.scalar.is_float)
      changes.insert(changes.end(), {{read, held(read) + gap}, {read, held(read) - gap}});
  }
  const auto [read, bits] = choices_.pick(changes);
  input[read.value].write(read.offset, read.scalar.bytes, bits);
  return true;
}

bool Search::learn_layouts(const Observation& seen) {
  std::set<uint32_t> fresh;
  for (const Read& read : seen.reads)
    if (slots_[read.value].learns_layout && readings_[read.value].size() < max_readings &&
        readings_[read.value].try_emplace(read.offset, read.scalar).second)
      fresh.insert(read.value);
  bool changed = false;
  for (const uint32_t n : fresh) {
    slots_[n].shape.layout = guess_layout(readings_[n]);
    changed |= current_[n].layout != slots_[n].shape.layout;
    current_[n].layout = slots_[n].shape.layout;
  }
  return changed;
}

bool Search::grow(const Observation& seen) {
  if (!seen.overrun)
    return false;
  Slot& slot = slots_[seen.overrun->value];
  uint32_t& size = current_[seen.overrun->value].size;
  const uint64_t needed = uint64_t{seen.overrun->offset} + seen.overrun->scalar.bytes;
  // The first input has small numbers, so all inputs need a buffer as large as it does. Any other input gets a large
  // buffer only as a last resort.
  const bool is_first = openings_ == 1;
  const bool has_effects = std::ranges::any_of(runs_, [](const Run& run) { return run.seen.effects != 0; });
  const uint64_t most = has_effects ? std::min<uint64_t>(slot.max_size, max_growth * slot.shape.size) : slot.max_size;
  if (slot.is_given || needed > most || needed <= size)
    return false;
  // The size is doubled, since the lanes that have not run yet will go further.
  size = static_cast<uint32_t>(std::min(2 * std::bit_ceil(needed), most));
  if (is_first)
    slot.shape.size = size;
  return true;
}

void Search::report(Observation observation) {
  const size_t known = reached_.size();
  const size_t position = runs_.size();
  const Run& run = runs_.emplace_back(Run{current_, std::move(observation)});
  const Observation& seen = run.seen;
  // A goal that an unusable run has reached is noted as a lead, but still has to be reached by a usable run.
  for (const uint64_t goal : seen.goals) {
    reached_.insert(~goal);
    if (seen.usable)
      reached_.insert(goal);
  }
  for (const Comparison& comparison : seen.comparisons)
    reached_.insert(outcome(comparison, order_of(comparison)));
  const bool is_news = reached_.size() != known;
  idle_runs_ = is_news ? 0 : idle_runs_ + 1;
  const size_t before_styles = reached_.size();
  reached_.merge(styles_shown(run));
  if (is_news || reached_.size() != before_styles)
    parents_.push_back(position);
  const bool relaid = learn_layouts(seen);
  repeats_ = grow(seen) || relaid;
}

std::set<uint64_t> Search::styles_shown(const Run& run) const {
  std::set<uint64_t> shown;
  if (!run.seen.usable || run.seen.effects == 0)
    return shown;
  const auto show = [&](uint32_t n) {
    shown.insert(hash_combine(~uint64_t{n}, std::to_underlying(run.input[n].style)));
  };
  for (const uint32_t n : free_)
    if (!slots_[n].is_buffer)
      show(n);
  for (const Read& read : run.seen.reads)
    show(read.value);
  for (const Comparison& comparison : run.seen.comparisons)
    shown.insert(~outcome(comparison, order_of(comparison)));
  return shown;
}

std::vector<size_t> Search::choose(size_t limit) const {
  std::vector<size_t> candidates;
  std::vector<std::set<uint64_t>> styles;
  for (size_t n = 0; n < runs_.size(); ++n) {
    if (runs_[n].seen.usable)
      candidates.push_back(n);
    styles.push_back(styles_shown(runs_[n]));
  }
  std::set<uint64_t> done;
  const auto score = [&](size_t n) {
    const uint64_t weight = std::bit_width(runs_[n].seen.effects);
    const uint64_t variety = weight * (1 + (8 * count_new(styles[n], done)));
    return (count_new(runs_[n].seen.goals, done) << 32) + variety;
  };
  std::vector<size_t> chosen;
  while (chosen.size() < limit) {
    const auto best = take_best(candidates, score);
    if (!best)
      break;
    chosen.push_back(*best);
    done.insert(runs_[*best].seen.goals.begin(), runs_[*best].seen.goals.end());
    done.insert(styles[*best].begin(), styles[*best].end());
  }
  return chosen;
}

} // namespace ravel::search
