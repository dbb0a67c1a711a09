#include "oracles/iree/evaluate.h"

#include "oracles/iree/read_mlir.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

namespace ravel::iree {
namespace {

using oracles::fail;
using oracles::Kind;
using Words = std::vector<uint64_t>;

/// The first operands of an op, zero-extended, and the first two as signed.
struct In {
  uint64_t a, b, c;
  int64_t signed_a, signed_b;
  uint32_t width;
};

struct PureOp {
  /// The op's name, with T in place of its type, which is i32 or i64.
  std::string_view name;
  uint64_t (*compute)(const In&);
};

constexpr uint64_t flag(bool holds) { return holds ? 1 : 0; }

constexpr auto pure_ops = std::to_array<PureOp>({
    {"vm.add.T", [](const In& in) { return in.a + in.b; }},
    {"vm.sub.T", [](const In& in) { return in.a - in.b; }},
    {"vm.mul.T", [](const In& in) { return in.a * in.b; }},
    {"vm.and.T", [](const In& in) { return in.a & in.b; }},
    {"vm.or.T", [](const In& in) { return in.a | in.b; }},
    {"vm.xor.T", [](const In& in) { return in.a ^ in.b; }},
    {"vm.not.T", [](const In& in) { return ~in.a; }},
    {"vm.shl.T", [](const In& in) { return in.a << in.b % in.width; }},
    {"vm.shr.T.u", [](const In& in) { return in.a >> in.b % in.width; }},
    {"vm.shr.T.s", [](const In& in) { return static_cast<uint64_t>(in.signed_a >> in.b % in.width); }},
    {"vm.min.T.u", [](const In& in) { return std::min(in.a, in.b); }},
    {"vm.max.T.u", [](const In& in) { return std::max(in.a, in.b); }},
    {"vm.min.T.s", [](const In& in) { return in.signed_a < in.signed_b ? in.a : in.b; }},
    {"vm.max.T.s", [](const In& in) { return in.signed_a < in.signed_b ? in.b : in.a; }},
    {"vm.cmp.eq.T", [](const In& in) { return flag(in.a == in.b); }},
    {"vm.cmp.ne.T", [](const In& in) { return flag(in.a != in.b); }},
    {"vm.cmp.nz.T", [](const In& in) { return flag(in.a != 0); }},
    {"vm.cmp.lt.T.u", [](const In& in) { return flag(in.a < in.b); }},
    {"vm.cmp.lte.T.u", [](const In& in) { return flag(in.a <= in.b); }},
    {"vm.cmp.lt.T.s", [](const In& in) { return flag(in.signed_a < in.signed_b); }},
    {"vm.cmp.lte.T.s", [](const In& in) { return flag(in.signed_a <= in.signed_b); }},
    {"vm.select.T", [](const In& in) { return in.a != 0 ? in.b : in.c; }},
    {"vm.select.ref", [](const In& in) { return in.a != 0 ? in.b : in.c; }},
    {"vm.ext.i32.T.u", [](const In& in) { return in.a; }},
    {"vm.ext.i32.T.s", [](const In& in) { return static_cast<uint64_t>(int64_t{static_cast<int32_t>(in.a)}); }},
    {"vm.trunc.i64.T", [](const In& in) { return in.a; }},
    {"vm.optimization_barrier", [](const In& in) { return in.a; }},
});

/// Anything that the module lacks, from a label to an element of a list, throws `std::out_of_range`.
class Evaluator {
public:
  explicit Evaluator(std::string_view text) : module_(read_mlir(text)) {
    for (const Statement& statement : module_.statements) {
      Decoded& decoded = decoded_.emplace_back(std::string(statement.op));
      const size_t narrow = decoded.name.rfind(".i32");
      const size_t wide = decoded.name.rfind(".i64");
      // The last type in a name is that of the op's result, or of what it compares.
      const bool is_narrow = narrow != std::string::npos && (wide == std::string::npos || narrow > wide);
      decoded.width = is_narrow ? 32 : 64;
      if (is_narrow || wide != std::string::npos)
        decoded.name.replace(is_narrow ? narrow : wide, 4, ".T");
      if (const auto* row = std::ranges::find(pure_ops, decoded.name, &PureOp::name); row != pure_ops.end())
        decoded.compute = row->compute;
    }
  }

  OrOutcome<Returned> run(std::string_view symbol, uint64_t steps) {
    enter(symbol, {});
    for (; steps != 0; --steps) {
      const size_t position = ++frames_.back().position;
      const Statement& statement = module_.statements.at(position);
      const Words operands = read(statement.operands);
      if (statement.op == "vm.fail")
        return std::unexpected(fail(Kind::Fault, "the module reaches vm.fail"));
      if (statement.op == "vm.return" && frames_.size() == 1)
        return Returned{operands.size() == 2 ? operands : objects_.at(operands.at(0)), suspensions_};
      if (!transfer(statement, operands) && !compute(statement, decoded_[position], operands))
        return std::unexpected(oracles::undecided(fmt::format("the evaluator has no {}", statement.op)));
    }
    return std::unexpected(fail(Kind::Hang, "the module does not finish"));
  }

private:
  struct Decoded {
    std::string name;
    uint32_t width = 64;
    uint64_t (*compute)(const In&) = nullptr;
  };
  struct Frame {
    size_t function;
    /// The position of the statement that the frame ran last.
    size_t position;
    std::unordered_map<std::string_view, uint64_t> values;
  };

