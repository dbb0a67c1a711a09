#include "oracles/amdgpu/evidence/culprit.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::amdgpu {
namespace {

/// An input that can matter to a step's result, and whether only the lane's bit of it does.
struct Lead {
  size_t input;
  bool is_mask;
};

/// The inputs that can matter to a step's result. With `as_mask`, only the lane's bit of the result is of interest.
std::vector<Lead> leads(const History& history, const Step& step, bool as_mask) {
  std::vector<Lead> found;
  // The halves of a 64-bit mask stand side by side, the low one first.
  const bool has_pairs = as_mask && step.bitwise && step.mnemonic().ends_with("b64");
  size_t words = 0;
  for (size_t n = 0; n < step.inputs.size(); ++n) {
    const Input& input = step.inputs[n];
    const bool is_flag = input.place == Place{Place::Kind::Scalar, scc_register};
    if (!has_pairs || is_flag || words++ % 2 == history.lane / 32)
      found.push_back({n, input.is_mask || (as_mask && step.bitwise && !is_flag)});
  }
  return found;
}

bool differ(const History& history, uint64_t one, uint64_t other, bool is_mask) {
  return is_mask ? history.bit_of(one) != history.bit_of(other) : one != other;
}

bool writes_exec(const Step& step) { return std::ranges::any_of(step.outputs, &Place::is_exec, &Output::place); }

std::string reading(const History& history, const Input& input, bool is_mask) {
  const std::string_view part = is_mask ? "this lane's bit of " : "";
  const bool is_spill = input.place.kind == Place::Kind::Vector && (is_mask || input.place.lane != history.lane);
  return is_spill ? fmt::format("{}the SGPR that is spilled to lane {} of `{}`", part, input.place.lane,
                                to_string(input.place))
                  : fmt::format("{}`{}`", part, to_string(input.place));
}

/// Whether a word that is the lane's own was last written with every lane turned on, while the lane itself was
/// inactive.
bool is_overwritten(const History& history, const Step& reader, const Input& input) {
  if (!input.writer || input.place.kind == Place::Kind::Scalar || input.place.lane != history.lane ||
      reader.whole_wave || reader.text.starts_with("v_readlane"))
    return false;
  const Step& writer = history.steps[*input.writer];
  return writer.whole_wave && !writer.active;
}

std::string overwriting(const Input& input, std::string_view value) {
  return fmt::format("It runs with every lane turned on, and so overwrites `{}` for this lane, which is waiting. The "
                     "lane later reads {}.",
                     to_string(input.place), value);
}

/// The steps in which a lane takes part. They are the same whichever other lanes run, if the code is right.
std::vector<StepIndex> own_steps(const History& history) {
  std::vector<StepIndex> own;
  for (StepIndex n = 0; n < history.steps.size(); ++n)
    if (const Step& step = history.steps[n]; (step.active || step.active_after) && !step.whole_wave)
      own.push_back(n);
  return own;
}

/// Compares two runs of one piece of code: one with all the lanes, and one with the lane alone.
class Twins {
public:
  Twins(const History& together, const History& alone) : bad_(together), good_(alone) {}

  std::optional<Culprit> search(std::optional<StepIndex> symptom) const {
    const std::vector<StepIndex> bad = own_steps(bad_);
    const std::vector<StepIndex> good = own_steps(good_);
    for (size_t n = 0; n < std::min(bad.size(), good.size()); ++n) {
      const Step& one = bad_.steps[bad[n]];
      const Step& other = good_.steps[good[n]];
      if (one.pc != other.pc)
        return n == 0 ? std::nullopt : std::optional(parting(bad[n - 1], bad[n], good[n - 1], good[n]));
      if (one.active_after != other.active_after)
        return descend(bad[n], good[n], true);
      if (bad[n] == symptom)
        return descend(bad[n], good[n], false);
    }
    return std::nullopt;
  }

private:
  static std::optional<StepIndex> find_pc(const History& history, StepIndex after, StepIndex before, uint64_t pc) {
    for (StepIndex n = after + 1; n < before; ++n)
      if (history.steps[n].pc == pc)
        return n;
    return std::nullopt;
  }

  /// Finds the culprit when, after a step that the two runs share, the lane goes on at different places.
  Culprit parting(StepIndex bad_last, StepIndex bad_next, StepIndex good_last, StepIndex good_next) const {
    if (bad_.steps[bad_last].active_after)
      return descend(bad_last, good_last, false);
    if (const auto missed = find_pc(bad_, bad_last, bad_next, good_.steps[good_next].pc))
      return descend(*missed, good_next, true);
    if (const auto passed = find_pc(good_, good_last, good_next, bad_.steps[bad_next].pc))
      return descend(bad_next, *passed, true);
    return {bad_next, "It turns the lane on, which then runs code that it does not run alone."};
  }

