#include "oracles/amdgpu/chip_names.h"

namespace ravel::amdgpu {
namespace {

constexpr std::string_view unnumbered[] = {
    "generic", "generic-hsa", "tahiti",  "pitcairn", "verde",   "oland", "hainan", "kaveri",    "hawaii",
    "kabini",  "mullins",     "bonaire", "carrizo",  "iceland", "tonga", "fiji",   "polaris10", "polaris11",
    "stoney",  "tongapro",    "r600",    "r630",     "rs880",   "rv670", "rv710",  "rv730",     "rv770",
    "cedar",   "cypress",     "juniper", "redwood",  "sumo",    "barts", "caicos", "cayman",    "turks"};

/// The chip that stands in for each prefix of a name. The first row that fits counts, and any other name gets the
/// oldest chip.
constexpr std::pair<std::string_view, std::string_view> stand_ins[] = {
    {"gfx908", "gfx90a"}, {"gfx94", "gfx942"},  {"gfx9-4", "gfx942"}, {"gfx95", "gfx950"},
    {"gfx10", "gfx1030"}, {"gfx11", "gfx1100"}, {"gfx1", "gfx1200"}};

constexpr std::string_view features_of_all[] = {
    "+promote-alloca", "-promote-alloca",      "+load-store-opt",        "-load-store-opt",       "+enable-ds128",
    "-enable-ds128",   "+enable-flat-scratch", "+unaligned-access-mode", "-unaligned-access-mode"};
constexpr std::string_view features_of_some[] = {"+cumode",          "-cumode",        "+xnack",       "-xnack",
                                                 "+sramecc",         "-sramecc",       "+real-true16", "-real-true16",
                                                 "-packed-fp32-ops", "+precise-memory"};

} // namespace

bool is_unnumbered_chip(std::string_view name) { return std::ranges::count(unnumbered, name) != 0; }

const Chip& nearest_chip(std::string_view name) {
  if (const Chip* chip = find_chip(name))
    return *chip;
  const auto* row = std::ranges::find_if(stand_ins, [&](const auto& other) { return name.starts_with(other.first); });
  return *find_chip(row == std::end(stand_ins) ? "gfx900" : row->second);
}

std::string chip_prefix_in_triple(std::string_view triple) {
  constexpr std::string_view prefix = "amdgpu";
  const std::string_view architecture = triple.substr(0, triple.find('-'));
  if (!architecture.starts_with(prefix) || architecture == prefix)
    return {};
  std::string name = "gfx" + std::string(architecture.substr(prefix.size()));
  std::erase(name, '.');
  return name;
}

bool is_runnable_feature(std::string_view feature, bool on_stand_in) {
  return std::ranges::count(features_of_all, feature) != 0 ||
         (!on_stand_in && std::ranges::count(features_of_some, feature) != 0);
}

} // namespace ravel::amdgpu
