#include "pipeline/llvm/function_writer.h"

#include "ir/graph.h"
#include "pipeline/expand.h"
#include "pipeline/llvm/types.h"
#include "support/assert.h"
#include "support/text.h"

#include <algorithm>
#include <map>

namespace ravel::llvm_ir {

namespace {

bool lacks(ir::Op op, ir::Type type) {
  return op == ir::Op::UField || op == ir::Op::SField || op == ir::Op::SetField ||
         (op == ir::Op::ByteSwap && bit_width(type) == 8);
}

} // namespace

std::string frame_definition(const ir::Program& program, std::string_view stack_pointer,
                             std::string_view buffer_pointer) {
  std::vector<std::string> slots;
  slots.reserve(program.frame.size());
  for (const ir::Type type : program.frame)
    slots.push_back(spell(type, {stack_pointer, buffer_pointer}));
  return slots.empty() ? "" : fmt::format("%Frame = type {{ {} }}\n", join(slots, ", "));
}

std::string FunctionWriter::type_name(ir::Type type) const { return spell(type, {stack_pointer(), buffer_pointer()}); }

std::string FunctionWriter::result_type(std::span<const ir::Type> types) const {
  std::vector<std::string> names;
  for (const ir::Type type : types)
    names.emplace_back(type_name(type));
  if (names.size() <= 1)
    return names.empty() ? "void" : names[0];
  return fmt::format("{{ {} }}", join(names, ", "));
}

FunctionWriter::FunctionWriter(const ir::Case& subject, ir::FunctionId id, Values values, Declarations& declarations,
                               const WaveSpelling& waves)
    : subject_(subject), id_(id), expanded_(pipeline::expand(subject.program.functions[id], lacks, subject,
                                                             {.accumulates_words = waves.intrinsics})),
      declarations_(declarations), operands_(function().value_types.size()), wrappers_(function().value_types.size()),
      blocks_(function().blocks.size()) {
  if (values != Values::Phis)
    slots_.emplace(function(), values == Values::Demoted);
  for (size_t n = 0; n < function().parameters().size(); ++n)
    operands_[function().parameters()[n]] = fmt::format("%a{}", n);
  for (const ir::BlockId block : blocks_.ids())
    blocks_[block].incoming.resize(function().blocks[block].parameters.size());
}

std::vector<std::string> FunctionWriter::parameters() const {
  std::vector<std::string> list;
  for (const ir::ValueId parameter : function().parameters())
    list.push_back(fmt::format("{} %a{}", type_name(function().type(parameter)), list.size()));
  return list;
}

std::string FunctionWriter::body() {
  find_wrapped_values();
  // In this order each value is written before its uses.
  const ir::Graph graph = ir::control_flow_graph(function());
  for (const ir::BlockId block : ir::reverse_postorder(graph))
    write_block(block, true);
  for (const ir::BlockId block : blocks_.ids())
    if (blocks_[block].code.empty())
      write_block(block, !graph.predecessors(block).empty());

  std::string text;
  for (const ir::BlockId block : blocks_.ids()) {
    text += fmt::format("b{}:\n", index(block));
    const auto& parameters = function().blocks[block].parameters;
    for (size_t n = 0; n < parameters.size(); ++n)
      if (const std::string& incoming = blocks_[block].incoming[n]; !incoming.empty())
        text += fmt::format("  {} = phi {} {}\n", operand(parameters[n]), type_name(function().type(parameters[n])),
                            incoming);
    text += blocks_[block].code;
  }
  return text;
}

void FunctionWriter::write_block(ir::BlockId id, bool has_predecessor) {
  const ir::Block& block = function().blocks[id];
  code_ = &blocks_[id].code;
  label_ = fmt::format("b{}", index(id));
  checked_.clear();

  if (id == ir::entry_block) {
    if (slots_)
      for (const pipeline::VariableId variable : slots_->types().ids())
        line("%s{} = alloca {}{}", index(variable), type_name(slots_->types()[variable]), stack_suffix());
    prologue();
  } else if (!slots_) {
    for (const ir::ValueId parameter : block.parameters)
      operands_[parameter] = has_predecessor ? fmt::format("%v{}", names_++) : "poison";
  }
  enter(id);
  for (const ir::ValueId parameter : block.parameters) {
    if (slots_)
      receive(id, parameter);
    wrap(parameter);
  }
  for (const ir::Instruction& instruction : block.instructions) {
    for (const ir::ValueId operand : instruction.operands)
      load(operand);
    write_instruction(instruction);
    for (const ir::ValueId result : instruction.results) {
      wrap(result);
      if (slots_)
        store(slots_->home(result), result);
    }
  }
  if (slots_)
    for (const ir::ValueId operand : slots_->reads(block.terminator))
      load(operand);
  write_terminator(block.terminator);
}

/// If the value lives in a slot, its operand becomes a new load from there.
void FunctionWriter::load(ir::ValueId id) {
  if (const auto variable = slots_ ? slots_->source(id) : std::nullopt)
    operands_[id] = value("load {}, {} %s{}", type_name(function().type(id)), stack_pointer(), index(*variable));
}

void FunctionWriter::store(std::optional<pipeline::VariableId> variable, ir::ValueId id) {
  if (variable)
    line("store {}, {} %s{}", typed(id), stack_pointer(), index(*variable));
}

/// Ensures that a parameter is in its slot as its block starts. Most are there already, and need no code.
void FunctionWriter::receive(ir::BlockId id, ir::ValueId parameter) {
  const auto inbox = slots_->inbox(parameter);
  if (inbox)
    operands_[parameter] =
        value("load {}, {} %s{}", type_name(function().type(parameter)), stack_pointer(), index(*inbox));
  if (inbox || id == ir::entry_block)
    store(slots_->home(parameter), parameter);
  else if (wrappers_[parameter] != 0)
    load(parameter);
}

void FunctionWriter::write_terminator(const ir::Terminator& terminator) {
  using enum ir::TerminatorKind;
  if (terminator.kind == Return)
    return leave(terminator.operands);
  if (terminator.kind == Yield)
    return yield(terminator);

  std::vector<std::string> labels;
  std::vector<size_t> detours;
  std::map<ir::BlockId, const ir::Edge*> first_edges;
  for (const ir::Edge& edge : terminator.edges) {
    const ir::Edge* first = first_edges.try_emplace(edge.target, &edge).first->second;
    const bool direct = first->arguments == edge.arguments;
    if (!direct)
      detours.push_back(labels.size());
    labels.push_back(direct ? take(edge) : "%" + new_label());
  }

  if (terminator.kind == Unreachable) {
    line("unreachable");
  } else if (terminator.kind == Br) {
    line("br label {}", labels[0]);
  } else if (terminator.kind == CondBr) {
    line("br {}, label {}, label {}", typed(terminator.operands[0]), labels[0], labels[1]);
  } else {
    line("switch {}, label {} [", typed(terminator.operands[0]), labels[0]);
    for (size_t n = 0; n < terminator.case_values.size(); ++n)
      line("  i32 {}, label {}", static_cast<int32_t>(terminator.case_values[n]), labels[n + 1]);
    line("]");
  }

  for (const size_t edge : detours) {
    start_block(labels[edge].substr(1));
    line("br label {}", take(terminator.edges[edge]));
  }
}

void FunctionWriter::yield(const ir::Terminator& /*terminator*/) {
  broken_invariant("yields are lowered before a flavour that cannot suspend is emitted");
}

std::string FunctionWriter::interact(const ir::Instruction& /*instruction*/) {
  broken_invariant("only a flavour that has waves is given lanes that interact");
}

std::string FunctionWriter::take(const ir::Edge& edge) {
  const auto& parameters = function().blocks[edge.target].parameters;
  for (size_t n = 0; n < parameters.size(); ++n) {
    if (slots_) {
      store(slots_->destination(edge, n), edge.arguments[n]);
      continue;
    }
    std::string& incoming = blocks_[edge.target].incoming[n];
    incoming += fmt::format("{}[ {}, %{} ]", incoming.empty() ? "" : ", ", operand(edge.arguments[n]), label_);
  }
  return fmt::format("%b{}", index(edge.target));
}

void FunctionWriter::write(fmt::string_view format, fmt::format_args arguments) {
  *code_ += "  ";
  *code_ += fmt::vformat(format, arguments);
  *code_ += '\n';
}

std::string FunctionWriter::define(fmt::string_view format, fmt::format_args arguments) {
  std::string name = fmt::format("%v{}", names_++);
  line("{} = {}", name, fmt::vformat(format, arguments));
  return name;
}

std::string FunctionWriter::intrinsic(std::string_view type, std::string_view name,
                                      std::span<const std::string> arguments) {
  std::vector<std::string> types;
  for (const std::string& argument : arguments)
    types.push_back(argument.substr(0, argument.starts_with('<') ? argument.find('>') + 1 : argument.rfind(' ')));
  declare(fmt::format("declare {} @llvm.{}({})", type, name, join(types, ", ")));
  const std::string text = fmt::format("call {} @llvm.{}({})", type, name, join(arguments, ", "));
  if (type != "void")
    return value("{}", text);
  line("{}", text);
  return {};
}

std::string FunctionWriter::new_label() { return fmt::format("e{}", names_++); }

void FunctionWriter::start_block(const std::string& label) {
  label_ = label;
  *code_ += label + ":\n";
}

std::string FunctionWriter::typed(ir::ValueId id) const {
  return fmt::format("{} {}", type_name(function().type(id)), operand(id));
}

std::array<std::string, 2> FunctionWriter::halves(ir::ValueId id) {
  const ir::Type type = function().type(id);
  if (bit_width(type) <= 32)
    return {bit_width(type) < 32 ? value("zext {} to i32", typed(id)) : operand(id), "0"};
  return {value("trunc {} to i32", typed(id)), value("trunc i64 {} to i32", value("lshr {}, 32", typed(id)))};
}

std::string FunctionWriter::pack(std::span<const ir::ValueId> ids) {
  if (ids.size() <= 1)
    return ids.empty() ? "void" : typed(ids[0]);
  const std::string type = result_type(ir::types_of(function(), ids));
  std::string packed = "poison";
  for (size_t n = 0; n < ids.size(); ++n)
    packed = value("insertvalue {} {}, {}, {}", type, packed, typed(ids[n]), n);
  return fmt::format("{} {}", type, packed);
}

std::vector<std::string> FunctionWriter::unpack(const std::string& packed, std::span<const ir::Type> types) {
  const std::string type = result_type(types);
  std::vector<std::string> parts(types.size(), packed);
  for (size_t n = 0; types.size() > 1 && n < types.size(); ++n)
    parts[n] = value("extractvalue {} {}, {}", type, packed, n);
  return parts;
}

} // namespace ravel::llvm_ir
