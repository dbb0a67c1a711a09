#include "pipeline/spirv/validator/validate.h"

#include "pipeline/spirv/validator/checks.h"

#include <algorithm>
#include <map>
#include <set>

namespace ravel::spirv {
namespace {

using spv::Op;

Check check_graph(const Skeleton& skeleton, const ir::Dominators& dominators, const Dialect& dialect) {
  RAVEL_TRY(check_blocks(skeleton, dominators, dialect));
  if (!dialect.shader)
    return {};
  const ir::Graph structural(skeleton.nodes.size(), skeleton.structural_arcs());
  const ir::Dominators structural_dominators(structural);
  Doubt doubt;
  RAVEL_TRY(check_declarations(skeleton, structural, structural_dominators, doubt));
  RAVEL_TRY(check_constructs(skeleton, structural_dominators, doubt));
  return doubt ? std::unexpected(*std::move(doubt)) : Check{};
}

Check check_function(const Module& module, const Function& function, const Dialect& dialect) {
  if (function.blocks.empty())
    return {};
  RAVEL_LET(skeleton, Skeleton::of(module, function));
  const ir::Dominators dominators(skeleton.branches);
  RAVEL_TRY(check_instructions(module, function, skeleton, dominators));
  return check_graph(skeleton, dominators, dialect);
}

Check check_function(const ir::Function& function, const Dialect& dialect) {
  const Skeleton skeleton = Skeleton::of(function);
  return check_graph(skeleton, ir::Dominators(skeleton.branches), dialect);
}

/// The first breach among `count` functions, but an open one only if there is no other.
template <class CheckOne>
std::optional<Breach> first_breach(size_t count, const CheckOne& check_one) {
  std::optional<Breach> open;
  for (uint32_t position = 0; position < count; ++position) {
    Check checked = check_one(position);
    if (checked)
      continue;
    checked.error().function = position;
    if (!checked.error().open)
      return std::move(checked).error();
    if (!open)
      open = std::move(checked).error();
  }
  return open;
}

/// Many capabilities imply Shader, and newer ones keep coming, so this asks the opposite: a module is a shader unless
/// it has the OpenCL memory model and does not declare the Shader capability.
bool is_shader(const Module& module) {
  bool kernel = false;
  for (const Instruction& global : module.globals()) {
    if (global.opcode == Op::OpCapability && global.operands[0] == std::to_underlying(spv::Capability::Shader))
      return true;
    if (global.opcode == Op::OpMemoryModel && global.operands.size() == 2)
      kernel = global.operands[1] == std::to_underlying(spv::MemoryModel::OpenCL);
  }
  return !kernel;
}

/// The static call trees of the entry points that ask for maximal reconvergence.
std::set<Id> reconverging_functions(const Module& module) {
  std::vector<Id> work;
  for (const Instruction& global : module.globals())
    if (global.opcode == Op::OpExecutionMode && global.operands[1] == maximally_reconverges)
      work.push_back(global.operands[0]);
  if (work.empty())
    return {};
  std::map<Id, std::vector<Id>> callees;
  for (const Function& function : module.functions())
    for (const Block& block : function.blocks)
      for (const Instruction& instruction : block.instructions)
        if (instruction.opcode == Op::OpFunctionCall)
          callees[function.definition->result].push_back(instruction.operands[0]);
  std::set<Id> reached;
  while (!work.empty()) {
    const Id function = work.back();
    work.pop_back();
    if (reached.insert(function).second)
      work.insert(work.end(), callees[function].begin(), callees[function].end());
  }
  return reached;
}

} // namespace

std::optional<Breach> validate(const Module& module) {
  const bool shader = is_shader(module);
  const std::set<Id> reconverging = reconverging_functions(module);
  return first_breach(module.functions().size(), [&](size_t position) {
    const Function& function = module.functions()[position];
    return check_function(module, function,
                          {.shader = shader,
                           .distinct_targets = module.version() >= version_word(1, 6),
                           .maximal_reconvergence = reconverging.contains(function.definition->result)});
  });
}

std::optional<Breach> validate(const ir::Function& function, const Dialect& dialect) {
  return first_breach(1, [&](size_t) { return check_function(function, dialect); });
}

std::optional<Breach> validate(const ir::Program& program, const Dialect& dialect) {
  return first_breach(program.functions.size(), [&](size_t position) {
    return check_function(program.functions[id_at<ir::FunctionId>(position)], dialect);
  });
}

Result<> read_and_validate(std::string_view bytes) {
  RAVEL_LET(module, Module::read(bytes));
  if (const auto breach = validate(module))
    return error("{}", to_string(*breach));
  return {};
}

std::vector<ir::BlockId> structured_order(const ir::Function& function) {
  // What a search visits first comes last in its reverse postorder, so the arcs are reversed to put the merges first.
  std::vector<ir::Graph::Arc> arcs = Skeleton::of(function).structural_arcs();
  std::ranges::reverse(arcs);
  ir::DepthFirst search = ir::depth_first(ir::Graph(function.blocks.size(), arcs));
  std::ranges::reverse(search.postorder);
  for (const BlockId block : function.blocks.ids())
    if (!search.reached[block])
      search.postorder.push_back(block);
  return std::move(search.postorder);
}

} // namespace ravel::spirv
