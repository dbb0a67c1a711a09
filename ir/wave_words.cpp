#include "ir/wave_words.h"

namespace ravel::ir {
namespace {

constexpr auto combiner_words =
    std::to_array<std::string_view>({"add", "and", "or", "xor", "umin", "umax", "smin", "smax"});
constexpr auto idiom_words =
    std::to_array<std::string_view>({"ballot_bit", "inverse_ballot", "any_and", "all_or", "if_any", "own_shuffle",
                                     "scans", "bound", "count", "uniform", "waterfall", "flagged_waterfall"});
static_assert(combiner_words.size() == combiner_ops.size());
static_assert(idiom_words.size() == std::to_underlying(Idiom::FlaggedWaterfall) + 1);

} // namespace

uint64_t combine(Combiner combiner, Type type, uint64_t a, uint64_t b) {
  return info(op_of(combiner)).compute({.bits = {a, b}, .type = type}) & bit_mask(type);
}

uint64_t identity(Combiner combiner, Type type) {
  switch (combiner) {
  case Combiner::And:
  case Combiner::UMin:
    return bit_mask(type);
  case Combiner::SMin:
    return sign_bit(type) - 1;
  case Combiner::SMax:
    return sign_bit(type);
  default:
    return 0;
  }
}

std::span<const std::string_view> immediate_words(Immediate immediate) {
  if (immediate == Immediate::Combiner)
    return combiner_words;
  if (immediate == Immediate::Idiom)
    return idiom_words;
  return {};
}

} // namespace ravel::ir