  /// Follows the inputs that differ, so long as one instruction wrote them in both runs with the lane taking part.
  Culprit descend(StepIndex bad, StepIndex good, bool as_mask) const {
    std::vector<StepIndex> path;
    for (;;) {
      const Step& step = bad_.steps[bad];
      const Step& twin = good_.steps[good];
      std::vector<Lead> open =
          step.inputs.size() == twin.inputs.size() ? leads(bad_, step, as_mask) : std::vector<Lead>();
      std::erase_if(open, [&](const Lead& lead) {
        const Input& input = step.inputs[lead.input];
        // EXEC itself always differs in the other lanes' bits.
        return !differ(bad_, input.value.bits, twin.inputs[lead.input].value.bits,
                       lead.is_mask || input.place.is_exec());
      });
      if (open.empty())
        return {bad, "Its result for the lane depends on the other lanes.", path};
      const Input& input = step.inputs[open[0].input];
      const Input& right = twin.inputs[open[0].input];
      as_mask = open[0].is_mask;
      if (!input.writer || !right.writer || !are_twins(*input.writer, *right.writer))
        return spoilt(bad, input, right, as_mask, std::move(path));
      path.push_back(bad);
      bad = *input.writer;
      good = *right.writer;
    }
  }

  bool are_twins(StepIndex bad, StepIndex good) const {
    const Step& one = bad_.steps[bad];
    const Step& other = good_.steps[good];
    return one.pc == other.pc && (one.active || one.active_after) == (other.active || other.active_after);
  }

  /// Describes the culprit when a step reads a word that something else has overwritten.
  Culprit spoilt(StepIndex reader, const Input& input, const Input& right, bool as_mask,
                 std::vector<StepIndex> path) const {
    const std::string values =
        fmt::format("{}, where it is {} when the lane runs alone", value_text(bad_, input.value, as_mask),
                    value_text(good_, right.value, as_mask));
    if (!input.writer)
      return {reader, fmt::format("It reads {}, which nothing has written: {}.", reading(bad_, input, as_mask), values),
              path};
    const Step& writer = bad_.steps[*input.writer];
    if (is_overwritten(bad_, bad_.steps[reader], input)) {
      path.push_back(reader);
      return {*input.writer, overwriting(input, values), path};
    }
    path.push_back(*input.writer);
    if (const StepIndex origin = origin_of(*input.writer, input.value.bits, as_mask); origin != *input.writer)
      path.push_back(origin);
    return {reader,
            fmt::format("It reads {}, which is {}. {}", reading(bad_, input, as_mask), values,
                        writer.active ? "Another instruction was the last to write it."
                                      : "The wave wrote it for other lanes while this one was waiting."),
            path};
  }

  /// The step that first made a value which was then only copied or merged, all while the lane was inactive.
  StepIndex origin_of(StepIndex writer, uint64_t value, bool as_mask) const {
    for (;;) {
      const Step& step = bad_.steps[writer];
      const std::vector<Lead> open = step.bitwise ? leads(bad_, step, as_mask) : std::vector<Lead>();
      const auto carrier = std::ranges::find_if(open, [&](const Lead& lead) {
        const Input& input = step.inputs[lead.input];
        return input.writer && !bad_.steps[*input.writer].active_after && !input.place.is_exec() &&
               !differ(bad_, input.value.bits, value, as_mask);
      });
      if (carrier == open.end())
        return writer;
      writer = *step.inputs[carrier->input].writer;
    }
  }

  const History& bad_;
  const History& good_;
};

/// The operation in a step's mnemonic, as in `cselect` for `s_cselect_b32`, so that its scalar and vector forms are
/// alike.
std::string_view operation(const Step& step) {
  const std::string_view name = step.mnemonic().substr(step.mnemonic().find('_') + 1);
  return name.substr(0, std::min({name.find("_b3"), name.find("_b6"), name.find("_e3"), name.find("_e6")}));
}

/// The step that wrote the word which a move copies. It is absent if the step is not a move from a register or from
/// scratch.
std::optional<StepIndex> moved_from(const Step& step) {
  const auto scratch =
      std::ranges::find(step.inputs, Place::Kind::Scratch, [](const Input& input) { return input.place.kind; });
  if (!step.moves || step.inputs.empty())
    return std::nullopt;
  return scratch != step.inputs.end() ? scratch->writer : step.inputs[0].writer;
}

StepIndex before_moves(const History& history, StepIndex step) {
  while (const auto earlier = moved_from(history.steps[step]))
    step = *earlier;
  return step;
}

bool reads_buffer(const Step& step) {
  return step.text.starts_with("s_load") || step.text.starts_with("global_load") || step.text.starts_with("flat_load");
}

} // namespace

