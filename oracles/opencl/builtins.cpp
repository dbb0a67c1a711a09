#include "oracles/opencl/builtins.h"

#include "support/replace.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace ravel::opencl {
namespace {

/// Sets of types, as bits.
enum Kinds : uint8_t {
  Narrow = 1,
  Word = 2,
  Long = 4,
  Float = 8,
  Wide = Word | Long,
  Integer = Narrow | Wide,
  Number = Integer | Float,
  /// For a function that has no overloads.
  Untyped = 0,
};

struct Scalar {
  std::string_view name;
  Kinds kind;
  std::string_view bits;
  /// The unsigned type of the same width, and the type that holds a product of two values.
  std::string_view unsigned_name;
  std::string_view doubled;
  std::string_view least;
  std::string_view most;
  /// The suffix of Clang's builtins for this type, as the `f` in `__builtin_fabsf`.
  std::string_view suffix;
};

constexpr Scalar scalars[] = {
    {"char", Narrow, "8", "uchar", "int", "CHAR_MIN", "CHAR_MAX", ""},
    {"uchar", Narrow, "8", "uchar", "uint", "0", "UCHAR_MAX", ""},
    {"short", Narrow, "16", "ushort", "int", "SHRT_MIN", "SHRT_MAX", ""},
    {"ushort", Narrow, "16", "ushort", "uint", "0", "USHRT_MAX", ""},
    {"int", Word, "32", "uint", "long", "", "", ""},
    {"uint", Word, "32", "uint", "ulong", "", "", ""},
    {"long", Long, "64", "ulong", "", "", "", "l"},
    {"ulong", Long, "64", "ulong", "", "", "", "l"},
    {"half", Float, "16", "ushort", "", "", "", "f16"},
    {"float", Float, "32", "uint", "", "", "", "f"},
    {"double", Float, "64", "ulong", "", "", "", ""},
};

/// In a row, `$T` is the type, `$U` its unsigned twin, `$D` the doubled type, `$W` its bits, `$MIN` and `$MAX` its
/// range, `$F` the suffix of its builtins, and `$P` a pointer to it in global or in local memory.
struct Row {
  std::string_view name;
  Kinds kinds;
  std::string_view result;
  std::string_view parameters;
  std::string_view body;
};

constexpr std::string_view one = "$T a";
constexpr std::string_view two = "$T a, $T b";
constexpr std::string_view three = "$T a, $T b, $T c";
constexpr std::string_view update = "$P p, $T a";

/// A built-in function that takes a dimension. `$X` is the dimension's letter.
struct LaunchRow {
  std::string_view name;
  std::string_view value;
  std::string_view beyond;
};

constexpr LaunchRow launch_rows[] = {
    {"get_local_id", "__builtin_amdgcn_workitem_id_$X()", "0"},
    {"get_group_id", "__builtin_amdgcn_workgroup_id_$X()", "0"},
    {"get_global_id",
     "__builtin_amdgcn_workgroup_id_$X() * __builtin_amdgcn_workgroup_size_$X() + __builtin_amdgcn_workitem_id_$X()",
     "0"},
    {"get_local_size", "__builtin_amdgcn_workgroup_size_$X()", "1"},
    {"get_global_size", "__builtin_amdgcn_grid_size_$X()", "1"},
    {"get_num_groups", "__builtin_amdgcn_grid_size_$X() / __builtin_amdgcn_workgroup_size_$X()", "1"},
    {"get_global_offset", "0", "0"},
};

constexpr Row rows[] = {
    // Ravel launches every kernel in three dimensions.
    {"get_work_dim", Untyped, "uint", "void", "return 3;"},
    {"barrier", Untyped, "void", "cl_mem_fence_flags flags",
     R"(__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); __builtin_amdgcn_s_barrier(); )"
     R"(__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");)"},
    {"mem_fence", Untyped, "void", "cl_mem_fence_flags flags",
     R"(__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");)"},

    {"min", Number, "$T", two, "return b < a ? b : a;"},
    {"max", Number, "$T", two, "return a < b ? b : a;"},
    {"clamp", Number, "$T", three, "return a < b ? b : c < a ? c : a;"},
    {"abs", Integer, "$U", one, "return a < 0 ? -($U)a : a;"},
    {"abs_diff", Integer, "$U", two, "return a < b ? ($U)b - ($U)a : ($U)a - ($U)b;"},
    {"hadd", Integer, "$T", two, "return (a >> 1) + (b >> 1) + (a & b & 1);"},
    {"rhadd", Integer, "$T", two, "return (a >> 1) + (b >> 1) + ((a | b) & 1);"},
    {"popcount", Integer, "$T", one, "return __builtin_popcount$F(($U)a);"},
    {"clz", Narrow, "$T", one, "return a ? __builtin_clz(($U)a) - (32 - $W) : $W;"},
    {"clz", Wide, "$T", one, "return a ? __builtin_clz$F(a) : $W;"},
    {"ctz", Integer, "$T", one, "return a ? __builtin_ctz$F(a) : $W;"},
    {"rotate", Integer, "$T", two, "return __builtin_rotateleft$W(a, b);"},
    {"bitselect", Integer, "$T", three, "return (a & ~c) | (b & c);"},
    {"mul24", Word, "$T", two, "return a * b;"},
    {"mad24", Word, "$T", three, "return a * b + c;"},
    {"mul_hi", Narrow, "$T", two, "return ($D)a * b >> $W;"},
    {"mul_hi", Word, "$T", two, "return ($D)a * b >> $W;"},
    {"mul_hi", Long, "$T", two,
     "ulong x = a, y = b, m = (x >> 32) * (uint)y + ((ulong)(uint)x * (uint)y >> 32), n = (uint)x * (y >> 32) + "
     "(uint)m; return (x >> 32) * (y >> 32) + (m >> 32) + (n >> 32) - (a < 0 ? y : 0) - (b < 0 ? x : 0);"},
    // Releases differ in whether the elementwise builtins promote a narrow scalar first.
    {"add_sat", Narrow, "$T", two, "int r = a + b; return r < $MIN ? $MIN : r > $MAX ? $MAX : r;"},
    {"sub_sat", Narrow, "$T", two, "int r = a - b; return r < $MIN ? $MIN : r > $MAX ? $MAX : r;"},
    {"add_sat", Wide, "$T", two, "return __builtin_elementwise_add_sat(a, b);"},
    {"sub_sat", Wide, "$T", two, "return __builtin_elementwise_sub_sat(a, b);"},

    {"fabs", Float, "$T", one, "return __builtin_fabs$F(a);"},
    {"floor", Float, "$T", one, "return __builtin_floor$F(a);"},
    {"ceil", Float, "$T", one, "return __builtin_ceil$F(a);"},
    {"trunc", Float, "$T", one, "return __builtin_trunc$F(a);"},
    {"rint", Float, "$T", one, "return __builtin_rint$F(a);"},
    {"sqrt", Float, "$T", one, "return __builtin_sqrt$F(a);"},
    {"fmin", Float, "$T", two, "return __builtin_fmin$F(a, b);"},
    {"fmax", Float, "$T", two, "return __builtin_fmax$F(a, b);"},
    {"copysign", Float, "$T", two, "return __builtin_copysign$F(a, b);"},
    {"fma", Float, "$T", three, "return __builtin_fma$F(a, b, c);"},
    {"mad", Float, "$T", three, "return a * b + c;"},
    {"mix", Float, "$T", three, "return a + (b - a) * c;"},

    {"atomic_add", Word, "$T", update, "return __atomic_fetch_add(p, a, __ATOMIC_RELAXED);"},
    {"atomic_sub", Word, "$T", update, "return __atomic_fetch_sub(p, a, __ATOMIC_RELAXED);"},
    {"atomic_and", Word, "$T", update, "return __atomic_fetch_and(p, a, __ATOMIC_RELAXED);"},
    {"atomic_or", Word, "$T", update, "return __atomic_fetch_or(p, a, __ATOMIC_RELAXED);"},
    {"atomic_xor", Word, "$T", update, "return __atomic_fetch_xor(p, a, __ATOMIC_RELAXED);"},
    {"atomic_min", Word, "$T", update, "return __atomic_fetch_min(p, a, __ATOMIC_RELAXED);"},
    {"atomic_max", Word, "$T", update, "return __atomic_fetch_max(p, a, __ATOMIC_RELAXED);"},
    {"atomic_xchg", Word, "$T", update, "return __atomic_exchange_n(p, a, __ATOMIC_RELAXED);"},
    {"atomic_inc", Word, "$T", "$P p", "return __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);"},
    {"atomic_dec", Word, "$T", "$P p", "return __atomic_fetch_sub(p, 1, __ATOMIC_RELAXED);"},
    {"atomic_cmpxchg", Word, "$T", "$P p, $T a, $T b",
     "__atomic_compare_exchange_n(p, &a, b, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); return a;"},
};

