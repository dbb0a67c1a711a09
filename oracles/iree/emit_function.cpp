#include "oracles/iree/emit_function.h"

#include "support/assert.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::iree {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;
using Values = std::span<const ValueId>;

std::string_view type_name(Type type) { return type == Type::Ref ? "!vm.buffer" : type == Type::I64 ? "i64" : "i32"; }

std::string type_list(std::span<const Type> types) {
  std::vector<std::string> names;
  for (const Type type : types)
    names.emplace_back(type_name(type));
  return join(names, ", ");
}

std::string declarations(std::span<const std::string> names, std::span<const Type> types) {
  std::vector<std::string> all(names.size());
  for (size_t i = 0; i < names.size(); ++i)
    all[i] = fmt::format("{}: {}", names[i], type_name(types[i]));
  return join(all, ", ");
}

/// An op with two operands of one type, spelled `vm.STEM.TYPE` and a sign.
struct Binary {
  Op op;
  std::string_view stem;
  std::string_view sign;
};
constexpr auto binaries = std::to_array<Binary>({
    // clang-format off
    {Op::Add, "add"}, {Op::Sub, "sub"}, {Op::Mul, "mul"}, {Op::And, "and"}, {Op::Or, "or"}, {Op::Xor, "xor"},
    {Op::Shl, "shl"}, {Op::LShr, "shr", ".u"}, {Op::AShr, "shr", ".s"},
    {Op::UMin, "min", ".u"}, {Op::UMax, "max", ".u"}, {Op::SMin, "min", ".s"}, {Op::SMax, "max", ".s"},
    {Op::Eq, "cmp.eq"}, {Op::Ne, "cmp.ne"},
    {Op::ULt, "cmp.lt", ".u"}, {Op::ULe, "cmp.lte", ".u"}, {Op::SLt, "cmp.lt", ".s"}, {Op::SLe, "cmp.lte", ".s"},
    // clang-format on
});

class FunctionEmitter {
public:
  FunctionEmitter(const CaseContext& context, ir::FunctionId id)
      : context_(context), id_(id), function_(context.subject.program.functions[id]) {}

  std::string run() {
    std::vector<std::string> attributes;
    if (!context_.may_inline[id_])
      attributes.emplace_back("inlining_policy = #util.inline.never");
    if (context_.yieldable(id_))
      attributes.emplace_back("vm.yield");
    text_ = fmt::format("  vm.func private {}({}) -> ({}) attributes {{{}}} {{\n", context_.symbol(id_),
                        declared(function_.parameters()), type_list(function_.result_types), join(attributes, ", "));
    for (const ir::BlockId id : function_.blocks.ids()) {
      const ir::Block& block = function_.blocks[id];
      if (id != ir::entry_block)
        start_block(fmt::format("^b{}", index(id)), declared(block.parameters));
      for (const ir::Instruction& each : block.instructions)
        instruction(each);
      terminator(block.terminator);
    }
    return text_ + "  }\n";
  }

private:
  void instruction(const ir::Instruction& source) {
    if (!source.callees.empty())
      return source.op == Op::Call ? call(source.callees[0], source.operands, names_of(source.results))
                                   : dispatch(source);
    if (source.op == Op::Emit)
      return record(ir::Tag::Emit, source.operands[0]);
    if (source.op == Op::Store)
      return line("vm.call @store({}, {}) : (i32, i32) -> ()",
                  masked(name(source.operands[0]), context_.subject.program.array_words), name(source.operands[1]));
    line("{} = {}", name(source.results[0]), expression(source));
    if (source.op == Op::Box)
      line("vm.buffer.store.i32 {}, {}[{}] : i32 -> !vm.buffer", name(source.operands[0]), name(source.results[0]),
           constant(Type::I64, 0));
  }

