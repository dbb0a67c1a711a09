#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"
#include "oracles/cured_check.h"
#include "oracles/cures/rewriting.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  const Results met = results_where(subject, [](ir::Op op, ir::Type type, uint64_t left, uint64_t count) {
    return op == ir::Op::AShr && count % 8 == 0 && (is_vector(type) || sign_extend(left, type) < 0);
  });
  return hide_operand(subject, 1, [&](ir::FunctionId function, const ir::Function&, const ir::Instruction& shift) {
    return shift.op == ir::Op::AShr && met.contains({function, shift.results[0]});
  });
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  const auto permutes = [](const std::string& line) { return line.starts_with("v_perm_b32"); };
  if (request.input.format != oracles::Format::Case)
    return false;
  auto cured = oracles::rewritten({.rewrite = rewrite}, request.input.subject);
  if (!cured || std::ranges::none_of(listing(oracle, request), permutes))
    return false;
  request.input = *std::move(cured);
  return true;
}

} // namespace

/// Instruction selection turns bytes that are joined by `or` into a `v_perm_b32`, and assumes that the bytes which an
/// arithmetic shift brings in are zero. Where the code has that instruction, this hides the count of each shift that
/// moves a negative number by whole bytes.
oracles::Cure signed_shift_as_bytes() { return {.name = "signed-shift-as-bytes", .adjust = adjust}; }

} // namespace ravel::cures
