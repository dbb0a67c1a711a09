#pragma once

#include "oracles/outcome.h"
#include "oracles/spirv/evaluator/evaluate.h"

// One evaluation is only one of the executions that SPIR-V allows. These functions repeat it with other junk and other
// schedules, and only with those that the evaluation says could matter.

namespace ravel::spirv::evaluator {

using Buffers = std::map<Binding, std::vector<Cell>>;
using Comparison = std::function<oracles::Outcome(const Evaluation&)>;

enum class Floats : uint8_t { HaveOneAnswer, MayDiffer };

/// Judges a module that must give one known answer. A failure is always an execution that SPIR-V allows.
///
/// - After the use of an undefined value, it fails if some junk makes the answer wrong, and is otherwise undecided.
/// - After a race, it fails if some order of the lanes makes the answer wrong, and is otherwise undecided.
/// - It passes if the answer is right when lanes meet maximally. A wrong one is undecided if another way to meet gives
///   the right one.
oracles::Outcome judge(const Module& module, Dispatch dispatch, Floats floats, const Comparison& compare);

enum class Subgroups : uint8_t { AsScheduled, OfAnySeating, OfAnySize };

/// Passes if no other schedule that is tried changes the buffers of `evaluation`, which ran cleanly, and is otherwise
/// undecided. A word that is inexact under any of them is marked as inexact in `evaluation`.
oracles::Outcome check_one_answer(const Module& module, Dispatch dispatch, Subgroups subgroups, Evaluation& evaluation);

oracles::Outcome wrong_word(Binding binding, size_t word, uint32_t expected, uint32_t actual);
/// The actual bits, if a message is that of `wrong_word` for these arguments.
std::optional<uint32_t> wrong_bits_in(std::string_view message, Binding binding, size_t word, uint32_t expected);
/// Compares those of the expected buffers that `actual` also has, and accepts each float that is within its error.
/// Where that error is large or has no bound, a few differences are accepted too, and more are undecided. Neither hides
/// a wrong word.
oracles::Outcome compare_buffers(const Evaluation& expected, const Buffers& actual);
/// Excuses a failure: once an inexact value has steered a run, nothing that it does can be called wrong.
oracles::Outcome excused(oracles::Outcome outcome, const Evaluation& run);

} // namespace ravel::spirv::evaluator
