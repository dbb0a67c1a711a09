#include "ir/ops.h"

#include <algorithm>
#include <bit>

namespace ravel::ir {
namespace {

using enum Slot;
using enum TypeClass;
using In = const Operands&;
using Bits = uint64_t;
/// Holds the exact sum of two values, and the exact product of two signed ones.
using Wide = __int128_t;

constexpr Features basic, division{Feature::Division}, arithmetic{Feature::Arithmetic}, bits{Feature::Bits},
    ieee{Feature::Ieee}, frames{Feature::Frames}, waves{Feature::Waves}, meets{Feature::Waves, Feature::ExactWaves},
    shared{Feature::Shared}, atomics{Feature::Shared, Feature::Atomics};

constexpr Bits a(In in) { return in.bits[0]; }
constexpr Bits b(In in) { return in.bits[1]; }
constexpr int64_t signed_a(In in) { return sign_extend(a(in), in.type); }
constexpr int64_t signed_b(In in) { return sign_extend(b(in), in.type); }
constexpr Wide wide_a(In in) { return signed_a(in); }
/// An operand as a shift count or a bit offset: its value modulo the type's width.
constexpr Bits masked(In in, size_t operand) { return in.bits[operand] & (bit_width(in.type) - 1); }
constexpr Bits count(In in) { return masked(in, 1); }

// A division that would have no result, such as one by 0, divides by 1 instead.
constexpr Bits divisor(In in) { return b(in) == 0 ? 1 : b(in); }
constexpr int64_t signed_divisor(In in) {
  return b(in) == 0 || (a(in) == sign_bit(in.type) && signed_b(in) == -1) ? 1 : signed_b(in);
}

struct Range {
  Wide least;
  Wide most;