std::string value_text(const History& history, Shadowed value, bool is_mask) {
  if (is_mask)
    return history.bit_of(value.undefined) ? "undefined" : history.bit_of(value.bits) ? "1" : "0";
  if (value.undefined == ~uint32_t{0})
    return "undefined";
  const uint64_t known = value.bits & ~value.undefined;
  return (known < 10 ? std::to_string(known) : fmt::format("{:#x}", known)) + (value.undefined != 0 ? "?" : "");
}

std::optional<StepIndex> watched_store(const History& history) {
  for (StepIndex n = history.steps.size(); n-- > 0;)
    if (history.steps[n].stores_watched)
      return n;
  return std::nullopt;
}

std::optional<Culprit> first_read_of_junk(const History& history, StepIndex symptom) {
  Culprit culprit{symptom, "It makes a value that is undefined."};
  for (bool as_mask = writes_exec(history.steps[symptom]);;) {
    const Step& step = history.steps[culprit.step];
    const std::vector<Lead> open = leads(history, step, as_mask);
    const auto lead = std::ranges::find_if(
        open, [&](const Lead& one) { return differ(history, step.inputs[one.input].value.undefined, 0, one.is_mask); });
    if (lead == open.end())
      return culprit.related.empty() ? std::nullopt : std::optional(culprit);
    const Input& input = step.inputs[lead->input];
    as_mask = lead->is_mask;
    if (input.writer) {
      culprit.related.push_back(std::exchange(culprit.step, *input.writer));
      if (!is_overwritten(history, step, input))
        continue;
      culprit.reason = overwriting(input, "an undefined value");
      return culprit;
    }
    culprit.reason = fmt::format(
        "It is the first to read {}, which nothing has written, so a write or a reload is missing or misplaced.",
        reading(history, input, as_mask));
    // The store that should have written the word has the same offset.
    const std::string offset = step.text.substr(step.text.rfind(' '));
    for (StepIndex n = culprit.step; input.place.kind == Place::Kind::Scratch && n-- > 0;)
      if (const Step& store = history.steps[n]; store.text.contains("_store_") && store.text.ends_with(offset)) {
        culprit.reason +=
            fmt::format(" The store to it ran with {} turned off.", store.exec == 0 ? "every lane" : "this lane");
        culprit.related.push_back(n);
        break;
      }
    return culprit;
  }
}

std::optional<Culprit> first_difference(const History& together, const History& alone,
                                        std::optional<StepIndex> symptom) {
  return Twins(together, alone).search(symptom);
}

Culprit first_departure(const History& wrong, StepIndex wrong_store, const History& right, StepIndex right_store) {
  Culprit culprit{wrong_store, "It is given another value than in the right code."};
  StepIndex good = right_store;
  for (bool as_mask = false;;) {
    const Step& step = wrong.steps[culprit.step];
    const Step& twin = right.steps[good];
    std::vector<Lead> open = leads(wrong, step, as_mask);
    // An input is suspect if the right code's instruction has none with its value.
    std::erase_if(open, [&](const Lead& lead) {
      const Input& input = step.inputs[lead.input];
      return input.place.is_exec() || std::ranges::any_of(twin.inputs, [&](const Input& other) {
               return step.inputs.size() != twin.inputs.size() || &other == &twin.inputs[lead.input]
                          ? !differ(wrong, input.value.bits, other.value.bits, lead.is_mask)
                          : false;
             });
    });
    if (open.empty() || !step.inputs[open[0].input].writer || open[0].input >= twin.inputs.size() ||
        !twin.inputs[open[0].input].writer)
      return culprit;
    const Input& input = step.inputs[open[0].input];
    const Input& other = twin.inputs[open[0].input];
    as_mask = open[0].is_mask;
    const StepIndex maker = before_moves(wrong, *input.writer);
    const StepIndex right_maker = before_moves(right, *other.writer);
    // The kernel's input data is never at fault, so the culprit is the move that passes it on unchanged.
    StepIndex next = *input.writer;
    culprit.related.push_back(culprit.step);
    while (next != maker && !(moved_from(wrong.steps[next]) == maker && reads_buffer(wrong.steps[maker])))
      culprit.related.push_back(std::exchange(next, *moved_from(wrong.steps[next])));
    if (reads_buffer(wrong.steps[next]))
      return culprit;
    culprit.step = next;
    for (const Input& source : wrong.steps[next].inputs)
      if (source.place.kind == Place::Kind::Scratch && source.writer)
        culprit.related.push_back(*source.writer);
    culprit.reason =
        fmt::format("It gives {}. The right code has {} there, from `{}`.", value_text(wrong, input.value, as_mask),
                    value_text(right, other.value, as_mask), right.steps[right_maker].text);
    if (operation(wrong.steps[next]) != operation(right.steps[right_maker]))
      return culprit;
    good = right_maker;
  }
}

} // namespace ravel::amdgpu
