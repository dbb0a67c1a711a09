#include "pipeline/source/surroundings.h"

#include "ir/wave_words.h"

#include <fmt/core.h>

namespace ravel::source {
namespace {

using ir::Op;
using ir::Type;

struct Name {
  std::string_view name;
  std::string_view address_space;
};
/// The name of each `Need`, in its order.
constexpr Name names[] = {{"id"}, {"inputs", "global "}, {"outputs", "global "}, {"table", ""}, {"tile", "local "}};

Expression number(uint64_t value) { return word(fmt::format("{}u", value)); }
Expression times(const Expression& value, uint64_t factor) {
  return factor == 1 ? value : infix(value, "*", number(factor));
}
Expression plus(const Expression& value, uint64_t offset) {
  return offset == 0 ? value : infix(value, "+", number(offset));
}

/// `position` modulo `size`, which is a power of two.
Expression masked(const Expression& position, size_t size) {
  return position.bits ? word(std::to_string(*position.bits & (size - 1))) : infix(position, "&", number(size - 1));
}

bool is_one_row(const ir::Dimensions& size) { return size[1] == 1 && size[2] == 1; }

} // namespace

Expression Surroundings::use(Need need) {
  needs_.insert(need);
  return {.text = {std::string(names[std::to_underlying(need)].name)}, .reads_memory = need == Need::Table};
}

Expression Surroundings::lane_id(uint32_t dimension) const {
  return word(dialect_.is_glsl() ? fmt::format("gl_LocalInvocationID.{}", "xyz"[dimension])
                                 : fmt::format("(uint)get_local_id({})", dimension));
}

Expression Surroundings::group_id(uint32_t dimension) const {
  return word(dialect_.is_glsl() ? fmt::format("gl_WorkGroupID.{}", "xyz"[dimension])
                                 : fmt::format("(uint)get_group_id({})", dimension));
}

Expression Surroundings::after_groups(std::optional<Expression> start, uint32_t stride) const {
  for (uint32_t dimension = 0; const uint32_t count : subject_.launch.group_count) {
    if (const Expression term = times(group_id(dimension++), stride); count > 1)
      start = start ? infix(*start, "+", term) : term;
    stride *= count;
  }
  return start.value_or(number(0));
}

Expression Surroundings::lane_number() const {
  const ir::Launch& launch = subject_.launch;
  if (is_one_row(launch.group_size) && is_one_row(launch.group_count))
    return word(std::string(dialect_.pick("get_global_id(0)", "gl_GlobalInvocationID.x")));
  Expression within = dialect_.is_glsl() ? word("gl_LocalInvocationIndex") : lane_id(0);
  for (uint32_t dimension = 1, stride = launch.group_size[0]; dimension < 3; stride *= launch.group_size[dimension++])
    if (!dialect_.is_glsl() && launch.group_size[dimension] > 1)
      within = infix(within, "+", times(lane_id(dimension), stride));
  return after_groups(within, launch.lanes_per_group());
}

Expression Surroundings::shared_word(const Expression& position) {
  const ir::SharedMemory& memory = subject_.program.shared;
  const Expression within = masked(position, memory.words);
  if (!memory.global)
    return subscript(use(Need::Tile), within);
  return subscript(use(Need::Inputs),
                   after_groups(plus(within, pipeline::GlobalLayout(subject_).shared_start), memory.words));
}

Expression Surroundings::atomic(const ir::Instruction& instruction, std::span<const Expression> operands) {
  const std::string_view name = info(op_of(static_cast<ir::Combiner>(instruction.immediate))).name;
  const Expression address = prefixed("&", shared_word(operands[0]));
  const std::string function = fmt::format("atomic_{}", name.substr(name.size() == 4 ? 1 : 0));
  if (!name.starts_with('s'))
    return call(function, std::array{address, operands[1]});
  const std::string cast = fmt::format("({} int *)", subject_.program.shared.global ? "global" : "local");
  return call(function, std::array{prefixed(cast, address), dialect_.cast(Type::I32, operands[1], Sign::Signed)});
}

Expression Surroundings::value(const ir::Instruction& instruction, std::span<const Expression> operands) {
  const ir::Inputs& inputs = subject_.inputs;
  const auto immediate = static_cast<uint32_t>(instruction.immediate);
  switch (instruction.op) {
  case Op::LaneId:
    return lane_id(immediate);
  case Op::GroupId:
    return group_id(immediate);
  case Op::Input:
    return subscript(use(Need::Inputs), word(std::to_string(immediate)));
  case Op::InputAt:
    return subscript(use(Need::Inputs), masked(operands[0], inputs.uniform.size()));
  case Op::LaneInput: {
    Expression read =
        subscript(use(Need::Inputs), plus(times(use(Need::Id), inputs.lane_words), inputs.uniform.size() + immediate));
    read.size = 2;
    return read;
  }
  case Op::Load:
    return subscript(use(Need::Table), masked(operands[0], subject_.program.array_words));
  case Op::SharedLoad:
    return shared_word(operands[0]);
  default:
    return atomic(instruction, operands);
  }
}

Statement Surroundings::effect(const ir::Instruction& instruction, std::span<const Expression> operands) {
  if (instruction.op == Op::Store)
    return store(subscript(use(Need::Table), masked(operands[0], subject_.program.array_words)), operands[1]);
  if (instruction.op == Op::SharedStore)
    return store(shared_word(operands[0]), operands[1]);
  // GLSL's barrier orders shared variables by itself.
  const std::string_view barrier =
      subject_.program.shared.global
          ? dialect_.pick("barrier(CLK_GLOBAL_MEM_FENCE)", "memoryBarrierBuffer(), barrier()")
          : dialect_.pick("barrier(CLK_LOCAL_MEM_FENCE)", "barrier()");
  return {Statement::Kind::Do, word(std::string(barrier))};
}

Statements Surroundings::record(ir::Tag tag, Type type, const Expression& value) {
  std::vector<Expression> halves{bit_width(type) == 32 ? value : dialect_.cast(Type::I32, value)};
  if (bit_width(type) == 64)
    halves.push_back(dialect_.cast(Type::I32, infix(value, ">>", word("32"))));
  if (options_.plain != nullptr) {
    Statements stores;
    for (size_t half = 0; half < halves.size(); ++half)
      stores.push_back(
          store(subscript(use(Need::Outputs), plus(use(Need::Id), options_.plain->claim(tag, half))), halves[half]));
    return stores;
  }
  // The buffer starts zeroed, so a narrow value needs no high word.
  const bool wide = halves.size() == 2;
  const std::string_view name = wide ? "record_wide" : "record";
  dialect_.define(fmt::format("{}void {}({}uint id, uint tag, uint value{}) {{\n"
                              "  uint at = id * {}u;\n"
                              "  at += outputs[at]++ % {}u * {}u;\n"
                              "  outputs[at + 1u] = tag;\n"
                              "  outputs[at + 2u] = value;\n"
                              "{}}}\n",
                              dialect_.pick("static ", ""), name, dialect_.pick("global uint *outputs, ", ""),
                              wide ? ", uint high" : "", pipeline::trace_slice_words, ir::max_trace_entries,
                              pipeline::trace_entry_words, wide ? "  outputs[at + 3u] = high;\n" : ""));
  std::vector<Expression> arguments = pass_on({Need::Outputs});
  arguments.insert(arguments.end(), {use(Need::Id), number(std::to_underlying(tag))});
  arguments.insert(arguments.end(), halves.begin(), halves.end());
  return {{Statement::Kind::Do, call(name, arguments)}};
}

std::vector<Expression> Surroundings::pass_on(Needs of_callee) {
  std::vector<Expression> arguments;
  for (const Need need : of_callee.without({Need::Id}).list())
    if (Expression memory = use(need); !dialect_.is_glsl())
      arguments.push_back(std::move(memory));
  return arguments;
}

std::vector<std::string> Surroundings::parameters() const {
  std::vector<std::string> declarations;
  for (const Need need : needs_.without({Need::Id}).list())
    if (const auto [name, address_space] = names[std::to_underlying(need)]; !dialect_.is_glsl())
      declarations.push_back(fmt::format("{}uint *{}", address_space, name));
  return declarations;
}

std::string Surroundings::prologue(bool is_entry) const {
  std::string lines;
  if (is_entry && needs_.contains(Need::Tile) && !dialect_.is_glsl())
    lines += fmt::format("  local uint tile[{}];\n", subject_.program.shared.words);
  if (const uint32_t words = subject_.program.array_words; is_entry && needs_.contains(Need::Table))
    lines += dialect_.is_glsl() ? fmt::format("  for (int at = 0; at < {}; at++) table[at] = 0u;\n", words)
                                : fmt::format("  uint table[{}] = {{0}};\n", words);
  if (needs_.contains(Need::Id))
    lines += fmt::format("  uint id = {};\n", lane_number().text.code);
  return lines;
}

std::string Surroundings::globals() const {
  if (!dialect_.is_glsl())
    return dialect_.extensions();
  const ir::Dimensions& size = subject_.launch.group_size;
  std::string lines =
      fmt::format("#version 450\n{}layout(local_size_x = {}{}) in;\n", dialect_.extensions(), size[0],
                  is_one_row(size) ? "" : fmt::format(", local_size_y = {}, local_size_z = {}", size[1], size[2]));
  if (needs_.contains(Need::Inputs))
    lines += fmt::format("layout(binding = 0) {}buffer Inputs {{ uint inputs[]; }};\n",
                         subject_.program.shared.global ? "coherent " : "");
  lines += "layout(binding = 1) buffer Outputs { uint outputs[]; };\n";
  if (needs_.contains(Need::Table))
    lines += fmt::format("uint table[{}];\n", subject_.program.array_words);
  if (needs_.contains(Need::Tile))
    lines += fmt::format("shared uint tile[{}];\n", subject_.program.shared.words);
  return lines;
}

std::string Surroundings::entry_head() const {
  return dialect_.is_glsl() ? "void main()"
                            : fmt::format("kernel void {}(global uint *inputs, global uint *outputs)", kernel_name);
}

} // namespace ravel::source