  constexpr Wide clamp(Wide exact) const { return std::clamp(exact, least, most); }
  constexpr bool lacks(Wide exact) const { return exact < least || exact > most; }
};
constexpr Range unsigned_range(In in) { return {0, bit_mask(in.type)}; }
constexpr Range signed_range(In in) { return {-Wide{sign_bit(in.type)}, sign_bit(in.type) - 1}; }

constexpr Bits unsigned_high(In in) { return (__uint128_t{a(in)} * b(in)) >> bit_width(in.type); }
constexpr Bits funnel(In in, Bits shift) { return ((__uint128_t{a(in)} << bit_width(in.type)) | b(in)) >> shift; }

constexpr Bits reversed(In in) {
  Bits result = 0;
  for (uint32_t n = 0; n < bit_width(in.type); ++n)
    result = (result << 1) | ((a(in) >> n) & 1);
  return result;
}

/// A mask with as many low bits as a bit field has. The field's offset is operand number `offset`, and its length is
/// the next operand. A field that would pass the top of the word ends there.
constexpr Bits field_mask(In in, size_t offset) {
  return ((Bits{1} << masked(in, offset + 1)) - 1) & (bit_mask(in.type) >> masked(in, offset));
}
constexpr Bits signed_field(In in) {
  const Bits mask = field_mask(in, 1);
  const Bits field = (a(in) >> masked(in, 1)) & mask;
  return field > mask / 2 ? field | ~mask : field;
}
constexpr Bits with_field(In in) {
  return a(in) ^ ((a(in) ^ (b(in) << masked(in, 2))) & (field_mask(in, 2) << masked(in, 2)));
}

// clang-format off
constexpr OpInfo table[] = {
  {Op::Const,    "const",    basic, NoRef,      T,        {},                [](In in) { return in.immediate; }, Immediate::Bits},
  {Op::Poison,   "poison",   basic, Any,        T,        {},                [](In) { return Bits{0}; }, Immediate::None, Effect::Pure, true},
  {Op::Copy,     "copy",     basic, Any,        T,        {T},               a, Immediate::Spelling},
  {Op::Add,      "add",      basic, Word,       T,        {T, T},            [](In in) { return a(in) + b(in); }},
  {Op::Sub,      "sub",      basic, Word,       T,        {T, T},            [](In in) { return a(in) - b(in); }},
  {Op::Mul,      "mul",      basic, Word,       T,        {T, T},            [](In in) { return a(in) * b(in); }},
  {Op::And,      "and",      basic, Integer,    T,        {T, T},            [](In in) { return a(in) & b(in); }},
  {Op::Or,       "or",       basic, Integer,    T,        {T, T},            [](In in) { return a(in) | b(in); }},
  {Op::Xor,      "xor",      basic, Integer,    T,        {T, T},            [](In in) { return a(in) ^ b(in); }},
  {Op::Not,      "not",      basic, Integer,    T,        {T},               [](In in) { return ~a(in); }},
  {Op::Shl,      "shl",      basic, Word,       T,        {T, T},            [](In in) { return a(in) << count(in); }},
  {Op::LShr,     "lshr",     basic, Word,       T,        {T, T},            [](In in) { return a(in) >> count(in); }},
  {Op::AShr,     "ashr",     basic, Word,       T,        {T, T},            [](In in) -> Bits { return signed_a(in) >> count(in); }},
  {Op::UMin,     "umin",     basic, Word,       T,        {T, T},            [](In in) { return std::min(a(in), b(in)); }},
  {Op::UMax,     "umax",     basic, Word,       T,        {T, T},            [](In in) { return std::max(a(in), b(in)); }},
  {Op::SMin,     "smin",     basic, Word,       T,        {T, T},            [](In in) -> Bits { return std::min(signed_a(in), signed_b(in)); }},
  {Op::SMax,     "smax",     basic, Word,       T,        {T, T},            [](In in) -> Bits { return std::max(signed_a(in), signed_b(in)); }},
  {Op::PopCount, "popcount", basic, Word,       T,        {T},               [](In in) -> Bits { return std::popcount(a(in)); }},
  {Op::Eq,       "eq",       basic, Comparable, Mask,     {T, T},            [](In in) -> Bits { return a(in) == b(in); }},
  {Op::Ne,       "ne",       basic, Comparable, Mask,     {T, T},            [](In in) -> Bits { return a(in) != b(in); }},
  {Op::ULt,      "ult",      basic, Ordered,    Mask,     {T, T},            [](In in) -> Bits { return a(in) < b(in); }},
  {Op::ULe,      "ule",      basic, Ordered,    Mask,     {T, T},            [](In in) -> Bits { return a(in) <= b(in); }},
  {Op::SLt,      "slt",      basic, Word,       Mask,     {T, T},            [](In in) -> Bits { return signed_a(in) < signed_b(in); }},
  {Op::SLe,      "sle",      basic, Word,       Mask,     {T, T},            [](In in) -> Bits { return signed_a(in) <= signed_b(in); }},
  {Op::Select,   "select",   basic, Any,        T,        {Condition, T, T}, [](In in) { return in.bits[a(in) != 0 ? 1 : 2]; }},
  {Op::ZExt,     "zext",     basic, Integer,    Wider,    {T},               a},
  {Op::SExt,     "sext",     basic, Integer,    Wider,    {T},               [](In in) -> Bits { return signed_a(in); }},
  {Op::Trunc,    "trunc",    basic, Word,       Narrower, {T},               a},
  {Op::Box,      "box",      basic, Unused,     Ref,      {I32},             a},
  {Op::Unbox,    "unbox",    basic, Unused,     I32,      {Ref},             a},

  {Op::UDiv, "udiv", division, Word, T, {T, T}, [](In in) { return a(in) / divisor(in); }},
  {Op::URem, "urem", division, Word, T, {T, T}, [](In in) { return a(in) % divisor(in); }},
  {Op::SDiv, "sdiv", division, Word, T, {T, T}, [](In in) -> Bits { return signed_a(in) / signed_divisor(in); }},
  {Op::SRem, "srem", division, Word, T, {T, T}, [](In in) -> Bits { return signed_a(in) % signed_divisor(in); }},

  {Op::Abs,          "abs",           arithmetic, Word, T,    {T},    [](In in) { return signed_a(in) < 0 ? -a(in) : a(in); }},
  {Op::UMulHigh,     "umul_high",     arithmetic, Word, T,    {T, T}, unsigned_high},
  {Op::SMulHigh,     "smul_high",     arithmetic, Word, T,    {T, T}, [](In in) -> Bits { return (wide_a(in) * signed_b(in)) >> bit_width(in.type); }},
  {Op::UAddSat,      "uadd_sat",      arithmetic, Word, T,    {T, T}, [](In in) -> Bits { return unsigned_range(in).clamp(Wide{a(in)} + b(in)); }},
  {Op::USubSat,      "usub_sat",      arithmetic, Word, T,    {T, T}, [](In in) -> Bits { return unsigned_range(in).clamp(Wide{a(in)} - b(in)); }},
  {Op::SAddSat,      "sadd_sat",      arithmetic, Word, T,    {T, T}, [](In in) -> Bits { return signed_range(in).clamp(wide_a(in) + signed_b(in)); }},
  {Op::SSubSat,      "ssub_sat",      arithmetic, Word, T,    {T, T}, [](In in) -> Bits { return signed_range(in).clamp(wide_a(in) - signed_b(in)); }},
  {Op::UAddOverflow, "uadd_overflow", arithmetic, Word, Mask, {T, T}, [](In in) -> Bits { return unsigned_range(in).lacks(Wide{a(in)} + b(in)); }},
  {Op::USubOverflow, "usub_overflow", arithmetic, Word, Mask, {T, T}, [](In in) -> Bits { return unsigned_range(in).lacks(Wide{a(in)} - b(in)); }},
  {Op::UMulOverflow, "umul_overflow", arithmetic, Word, Mask, {T, T}, [](In in) -> Bits { return unsigned_high(in) != 0; }},
  {Op::SAddOverflow, "sadd_overflow", arithmetic, Word, Mask, {T, T}, [](In in) -> Bits { return signed_range(in).lacks(wide_a(in) + signed_b(in)); }},
  {Op::SSubOverflow, "ssub_overflow", arithmetic, Word, Mask, {T, T}, [](In in) -> Bits { return signed_range(in).lacks(wide_a(in) - signed_b(in)); }},
  {Op::SMulOverflow, "smul_overflow", arithmetic, Word, Mask, {T, T}, [](In in) -> Bits { return signed_range(in).lacks(wide_a(in) * signed_b(in)); }},

  {Op::Clz,        "clz",         bits, Word, T, {T},          [](In in) -> Bits { return bit_width(in.type) - std::bit_width(a(in)); }},
  {Op::Ctz,        "ctz",         bits, Word, T, {T},          [](In in) -> Bits { return std::countr_zero(a(in) | ~bit_mask(in.type)); }},
  {Op::BitReverse, "bit_reverse", bits, Word, T, {T},          reversed},
  {Op::ByteSwap,   "byte_swap",   bits, Word, T, {T},          [](In in) { return std::byteswap(a(in)) >> (64 - bit_width(in.type)); }},
  {Op::FShl,       "fshl",        bits, Word, T, {T, T, T},    [](In in) { return funnel(in, bit_width(in.type) - masked(in, 2)); }},
  {Op::FShr,       "fshr",        bits, Word, T, {T, T, T},    [](In in) { return funnel(in, masked(in, 2)); }},
  {Op::UField,     "ufield",      bits, Word, T, {T, T, T},    [](In in) { return (a(in) >> masked(in, 1)) & field_mask(in, 1); }},
  {Op::SField,     "sfield",      bits, Word, T, {T, T, T},    signed_field},
  {Op::SetField,   "set_field",   bits, Word, T, {T, T, T, T}, with_field},

  {Op::FAdd,     "fadd",     basic, Float, T,          {T, T}},
  {Op::FSub,     "fsub",     basic, Float, T,          {T, T}},
  {Op::FMul,     "fmul",     basic, Float, T,          {T, T}},
  {Op::Fma,      "fma",      basic, Float, T,          {T, T, T}},
  {Op::FDiv,     "fdiv",     ieee,  Float, T,          {T, T}},
  {Op::FSqrt,    "fsqrt",    ieee,  Float, T,          {T}},
  {Op::FNeg,     "fneg",     basic, Float, T,          {T}},
  {Op::FAbs,     "fabs",     basic, Float, T,          {T}},
  {Op::FMin,     "fmin",     basic, Float, T,          {T, T}},
  {Op::FMax,     "fmax",     basic, Float, T,          {T, T}},
  {Op::FFloor,   "ffloor",   basic, Float, T,          {T}},
  {Op::FCeil,    "fceil",    basic, Float, T,          {T}},
  {Op::FTrunc,   "ftrunc",   basic, Float, T,          {T}},
  {Op::FRound,   "fround",   basic, Float, T,          {T}},
  {Op::FEq,      "feq",      basic, Float, Mask,       {T, T}},
  {Op::FNe,      "fne",      basic, Float, Mask,       {T, T}},
  {Op::FLt,      "flt",      basic, Float, Mask,       {T, T}},
  {Op::FLe,      "fle",      basic, Float, Mask,       {T, T}},
  {Op::SToF,     "stof",     basic, Word,  OtherFloat, {T}},
  {Op::UToF,     "utof",     basic, Word,  OtherFloat, {T}},
  {Op::FToS,     "ftos",     basic, Float, AnyWord,    {T}},
  {Op::FToU,     "ftou",     basic, Float, AnyWord,    {T}},
  {Op::FConvert, "fconvert", basic, Float, OtherFloat, {T}},

  {Op::Bitcast,   "bitcast",    basic, Number,    SameSize, {T}},
  {Op::Compose,   "compose",    basic, Composite, T,        {Members}},
  {Op::Extract,   "extract",    basic, Composite, Member,   {T},             nullptr, Immediate::Member},
  {Op::Insert,    "insert",     basic, Composite, T,        {T, Member},     nullptr, Immediate::Member},
  {Op::ExtractAt, "extract_at", basic, Vector,    Member,   {T, I32}},
  {Op::InsertAt,  "insert_at",  basic, Vector,    T,        {T, Member, I32}},
  {Op::Shuffle,   "shuffle",    basic, Vector,    Shuffled, {T, T},          nullptr, Immediate::Picks},

  {Op::Advance, "advance", basic, Pointer,     T,           {T, I32},    nullptr, Immediate::Bytes},
  {Op::Flatten, "flatten", basic, Flattenable, FlatPointer, {T},         [](In in) { return a(in) | (in.type == Type::GlobalPointer ? flat_global_bit : 0); }},
  {Op::Read,    "read",    basic, Pointer,     Stored,      {T},         nullptr, Immediate::Bytes,     Effect::ReadsMemory},
  {Op::Write,   "write",   basic, Writable,    None,        {T, Stored}, nullptr, Immediate::Bytes,     Effect::WritesMemory},

  {Op::WaveLane,    "wave_lane",    waves,   Unused,        I32,  {},            nullptr, Immediate::None,     Effect::ReadsLaunch},
  {Op::WaveEcho,    "wave_echo",    waves,   ScalarInteger, T,    {T},           nullptr, Immediate::Idiom,    Effect::Echoes},
  {Op::Ballot,      "ballot",       meets,   ScalarWord,    T,    {I1},          nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::VoteAny,     "vote_any",     meets,   Unused,        I1,   {I1},          nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::VoteAll,     "vote_all",     meets,   Unused,        I1,   {I1},          nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::VoteEqual,   "vote_equal",   meets,   ScalarInteger, I1,   {T},           nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::Elect,       "elect",        meets,   Unused,        I1,   {},            nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::FirstLane,   "first_lane",   meets,   ScalarInteger, T,    {T},           nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::ReadLane,    "read_lane",    meets,   ScalarInteger, T,    {T, I32},      nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::ShuffleLane, "shuffle_lane", meets,   ScalarInteger, T,    {T, I32},      nullptr, Immediate::None,     Effect::MeetsWave},
  {Op::ShuffleXor,  "shuffle_xor",  meets,   ScalarInteger, T,    {T},           nullptr, Immediate::LaneMask, Effect::MeetsWave},
  {Op::WaveReduce,  "wave_reduce",  meets,   ScalarWord,    T,    {T},           nullptr, Immediate::Combiner, Effect::MeetsWave},
  {Op::WaveScan,    "wave_scan",    meets,   ScalarWord,    T,    {T},           nullptr, Immediate::Combiner, Effect::MeetsWave},
  {Op::WavePrefix,  "wave_prefix",  meets,   ScalarWord,    T,    {T},           nullptr, Immediate::Combiner, Effect::MeetsWave},
  {Op::Barrier,     "barrier",      shared,  Unused,        None, {},            nullptr, Immediate::None,     Effect::MeetsGroup},
  {Op::SharedLoad,  "shared_load",  shared,  ScalarWord,    T,    {I32},         nullptr, Immediate::None,     Effect::ReadsShared},
  {Op::SharedStore, "shared_store", shared,  ScalarWord,    None, {I32, T},      nullptr, Immediate::None,     Effect::WritesShared},
  {Op::Atomic,      "atomic",       atomics, ScalarWord,    None, {I32, T},      nullptr, Immediate::Combiner, Effect::WritesShared},
  {Op::AtomicChain, "atomic_chain", atomics, ScalarWord,    None, {I32, T, I32}, nullptr, Immediate::Combiner, Effect::WritesShared},
  {Op::AtomicFetch, "atomic_fetch", atomics, ScalarWord,    T,    {I32, T},      nullptr, Immediate::Combiner, Effect::WritesShared, true},

  {Op::LaneId,       "lane_id",       basic,  Unused,        I32,  {},         nullptr, Immediate::Dimension, Effect::ReadsLaunch},
  {Op::GroupId,      "group_id",      basic,  Unused,        I32,  {},         nullptr, Immediate::Dimension, Effect::ReadsLaunch},
  {Op::Input,        "input",         basic,  Unused,        I32,  {},         nullptr, Immediate::InputWord, Effect::ReadsLaunch},
  {Op::InputAt,      "input_at",      basic,  Unused,        I32,  {I32},      nullptr, Immediate::None,      Effect::ReadsLaunch},
  {Op::LaneInput,    "lane_input",    basic,  Unused,        I32,  {},         nullptr, Immediate::LaneWord,  Effect::ReadsLaunch},
  {Op::Load,         "load",          basic,  Unused,        I32,  {I32},      nullptr, Immediate::None,      Effect::ReadsMemory},
  {Op::Store,        "store",         basic,  Unused,        None, {I32, I32}, nullptr, Immediate::None,      Effect::WritesMemory},
  {Op::Emit,         "emit",          basic,  ScalarInteger, None, {T},        nullptr, Immediate::None,      Effect::WritesTrace},
  {Op::Yielded,      "yielded",       basic,  ScalarInteger, None, {T},        nullptr, Immediate::None,      Effect::WritesTrace, true},
  {Op::Save,         "save",          frames, Any,           None, {T},        nullptr, Immediate::FrameSlot, Effect::WritesMemory, true},
  {Op::Restore,      "restore",       frames, Any,           T,    {},         nullptr, Immediate::FrameSlot, Effect::ReadsMemory, true},
  {Op::Call,         "call",          basic,  Unused,        None, {},         nullptr, Immediate::None,      Effect::Calls},
  {Op::CallIndirect, "call_indirect", basic,  Unused,        None, {},         nullptr, Immediate::None,      Effect::Calls},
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
  const bool points = kind(type) == TypeKind::Pointer;
  switch (types) {
  case Unused:
    return false;
  case Word:
    return kind(type) == TypeKind::Word;
  case Integer:
    return is_integer(type);
  case Float:
    return kind(type) == TypeKind::Float;
  case Number:
    return is_number(type);
  case Ordered:
    return kind(type) == TypeKind::Word || (points && type != Type::FlatPointer);
  case Comparable:
    return kind(type) == TypeKind::Flag || admits(Ordered, type);
  case NoRef:
    return type != Type::Ref;
  case Any:
    return true;
  case ScalarInteger:
    return is_scalar(type) && is_integer(type);
  case ScalarWord:
    return is_scalar(type) && kind(type) == TypeKind::Word;
  case Vector:
    return is_vector(type);
  case Composite:
    return !is_scalar(type);
  case Pointer:
    return points;
  case Writable:
    return points && type != Type::UniformPointer;
  case Flattenable:
    return type == Type::PrivatePointer || type == Type::GlobalPointer;
  }
  std::unreachable();
}

bool fits(Slot slot, Type t, Type type, uint64_t position) {
  const bool as_long = length(type) == length(t);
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
  case FlatPointer:
    return type == Type::FlatPointer;
  case Mask:
    return as_long && kind(type) == TypeKind::Flag;
  case Wider:
    return as_long && is_integer(type) && bit_width(type) > bit_width(t);
  case Narrower:
    return as_long && is_integer(type) && bit_width(type) < bit_width(t);
  case AnyWord:
    return as_long && kind(type) == TypeKind::Word;
  case OtherFloat:
    return as_long && kind(type) == TypeKind::Float && type != t;
  case Condition:
    return type == Type::I1 || (is_vector(t) && fits(Mask, t, type));
  case Stored:
    return is_number(type);
  case SameSize:
    return is_number(type) && type != t && byte_size(type) == byte_size(t);
  case Member:
  case Members:
    return position < length(t) && type == member(t, static_cast<uint32_t>(position));
  case Shuffled:
    return is_vector(type) && element(type) == element(t);
  }
  std::unreachable();
}

} // namespace ravel::ir