  /// The text after an instruction's `=`. Any statements that it needs are emitted first, one at a time, so that their
  /// order is fixed.
  std::string expression(const ir::Instruction& source) {
    const Type result = function_.type(source.results[0]);
    const Type type = source.operands.empty() ? result : function_.type(source.operands[0]);
    const std::string a = source.operands.empty() ? "" : name(source.operands[0]);
    if (const auto* row = std::ranges::find(binaries, source.op, &Binary::op); row != binaries.end()) {
      std::string b = name(source.operands[1]);
      // IREE takes a shift's count as an i32.
      if (row->stem.starts_with("sh"))
        b = masked(narrowed(source.operands[1]), ir::bit_width(type));
      return fmt::format("vm.{0}.{1}{2} {3}, {4} : {1}", row->stem, type_name(type), row->sign, a, b);
    }

    const auto helper = [&](std::string_view callee, const std::string& position) {
      return fmt::format("vm.call @{}({}) : (i32) -> i32", callee, position);
    };
    switch (source.op) {
    case Op::Const:
      return context_.options.opaque_constants ? barrier(constant(type, source.immediate), type)
                                               : literal(type, source.immediate);
    case Op::Copy:
      return source.immediate % 2 == 0 ? barrier(a, type) : select(constant(Type::I32, 1), a, a, type);
    case Op::Not:
      return type == Type::I1 ? fmt::format("vm.xor.i32 {}, {} : i32", a, constant(Type::I32, 1))
                              : fmt::format("vm.not.{0} {1} : {0}", type_name(type), a);
    case Op::PopCount: {
      const std::string count = fmt::format("vm.call @popcount({}) : (i64) -> i64", widened(source.operands[0]));
      return type == Type::I64 ? count : fmt::format("vm.trunc.i64.i32 {} : i64 -> i32", temporary(count));
    }
    case Op::Select:
      return select(a, name(source.operands[1]), name(source.operands[2]), result);
    case Op::ZExt:
      return result == Type::I64 ? fmt::format("vm.ext.i32.i64.u {} : i32 -> i64", a)
                                 : fmt::format("vm.cmp.nz.i32 {} : i32", a);
    case Op::SExt: {
      const std::string negated =
          type == Type::I1 ? fmt::format("vm.sub.i32 {}, {} : i32", constant(Type::I32, 0), a) : "";
      return result == Type::I32
                 ? negated
                 : fmt::format("vm.ext.i32.i64.s {} : i32 -> i64", type == Type::I1 ? temporary(negated) : a);
    }
    case Op::Trunc:
      return result == Type::I1 ? mask(narrowed(source.operands[0]), 2)
                                : fmt::format("vm.trunc.i64.i32 {} : i64 -> i32", a);
    case Op::Box: {
      const std::string bytes = constant(Type::I64, 4);
      return fmt::format("vm.buffer.alloc {}, {} : !vm.buffer", bytes, constant(Type::I32, 4));
    }
    case Op::Unbox:
      return fmt::format("vm.buffer.load.i32 {}[{}] : !vm.buffer -> i32", a, constant(Type::I64, 0));
    case Op::LaneId:
      return helper("lane_word", constant(Type::I32, source.immediate));
    case Op::GroupId:
      return helper("lane_word", constant(Type::I32, first_group_id_word + source.immediate));
    case Op::LaneInput:
      return helper("lane_word", constant(Type::I32, first_input_word + source.immediate));
    case Op::Input:
      return helper("word", constant(Type::I32, source.immediate));
    case Op::InputAt:
      return helper("word", masked(a, context_.subject.inputs.uniform.size()));
    case Op::Load:
      return helper("load", masked(a, context_.subject.program.array_words));
    default:
      broken_invariant("the op has a spelling in IREE");
    }
  }

  void call(ir::FunctionId callee, Values arguments, std::span<const std::string> results) {
    const std::vector<Type>& result_types = context_.subject.program.functions[callee].result_types;
    if (!context_.yieldable(callee))
      return line("{}{}vm.call {}({}) : ({}) -> ({})", join(results, ", "), results.empty() ? "" : " = ",
                  context_.symbol(callee), names(arguments), types(arguments), type_list(result_types));
    const std::string resume = fresh("^t");
    line("{}",
         yieldable_call(context_.symbol(callee), names(arguments), types(arguments), resume, type_list(result_types)));
    start_block(resume, declarations(results, result_types));
  }

  /// IREE has no indirect call, so a table branches to a call of each callee.
  void dispatch(const ir::Instruction& source) {
    std::vector<std::string> arms(source.callees.size());
    std::ranges::generate(arms, [&] { return fresh("^t"); });
    const std::string after = fresh("^t");
    branch_table(masked(name(source.operands[0]), arms.size()), arms.back(), arms);
    for (size_t i = 0; i < arms.size(); ++i) {
      start_block(arms[i]);
      std::vector<std::string> results(source.results.size());
      std::ranges::generate(results, [&] { return fresh("%t"); });
      call(source.callees[i], Values(source.operands).subspan(1), results);
      line("vm.br {}", with_arguments(after, join(results, ", "), source.results));
    }
    start_block(after, declared(source.results));
  }

  void terminator(const ir::Terminator& source) {
    std::vector<std::string> edges;
    edges.reserve(source.edges.size());
    for (const ir::Edge& edge : source.edges)
      edges.push_back(with_arguments(fmt::format("^b{}", index(edge.target)), names(edge.arguments), edge.arguments));
    switch (source.kind) {
    case ir::TerminatorKind::Br:
      return line("vm.br {}", edges[0]);
    case ir::TerminatorKind::CondBr:
      return line("vm.cond_br {}, {}, {}", name(source.operands[0]), edges[0], edges[1]);
    case ir::TerminatorKind::Switch:
      return switch_on(source, edges);
    case ir::TerminatorKind::Yield:
      // IREE's yield carries no value, so the value is recorded first.
      record(ir::Tag::Yield, source.operands[0]);
      return line("vm.yield {}", edges[0]);
    case ir::TerminatorKind::Return:
      return line("vm.return{}", source.operands.empty()
                                     ? ""
                                     : fmt::format(" {} : {}", names(source.operands), types(source.operands)));
    case ir::TerminatorKind::Unreachable:
      return line("vm.fail {}, \"unreachable\"", constant(Type::I32, 1));
    }
  }

