#include "oracles/llvm/cfg/safe_passes.h"

#include "oracles/llvm/cfg/passes.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace ravel::llvm_ir {
namespace {

/// The names that are safe besides those that a campaign draws: the adaptors that nest passes, the standard pipelines,
/// and common transformations.
constexpr std::string_view other_names =
    "module cgscc function loop loop-mssa default thinlto thinlto-pre-link lto lto-pre-link verify "
    "aggressive-instcombine always-inline argpromotion bdce consthoist dce deadargelim div-rem-pairs flattencfg "
    "float2int function-attrs globaldce globalopt infer-address-spaces inline instnamer instsimplify ipsccp "
    "loop-distribute loop-flatten loop-fusion loop-instsimplify loop-interchange loop-load-elim loop-predication "
    "loop-sink loop-unroll-and-jam loop-unroll-full loop-versioning lower-invoke lowerswitch mem2reg memcpyopt "
    "mergefunc mergeicmps mldst-motion nary-reassociate newgvn reassociate scalarizer slp-vectorizer slsr "
    "unreachableblockelim vector-combine";

std::set<std::string> safe_names() {
  std::set<std::string> names;
  for (const std::vector<std::string>& list : {drawn_passes(), split(other_names, ' ')})
    names.insert(list.begin(), list.end());
  return names;
}

} // namespace

bool is_safe_pipeline(std::string_view pipeline) {
  static const std::set<std::string> names = safe_names();
  // LLVM cuts a pipeline at each comma and parenthesis, even within a pass's angle brackets. None of the safe passes
  // has a parameter that names a file.
  std::string items(pipeline);
  std::ranges::replace_if(items, [](char c) { return c == '(' || c == ')'; }, ',');
  return std::ranges::all_of(split(items, ','),
                             [](const std::string& item) { return names.contains(item.substr(0, item.find('<'))); });
}

} // namespace ravel::llvm_ir