constexpr uint32_t vector_sizes[] = {2, 3, 4, 8, 16};

using Names = std::set<std::string_view>;

/// The names that a source mentions, and those among them that it calls without defining them. A name in a comment does
/// no harm.
struct Uses {
  Names words;
  Names calls;
};

/// Whether the text after a function's name is its parameters and then its body.
bool starts_definition(std::string_view text) {
  size_t depth = 0;
  for (size_t at = 0; at < text.size() && text[at] != ';'; ++at)
    if (text[at] == '(')
      ++depth;
    else if (text[at] == ')' && --depth == 0)
      return trim(text.substr(at + 1)).starts_with('{');
  return false;
}

Uses scan(std::string_view source) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  Uses uses;
  Names defined;
  for (const auto* start = source.begin(); (start = std::find_if(start, source.end(), in_name)) != source.end();) {
    const auto* end = std::find_if_not(start, source.end(), in_name);
    const std::string_view name(start, end);
    uses.words.insert(name);
    if (const std::string_view rest = trim({end, source.end()}); rest.starts_with('('))
      (starts_definition(rest) ? defined : uses.calls).insert(name);
    start = end;
  }
  std::erase_if(uses.calls, [&](std::string_view name) { return defined.contains(name); });
  return uses;
}

std::string definition(std::string_view result, std::string_view name, std::string_view parameters,
                       std::string_view body) {
  return fmt::format("static __attribute__((overloadable, always_inline)) {} {}({}) {{ {} }}\n", result, name,
                     parameters, body);
}

