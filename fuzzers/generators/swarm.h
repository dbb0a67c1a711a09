#pragma once

#include "fuzzers/generators/generate.h"

#include <map>

namespace ravel::fuzzers {

/// What lets the trace see a lane's path, besides the result.
enum class Observation : uint8_t { Result, Hash, SomeEmits, EveryBlock };

enum class IdUse : uint8_t { None, Anywhere, DeepCallee };

/// Where the condition of a branch comes from, when any outcome will do.
enum class Condition : uint8_t { Input, Data, Flag, Combined, LaneId, Constant, Local, Small, Merged, Repeated };
constexpr size_t condition_kinds = 10;

/// What a statement does with a local.
enum class LocalUse : uint8_t { SetConstant, Copy, Compute, Read };

/// What decides a branch that has to end a cycle. The last three may never end it, which the interpreter finds out.
enum class Guard : uint8_t { CountDown, CountUp, BitStream, ShiftOut, Stirred, Table, Free };
constexpr size_t guard_kinds = 7;
constexpr size_t bounded_guard_kinds = 4;

/// One way to compute a value: a pure op, and what its type variable stands for.
struct Recipe {
  ir::Op op;
  ir::Type t;
};

/// One case's features and weights. A feature that is always on crowds others out, so each case leaves many off.
struct Swarm {
  ir::ShapeSet avoid;
  ir::Limits limits;

  Family family = Family::Structured;
  uint32_t blocks = 1;
  uint32_t functions = 1;
  bool switches = false;
  /// Seeds the weights of the grammar and the motifs, so that all functions of a case share them.
  uint64_t graph_style = 0;
  uint32_t yield_percent = 0;

  /// What the case may use of the language.
  ir::Features features;
  /// The types of its variables, phis and arguments; `i32` comes first. A type is repeated to give it weight.
  std::vector<ir::Type> types;
  /// The ways to compute a value of each type. A recipe is repeated to give it weight.
  std::map<ir::Type, std::vector<Recipe>> recipes;
  /// How often an integer comes from an idiom.
  uint32_t idiom_percent = 0;
  /// Every pointer that is passed on is a multiple of this.
  uint32_t alignment = 1;
  uint32_t array_words = 0;
  bool indirect_calls = false;
  bool recursion = false;
  bool wide_calls = false;
  /// Values that the entry function keeps live from its start to a return.
  uint32_t spilled_values = 0;
  IdUse ids = IdUse::None;
  Observation observation = Observation::Result;
  bool hoist_constants = false;

  uint32_t variables = 1;
  uint32_t statements = 1;
  uint32_t empty_percent = 0;
  uint32_t uniform_percent = 0;
  uint32_t phi_percent = 0;
  uint32_t swap_percent = 0;
  uint32_t copy_percent = 0;
  uint32_t reuse_percent = 0;
  std::array<uint32_t, condition_kinds> condition_weights{};
  std::array<uint32_t, guard_kinds> guard_weights{};

  /// Whether the case reads like a person's code: few statements, most of them plain assignments, and many blocks with
  /// none.
  bool sparse = false;
  /// The most `Locals` that a function declares. With none, the case has no pattern that needs them.
  uint32_t locals = 0;
  /// How often a local is a number, a flag or a state.
  std::array<uint32_t, 3> local_weights{};
  std::array<uint32_t, 4> local_use_weights{};
  /// The share of the statements that work on locals.
  uint32_t local_percent = 0;
  /// For each pattern, the share of the places that suit it which get it.
  uint32_t counted_percent = 0;
  uint32_t flag_exit_percent = 0;
  uint32_t state_percent = 0;
  uint32_t short_circuit_percent = 0;

  /// It is raised when lanes do not finish. At 1 every guard is bounded and no counter restarts; at 2 no cycle repeats.
  uint32_t caution = 0;

  bool allows(ir::Shape shape) const { return !avoid.contains(shape); }
  bool uses(ir::Type type) const;
  bool has(ir::Feature feature) const { return features.contains(feature); }
  bool has(ir::Op op) const { return ir::info(op).features.subset_of(features); }
  /// Whether it has any feature that a VM lacks. The other cases spend all their size on control flow.
  bool rich() const { return !features.subset_of(ir::basic_features); }
  /// The scalar types of this kind that its features allow.
  std::vector<ir::Type> scalars(ir::TypeKind kind) const;
};
constexpr uint32_t max_caution = 2;

Swarm draw_swarm(Choices& choices, const GeneratorOptions& options);

/// Whether the options ask for a yield that runs, and leave room for one.
bool wants_yield(const GeneratorOptions& options);

/// Draws a feature's weight: 0 if the case leaves it off, and otherwise from `usual` to three times that.
uint32_t draw_weight(Choices& choices, uint32_t usual, uint32_t on_percent = 60);

} // namespace ravel::fuzzers
