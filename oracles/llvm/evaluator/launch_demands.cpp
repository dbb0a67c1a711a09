#include "oracles/llvm/evaluator/launch_demands.h"

#include "support/text.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>

#include <algorithm>
#include <span>

namespace ravel::llvm_ir {
namespace {

/// Reads the numbers of an attribute such as `"1,256"` into `places`, one each.
void read_numbers(const llvm::Function& function, llvm::StringRef attribute, std::span<uint32_t* const> places) {
  const std::vector<std::string> words = split(function.getFnAttribute(attribute).getValueAsString(), ',');
  for (size_t n = 0; n < std::min(words.size(), places.size()); ++n)
    *places[n] = static_cast<uint32_t>(parse_unsigned(trim(words[n])).value_or(*places[n]));
}

std::optional<ir::Dimensions> required_group_size(const llvm::Function& kernel) {
  const llvm::MDNode* node = kernel.getMetadata("reqd_work_group_size");
  ir::Dimensions size{};
  if (!node || node->getNumOperands() != size.size())
    return std::nullopt;
  for (uint32_t d = 0; d < size.size(); ++d)
    if (const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node->getOperand(d)))
      size[d] = static_cast<uint32_t>(number->getLimitedValue(ir::max_group_lanes + 1));
  return size;
}

} // namespace

Result<> LaunchDemands::allow(const ir::Launch& launch) const {
  if (group_size && launch.group_size != *group_size)
    return error("launch= must have the kernel's reqd_work_group_size, {}x{}x{}", (*group_size)[0], (*group_size)[1],
                 (*group_size)[2]);
  if (const uint32_t lanes = launch.lanes_per_group();
      lanes < std::max(min_group_lanes, 1U) || lanes > std::min(max_group_lanes, ir::max_group_lanes))
    return error("launch= has {} lanes in a group, and the kernel's amdgpu-flat-work-group-size is {} to {}", lanes,
                 min_group_lanes, max_group_lanes);
  if (launch.group_count != fit(launch).group_count)
    return error("launch= has more groups than the kernel's amdgpu-max-num-workgroups");
  return {};
}

ir::Launch LaunchDemands::fit(ir::Launch launch) const {
  const uint32_t lanes = std::max(min_group_lanes, std::min(launch.lanes_per_group(), max_group_lanes));
  launch.group_size = group_size.value_or(ir::Dimensions{lanes, 1, 1});
  for (size_t d = 0; d < max_group_count.size(); ++d)
    if (max_group_count[d] != 0)
      launch.group_count[d] = std::min(launch.group_count[d], max_group_count[d]);
  return launch;
}

LaunchDemands read_launch_demands(const llvm::Function& function) {
  LaunchDemands demands{.group_size = required_group_size(function)};
  read_numbers(function, "amdgpu-flat-work-group-size", std::array{&demands.min_group_lanes, &demands.max_group_lanes});
  auto& [x, y, z] = demands.max_group_count;
  read_numbers(function, "amdgpu-max-num-workgroups", std::array{&x, &y, &z});
  return demands;
}

} // namespace ravel::llvm_ir