  bool transfer(const Statement& statement, const Words& operands) {
    const std::vector<Successor>& successors = statement.successors;
    if (statement.op == "vm.br" || statement.op == "vm.yield") {
      suspensions_ += statement.op == "vm.yield" ? 1 : 0;
      branch(successors.at(0));
    } else if (statement.op == "vm.cond_br") {
      branch(successors.at(operands.at(0) != 0 ? 0 : 1));
    } else if (statement.op == "vm.br_table") {
      branch(successors.at(operands.at(0) + 1 < successors.size() ? operands[0] + 1 : 0));
    } else if (statement.op.starts_with("vm.call")) {
      enter(statement.symbol, operands);
    } else if (statement.op == "vm.return") {
      frames_.pop_back();
      const Statement& call = module_.statements[frames_.back().position];
      if (!call.successors.empty())
        go_to(call.successors[0].label);
      define(operands);
    } else {
      return false;
    }
    return true;
  }

  bool compute(const Statement& statement, const Decoded& op, const Words& operands) {
    const auto operand = [&](size_t i) { return i < operands.size() ? operands[i] : 0; };
    const uint32_t spare = 64 - op.width;
    const auto as_signed = [&](uint64_t bits) { return static_cast<int64_t>(bits << spare) >> spare; };
    const auto give = [&](uint64_t bits) { define({bits << spare >> spare}); };
    const auto object = [&](size_t i) -> Words& { return objects_.at(operand(i)); };
    const auto make = [&](Words words) {
      objects_.push_back(std::move(words));
      give(objects_.size() - 1);
    };
    if (op.compute != nullptr)
      give(op.compute({operand(0), operand(1), operand(2), as_signed(operand(0)), as_signed(operand(1)), op.width}));
    else if (op.name == "vm.const.T")
      give(static_cast<uint64_t>(statement.numbers.at(0)));
    else if (op.name.starts_with("vm.global.load."))
      give(globals_.at(statement.symbol));
    else if (op.name.starts_with("vm.global.store."))
      globals_[statement.symbol] = operand(0);
    else if (op.name == "vm.const.ref.rodata")
      make(read_only_data(statement.symbol));
    else if (op.name == "vm.buffer.alloc")
      make(Words(operand(0) / sizeof(uint32_t)));
    else if (op.name == "vm.buffer.load.T")
      give(object(0).at(operand(1)));
    else if (op.name == "vm.buffer.store.T")
      object(1).at(operand(2)) = operand(0);
    else if (op.name == "vm.list.alloc")
      make({});
    else if (op.name == "vm.list.size")
      give(object(0).size());
    else if (op.name == "vm.list.resize")
      object(0).resize(operand(1));
    else if (op.name == "vm.list.set.T")
      object(0).at(operand(1)) = operand(2);
    else
      return false;
    return true;
  }

  Words read_only_data(std::string_view symbol) const {
    const std::vector<int64_t>& numbers = module_.statements[module_.symbols.at(symbol)].numbers;
    // The last number is left out, since it is the length in the data's type.
    return {numbers.begin(), numbers.end() - (numbers.empty() ? 0 : 1)};
  }

  void enter(std::string_view symbol, const Words& arguments) {
    const size_t function = module_.symbols.at(symbol);
    frames_.push_back({function, function});
    define(arguments);
  }
  void go_to(std::string_view label) { frames_.back().position = module_.blocks.at({frames_.back().function, label}); }
  void branch(const Successor& successor) {
    const Words arguments = read(successor.arguments);
    go_to(successor.label);
    define(arguments);
  }

  Words read(const Names& names) const {
    Words values(names.size());
    std::ranges::transform(names, values.begin(),
                           [&](std::string_view name) { return frames_.back().values.at(name); });
    return values;
  }
  /// Sets the results of the current statement.
  void define(const Words& values) {
    const Names& names = module_.statements[frames_.back().position].results;
    for (size_t i = 0; i < names.size(); ++i)
      frames_.back().values[names[i]] = values.at(i);
  }

  MlirModule module_;
  std::vector<Decoded> decoded_;
  std::vector<Frame> frames_;
  std::map<std::string_view, uint64_t> globals_;
  /// Lists and buffers. A reference is a position here.
  std::vector<Words> objects_;
  uint64_t suspensions_ = 0;
};

} // namespace

OrOutcome<Returned> evaluate(std::string_view mlir, std::string_view function, uint64_t steps) {
  try {
    return Evaluator(mlir).run(fmt::format("@{}", function), steps);
  } catch (const std::out_of_range&) {
    return std::unexpected(fail(Kind::Fault, "the module uses a name or an element that it lacks"));
  }
}

} // namespace ravel::iree
