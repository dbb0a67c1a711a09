#include "ir/ops.h"

#include <algorithm>
#include <bit>

namespace ravel::ir {
namespace {

using enum Slot;
using enum TypeClass;
using In = const Operands&;
using Bits = uint64_t;

constexpr Bits a(In in) { return in.bits[0]; }
constexpr Bits b(In in) { return in.bits[1]; }
constexpr int64_t signed_a(In in) { return sign_extend(a(in), in.type); }
constexpr int64_t signed_b(In in) { return sign_extend(b(in), in.type); }
constexpr Bits count(In in) { return b(in) & (bit_width(in.type) - 1); }

// clang-format off
constexpr OpInfo table[] = {
  {Op::Const,    "const",    Integer, T,        {},         [](In in) { return in.immediate; }, Immediate::Bits},
  {Op::Poison,   "poison",   Any,     T,        {},         [](In) { return Bits{0}; }, Immediate::None, Effect::Pure, true},
  {Op::Copy,     "copy",     Any,     T,        {T},        a, Immediate::Spelling},
  {Op::Add,      "add",      Word,    T,        {T, T},     [](In in) { return a(in) + b(in); }},
  {Op::Sub,      "sub",      Word,    T,        {T, T},     [](In in) { return a(in) - b(in); }},
  {Op::Mul,      "mul",      Word,    T,        {T, T},     [](In in) { return a(in) * b(in); }},
  {Op::And,      "and",      Integer, T,        {T, T},     [](In in) { return a(in) & b(in); }},
  {Op::Or,       "or",       Integer, T,        {T, T},     [](In in) { return a(in) | b(in); }},
  {Op::Xor,      "xor",      Integer, T,        {T, T},     [](In in) { return a(in) ^ b(in); }},
  {Op::Not,      "not",      Integer, T,        {T},        [](In in) { return ~a(in); }},
  {Op::Shl,      "shl",      Word,    T,        {T, T},     [](In in) { return a(in) << count(in); }},
  {Op::LShr,     "lshr",     Word,    T,        {T, T},     [](In in) { return a(in) >> count(in); }},
  {Op::AShr,     "ashr",     Word,    T,        {T, T},     [](In in) -> Bits { return signed_a(in) >> count(in); }},
  {Op::UMin,     "umin",     Word,    T,        {T, T},     [](In in) { return std::min(a(in), b(in)); }},
  {Op::UMax,     "umax",     Word,    T,        {T, T},     [](In in) { return std::max(a(in), b(in)); }},
  {Op::SMin,     "smin",     Word,    T,        {T, T},     [](In in) -> Bits { return std::min(signed_a(in), signed_b(in)); }},
  {Op::SMax,     "smax",     Word,    T,        {T, T},     [](In in) -> Bits { return std::max(signed_a(in), signed_b(in)); }},
  {Op::PopCount, "popcount", Word,    T,        {T},        [](In in) -> Bits { return std::popcount(a(in)); }},
  {Op::Eq,       "eq",       Integer, I1,       {T, T},     [](In in) -> Bits { return a(in) == b(in); }},
  {Op::Ne,       "ne",       Integer, I1,       {T, T},     [](In in) -> Bits { return a(in) != b(in); }},
  {Op::ULt,      "ult",      Word,    I1,       {T, T},     [](In in) -> Bits { return a(in) < b(in); }},
  {Op::ULe,      "ule",      Word,    I1,       {T, T},     [](In in) -> Bits { return a(in) <= b(in); }},
  {Op::SLt,      "slt",      Word,    I1,       {T, T},     [](In in) -> Bits { return signed_a(in) < signed_b(in); }},
  {Op::SLe,      "sle",      Word,    I1,       {T, T},     [](In in) -> Bits { return signed_a(in) <= signed_b(in); }},
  {Op::Select,   "select",   Any,     T,        {I1, T, T}, [](In in) { return in.bits[a(in) != 0 ? 1 : 2]; }},
  {Op::ZExt,     "zext",     Integer, Wider,    {T},        a},
  {Op::SExt,     "sext",     Integer, Wider,    {T},        [](In in) -> Bits { return signed_a(in); }},
  {Op::Trunc,    "trunc",    Word,    Narrower, {T},        a},
  {Op::Box,      "box",      Unused,  Ref,      {I32},      a},
  {Op::Unbox,    "unbox",    Unused,  I32,      {Ref},      a},

  {Op::LaneId,       "lane_id",       Unused,  I32,  {},         nullptr, Immediate::Dimension, Effect::ReadsLaunch},
  {Op::GroupId,      "group_id",      Unused,  I32,  {},         nullptr, Immediate::Dimension, Effect::ReadsLaunch},
  {Op::Input,        "input",         Unused,  I32,  {},         nullptr, Immediate::InputWord, Effect::ReadsLaunch},
  {Op::InputAt,      "input_at",      Unused,  I32,  {I32},      nullptr, Immediate::None,      Effect::ReadsLaunch},
  {Op::LaneInput,    "lane_input",    Unused,  I32,  {},         nullptr, Immediate::LaneWord,  Effect::ReadsLaunch},
  {Op::Load,         "load",          Unused,  I32,  {I32},      nullptr, Immediate::None,      Effect::ReadsArray},
  {Op::Store,        "store",         Unused,  None, {I32, I32}, nullptr, Immediate::None,      Effect::WritesArray},
  {Op::Emit,         "emit",          Integer, None, {T},        nullptr, Immediate::None,      Effect::WritesTrace},
  {Op::Yielded,      "yielded",       Integer, None, {T},        nullptr, Immediate::None,      Effect::WritesTrace, true},
  {Op::Call,         "call",          Unused,  None, {},         nullptr, Immediate::None,      Effect::Calls},
  {Op::CallIndirect, "call_indirect", Unused,  None, {},         nullptr, Immediate::None,      Effect::Calls},
};
// clang-format on

static_assert(std::ranges::all_of(table, [](const OpInfo& row) { return &row == table + static_cast<size_t>(row.op); }),
              "rows stand in the order of Op");

} // namespace

std::span<const OpInfo> op_table() { return table; }

const OpInfo& info(Op op) { return table[static_cast<size_t>(op)]; }

std::optional<Op> find_op(std::string_view name) {
  const auto* row = std::ranges::find(table, name, &OpInfo::name);
  return row == std::end(table) ? std::nullopt : std::optional(row->op);
}

bool admits(TypeClass types, Type type) {
  return types == Any || (types == Integer && type != Type::Ref) ||
         (types == Word && (type == Type::I32 || type == Type::I64));
}

bool fits(Slot slot, Type t, Type type) {
  switch (slot) {
  case None:
    return false;
  case T:
    return type == t;
  case I1:
    return type == Type::I1;
  case I32:
    return type == Type::I32;
  case Ref:
    return type == Type::Ref;
  case Wider:
    return type != Type::Ref && bit_width(type) > bit_width(t);
  case Narrower:
    return type != Type::Ref && bit_width(type) < bit_width(t);
  }
  std::unreachable();
}

} // namespace ravel::ir
