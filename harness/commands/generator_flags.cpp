#include "harness/commands/generator_flags.h"

#include "support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace ravel::harness {
namespace {

constexpr uint32_t max_generated_blocks = 100'000;

Result<std::optional<uint32_t>> up_to(std::string_view option, std::optional<uint64_t> given, uint32_t most) {
  if (!given)
    return std::nullopt;
  if (*given == 0 || *given > most)
    return error("{} takes 1 to {}", option, most);
  return static_cast<uint32_t>(*given);
}

} // namespace

std::vector<Option> GeneratorFlags::after(std::vector<Option> own) {
  own.insert(own.end(), {{"--blocks", "N", "Make cases of about this size", &blocks_},
                         {"--lanes", "N", "Launch one group of this many lanes", &lanes_},
                         {"--family", "NAME",
                          fmt::format("Draw only {} graphs", fmt::join(fuzzers::family_names, " or ")), &family_},
                         {"--avoid", "SHAPE,...", "Leave out these shapes, which 'ravel gen --stats' lists", &avoid_}});
  return own;
}

Result<fuzzers::GeneratorOptions> GeneratorFlags::parse() const {
  RAVEL_LET(blocks, up_to("--blocks", blocks_, max_generated_blocks));
  RAVEL_LET(lanes, up_to("--lanes", lanes_, ir::max_group_lanes));
  fuzzers::GeneratorOptions options{.blocks = blocks, .lanes = lanes};
  if (!family_.empty()) {
    const auto* const found = std::ranges::find(fuzzers::family_names, family_);
    if (found == fuzzers::family_names.end())
      return error("--family: '{}' is not a family; there are {}", family_, fmt::join(fuzzers::family_names, ", "));
    options.family = static_cast<fuzzers::Family>(found - fuzzers::family_names.begin());
  }
  for (const std::string& word : split(join(avoid_, ","), ',')) {
    const auto shape = ir::find_shape(word);
    if (!shape) {
      std::vector<std::string> names;
      for (ir::Shape known : ir::all_shapes())
        names.emplace_back(name(known));
      return error("--avoid: '{}' is not a shape; there are {}", word, join(names, ", "));
    }
    if (options.family == fuzzers::Family::Irreducible && (shape == ir::Shape::Irreducible || shape == ir::Shape::Loop))
      return error("--family irreducible and --avoid {} exclude each other", word);
    options.avoid.insert(*shape);
  }
  return options;
}

std::vector<std::string> describe(const fuzzers::GeneratorOptions& options) {
  std::vector<std::string> lines;
  if (options.blocks)
    lines.push_back(fmt::format("cases of {} blocks", *options.blocks));
  if (options.lanes)
    lines.push_back(fmt::format("cases of {} lanes", *options.lanes));
  if (options.family)
    lines.push_back(fmt::format("{} graphs", fuzzers::family_names[std::to_underlying(*options.family)]));
  for (ir::Shape shape : options.avoid.list())
    lines.push_back(fmt::format("no {}", name(shape)));
  return lines;
}

} // namespace ravel::harness