  void switch_on(const ir::Terminator& source, std::span<const std::string> edges) {
    const std::vector<uint32_t>& values = source.case_values;
    const auto matches = [&](size_t i) {
      return temporary(
          fmt::format("vm.cmp.eq.i32 {}, {} : i32", name(source.operands[0]), constant(Type::I32, values[i])));
    };
    if (!context_.options.branch_tables || values.empty()) {
      for (size_t i = 0; i < values.size(); ++i) {
        const std::string next = fresh("^t");
        line("vm.cond_br {}, {}, {}", matches(i), edges[i + 1], next);
        start_block(next);
      }
      return line("vm.br {}", edges[0]);
    }
    // A table is dense, so first find the value's position.
    std::string position = constant(Type::I32, values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      const std::string found = matches(i);
      position = temporary(select(found, constant(Type::I32, i), position, Type::I32));
    }
    branch_table(position, edges[0], edges.subspan(1));
  }

  void branch_table(const std::string& position, const std::string& otherwise, std::span<const std::string> arms) {
    std::string rows = "default: " + otherwise;
    for (size_t i = 0; i < arms.size(); ++i)
      rows += fmt::format(", {}: {}", i, arms[i]);
    line("vm.br_table {} {{ {} }}", position, rows);
  }

  void record(ir::Tag tag, ValueId value) {
    const std::string wide = widened(value);
    line("vm.call @record({}, {}) : (i64, i64) -> ()", constant(Type::I64, std::to_underlying(tag)), wide);
  }

  static std::string literal(Type type, uint64_t bits) {
    return fmt::format("vm.const.{} {}", type_name(type), ir::sign_extend(bits, type == Type::I64 ? type : Type::I32));
  }
  static std::string barrier(const std::string& value, Type type) {
    return fmt::format("vm.optimization_barrier {} : {}", value, type_name(type));
  }
  static std::string select(const std::string& condition, const std::string& a, const std::string& b, Type type) {
    return fmt::format("vm.select.{} {}, {}, {} : {}", type == Type::Ref ? "ref" : type_name(type), condition, a, b,
                       type_name(type));
  }
  std::string mask(const std::string& value, size_t size) {
    return fmt::format("vm.and.i32 {}, {} : i32", value, constant(Type::I32, size - 1));
  }

  std::string constant(Type type, uint64_t bits) { return temporary(literal(type, bits)); }
  std::string masked(const std::string& value, size_t size) { return temporary(mask(value, size)); }
  std::string widened(ValueId value) {
    return function_.type(value) == Type::I64 ? name(value)
                                              : temporary(fmt::format("vm.ext.i32.i64.u {} : i32 -> i64", name(value)));
  }
  std::string narrowed(ValueId value) {
    return function_.type(value) != Type::I64 ? name(value)
                                              : temporary(fmt::format("vm.trunc.i64.i32 {} : i64 -> i32", name(value)));
  }
  std::string temporary(const std::string& definition) {
    std::string made = fresh("%t");
    line("{} = {}", made, definition);
    return made;
  }

  static std::string name(ValueId value) { return fmt::format("%v{}", index(value)); }
  static std::vector<std::string> names_of(Values values) {
    std::vector<std::string> all(values.size());
    std::ranges::transform(values, all.begin(), name);
    return all;
  }
  static std::string names(Values values) { return join(names_of(values), ", "); }
  std::string types(Values values) const { return type_list(ir::types_of(function_, values)); }
  std::string declared(Values values) const { return declarations(names_of(values), ir::types_of(function_, values)); }
  std::string with_arguments(const std::string& label, const std::string& arguments, Values typed_like) const {
    return typed_like.empty() ? label : fmt::format("{}({} : {})", label, arguments, types(typed_like));
  }

  std::string fresh(std::string_view prefix) { return fmt::format("{}{}", prefix, temporaries_++); }
  void start_block(const std::string& label, const std::string& parameters = {}) {
    text_ += fmt::format("  {}{}:\n", label, parameters.empty() ? "" : "(" + parameters + ")");
  }
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += "    " + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  const CaseContext& context_;
  ir::FunctionId id_;
  const ir::Function& function_;
  std::string text_;
  size_t temporaries_ = 0;
};

} // namespace

std::string yieldable_call(std::string_view callee, std::string_view arguments, std::string_view argument_types,
                           std::string_view resume, std::string_view result_types) {
  return fmt::format(R"("vm.call.yieldable"({})[{}] <{{callee = {}, result_types = [{}]}}> : ({}) -> ())", arguments,
                     resume, callee, result_types, argument_types);
}

std::string emit_function(const CaseContext& context, ir::FunctionId id) { return FunctionEmitter(context, id).run(); }

} // namespace ravel::iree