std::string for_type(std::string text, const Scalar& type) {
  for (const auto& [mark, value] : {std::pair("$T", type.name),
                                    {"$U", type.unsigned_name},
                                    {"$D", type.doubled},
                                    {"$W", type.bits},
                                    {"$MIN", type.least},
                                    {"$MAX", type.most},
                                    {"$F", type.suffix}})
    text = replace_all(text, mark, value);
  return text;
}

/// The overload for a vector, which calls the scalar function on each element.
std::string for_vector(const Row& row, uint32_t size) {
  std::vector<std::string> elements(size);
  const std::string names = replace_all(row.parameters, "$T ", "");
  for (uint32_t n = 0; n < size; ++n)
    elements[n] = fmt::format("{}({}.s{:x})", row.name, replace_all(names, ",", fmt::format(".s{:x},", n)), n);
  const std::string result = fmt::format("{}{}", row.result, size);
  return definition(result, row.name, replace_all(row.parameters, "$T", fmt::format("$T{}", size)),
                    fmt::format("return ({})({});", result, join(elements, ", ")));
}

/// Every scalar overload is there, since a call to a missing one would convert its arguments for another. Vectors never
/// convert, so only the vector types that the source names need overloads.
std::string overloads(const Row& row, const Uses& uses) {
  const std::string scalar = definition(row.result, row.name, row.parameters, row.body);
  std::string text = row.kinds == Untyped ? scalar : "";
  for (const Scalar& type : scalars) {
    if ((row.kinds & type.kind) == 0 || (type.name == "half" && !uses.words.contains("cl_khr_fp16")))
      continue;
    if (scalar.contains("$P")) {
      for (const char* pointer : {"volatile global $T *", "volatile local $T *"})
        text += for_type(replace_all(scalar, "$P ", pointer), type);
      continue;
    }
    text += for_type(scalar, type);
    for (const uint32_t size : vector_sizes)
      if (uses.words.contains(fmt::format("{}{}", type.name, size)))
        text += for_type(for_vector(row, size), type);
  }
  return text;
}

/// `convert_int4` and its like, without saturation or a rounding mode.
std::string conversions(const Uses& uses) {
  std::string text;
  for (const Scalar& to : scalars)
    for (const std::string_view size : {"", "2", "3", "4", "8", "16"}) {
      const std::string result = fmt::format("{}{}", to.name, size);
      if (!uses.calls.contains("convert_" + result))
        continue;
      for (const Scalar& from : scalars)
        if (from.name != "half" || uses.words.contains("cl_khr_fp16"))
          text +=
              definition(result, "convert_" + result, fmt::format("{}{} a", from.name, size),
                         size.empty() ? "return a;" : fmt::format("return __builtin_convertvector(a, {});", result));
    }
  return text;
}

} // namespace

std::string builtins_for(std::string_view source) {
  const Uses uses = scan(source);
  std::string text;
  for (const LaunchRow& row : launch_rows)
    if (uses.calls.contains(row.name))
      text += definition("size_t", row.name, "uint d",
                         fmt::format("return d == 0 ? {} : d == 1 ? {} : d == 2 ? {} : {};",
                                     replace_all(row.value, "$X", "x"), replace_all(row.value, "$X", "y"),
                                     replace_all(row.value, "$X", "z"), row.beyond));
  for (const Row& row : rows)
    if (uses.calls.contains(row.name))
      text += overloads(row, uses);
  text += conversions(uses);
  return text.contains("half") ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + text : text;
}

} // namespace ravel::opencl
