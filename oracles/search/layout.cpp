#include "oracles/search/layout.h"

#include <algorithm>

namespace ravel::search {
namespace {

constexpr uint32_t max_period = 64;

std::optional<std::vector<Scalar>> layout_with_period(const std::map<uint32_t, Scalar>& reads, uint32_t period) {
  std::map<uint32_t, Scalar> fields;
  for (const auto& [offset, scalar] : reads)
    if (fields.try_emplace(offset % period, scalar).first->second != scalar)
      return std::nullopt;
  std::vector<Scalar> layout;
  uint32_t end = 0;
  const auto pad_to = [&](uint32_t offset) {
    for (; end < offset; end += layout.back().bytes)
      layout.push_back({end % 4 == 0 && end + 4 <= offset ? uint8_t{4} : uint8_t{1}});
  };
  for (const auto& [offset, scalar] : fields) {
    if (offset < end || offset + scalar.bytes > period)
      return std::nullopt;
    pad_to(offset);
    layout.push_back(scalar);
    end += scalar.bytes;
  }
  pad_to(period);
  return layout;
}

} // namespace

std::vector<Scalar> guess_layout(const std::map<uint32_t, Scalar>& reads) {
  Scalar commonest;
  size_t most = 0;
  for (const Scalar scalar : {Scalar{4}, {4, true}, {8}, {8, true}, {2}, {2, true}, {1}}) {
    const auto count =
        static_cast<size_t>(std::ranges::count_if(reads, [&](const auto& read) { return read.second == scalar; }));
    if (count > most) {
      commonest = scalar;
      most = count;
    }
  }
  for (uint32_t period = 4; most != reads.size() && period <= max_period; period += 4)
    if (auto layout = layout_with_period(reads, period))
      return *std::move(layout);
  return {commonest};
}

} // namespace ravel::search
