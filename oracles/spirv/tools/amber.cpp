#include "oracles/spirv/tools/amber.h"

#include "oracles/reproducing/script.h"
#include "oracles/spirv/evaluator/trials.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ravel::spirv {
namespace {

using Words = std::span<const uint32_t>;

struct Requirement {
  spv::Capability capability;
  std::string_view feature;
  std::string_view extension;
};

constexpr Requirement requirements[] = {
    {spv::Capability::Int64, "shaderInt64"},
    {spv::Capability::Int16, "shaderInt16"},
    {spv::Capability::Int8, "Float16Int8Features.shaderInt8", "VK_KHR_shader_float16_int8"},
    {spv::Capability::Float64, "shaderFloat64"},
    {spv::Capability::Float16, "Float16Int8Features.shaderFloat16", "VK_KHR_shader_float16_int8"},
    {spv::Capability::StorageBuffer16BitAccess, "Storage16BitFeatures.storageBuffer16BitAccess",
     "VK_KHR_16bit_storage"},
    {spv::Capability::UniformAndStorageBuffer16BitAccess, "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess",
     "VK_KHR_16bit_storage"},
    {spv::Capability::StorageBuffer8BitAccess, "Storage8BitFeatures.storageBuffer8BitAccess", "VK_KHR_8bit_storage"},
    {spv::Capability::UniformAndStorageBuffer8BitAccess, "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess",
     "VK_KHR_8bit_storage"},
};

/// How each driver's name starts, and how the name of its manifest does. The Vulkan loader picks drivers by their
/// manifests.
constexpr std::pair<std::string_view, std::string_view> manifests[] = {
    {"lavapipe", "lvp"},    {"swiftshader", "vk_swiftshader"},
    {"radv", "radeon"},     {"intel", "intel"},
    {"nvidia", "nvidia"},   {"nvk", "nouveau"},
    {"turnip", "freedreno"}};

std::string numbers(Words words) {
  std::string text;
  for (const uint32_t word : words)
    text += fmt::format(" {}", word);
  return text;
}

/// A long run of zeros is checked only where it starts.
std::string expectations(const std::string& buffer, Words words, size_t first_word) {
  constexpr ptrdiff_t long_run = 16;
  constexpr ptrdiff_t checked_zeros = 3;
  std::string text;
  for (auto start = words.begin(); start != words.end();) {
    const auto gap = std::search_n(start, words.end(), long_run, 0U);
    const auto end = gap == words.end() ? gap : gap + checked_zeros;
    text += fmt::format("EXPECT {} IDX {} EQ{}\n", buffer,
                        (first_word + static_cast<size_t>(start - words.begin())) * 4, numbers({start, end}));
    start = std::find_if(end, words.end(), [](uint32_t word) { return word != 0; });
  }
  return text;
}

/// How far a word's bits may be from those expected, as a power of two. The result is absent if no such range holds
/// them.
std::optional<uint32_t> tolerance_of(const Cell& word) {
  constexpr double widest = 0x1p20;
  if (word.marks == Marks::None)
    return 0;
  const float size = std::fabs(std::bit_cast<float>(word.bits));
  if (word.marks != Marks::Inexact || word.holds != Holds::Single || !(word.error < size))
    return std::nullopt;
  // Floats lie closer together towards zero, so the error spans the most places on that side.
  const double places = std::bit_cast<uint32_t>(size) - std::bit_cast<uint32_t>(size - word.error) + 1;
  return places <= widest ? std::optional(std::bit_ceil(static_cast<uint32_t>(places))) : std::nullopt;
}

/// An inexact float is expected within its error. Amber has no such range for the other words that floats leave open.
std::string expectations(const std::string& buffer, const ExpectedRun& expected, size_t position) {
  const Words words = expected.buffers[position];
  const auto tolerance = [&](size_t n) {
    return expected.reference ? tolerance_of(expected.reference->buffers.at(expected.run.binding(position))[n]) : 0;
  };
  std::string text;
  for (size_t start = 0, end = 0; start < words.size(); start = end) {
    const std::optional<uint32_t> places = tolerance(start);
    while (end < words.size() && tolerance(end) == places)
      ++end;
    const Words alike = words.subspan(start, end - start);
    if (places == 0U)
      text += expectations(buffer, alike, start);
    else if (places)
      text += fmt::format("EXPECT {} IDX {} TOLERANCE {} EQ{}\n", buffer, 4 * start, *places, numbers(alike));
    for (size_t n = start; !places && n < end; ++n)
      if (const auto wrong = evaluator::wrong_bits_in(expected.failure, expected.run.binding(position), n, words[n]))
        text += fmt::format("EXPECT {} IDX {} NE {}\n", buffer, 4 * n, *wrong);
  }
  return text;
}

std::string buffer_name(const ShaderRun& run, size_t n, std::string_view suffix) {
  const bool is_pair = run.buffers.size() == 2 && run.binding(1) == Binding{0, 1};
  return fmt::format("{}{}", !is_pair ? fmt::format("buffer{}_", n) : n == 0 ? "input" : "output", suffix);
}

/// The line for the first element of an array of descriptors binds all its elements.
std::string binding_line(const ExpectedRun& expected, size_t position, std::string_view suffix) {
  const ShaderRun& run = expected.run;
  const Binding first = run.binding(position);
  if (first == push_constants)
    return fmt::format("  BIND BUFFER {} AS push_constant\n", buffer_name(run, position, suffix));
  if (first.element != 0 || !first.is_descriptor())
    return {};
  std::vector<std::string> names;
  for (Binding element = first; const auto n = run.position(element); ++element.element)
    names.push_back(buffer_name(run, *n, suffix));
  const Resource* const resource = expected.interface.find(first);
  return fmt::format("  BIND BUFFER{} {} AS {} DESCRIPTOR_SET {} BINDING {}\n", names.size() > 1 ? "_ARRAY" : "",
                     join(names, " "),
                     resource != nullptr && resource->use == Resource::Use::UniformBuffer ? "uniform" : "storage",
                     first.set, first.binding);
}

/// A stray store could spoil any storage buffer of a user's shader. A case writes only its last buffer.
bool may_be_wrong(const ExpectedRun& expected, size_t position) {
  if (expected.run.bindings.empty())
    return position + 1 == expected.buffers.size();
  const Resource* const resource = expected.interface.find(expected.run.binding(position));
  return resource != nullptr && resource->use == Resource::Use::StorageBuffer;
}

/// `subgroups` says whether the run needs full subgroups of its own size.
std::string dispatch(const ExpectedRun& expected, std::string_view suffix, bool subgroups) {
  const auto& buffers = expected.run.buffers;
  std::string declared;
  std::string bound;
  std::string checked;
  for (size_t n = 0; n < buffers.size(); ++n) {
    const std::string name = buffer_name(expected.run, n, suffix);
    const bool filled = std::ranges::count(buffers[n], buffers[n].front()) == std::ssize(buffers[n]);
    declared += fmt::format("BUFFER {} DATA_TYPE uint32 {}\n", name,
                            filled ? fmt::format("SIZE {} FILL {}", buffers[n].size(), buffers[n].front())
                                   : fmt::format("DATA{} END", numbers(buffers[n])));
    bound += binding_line(expected, n, suffix);
    if (!expected.buffers.empty() && (may_be_wrong(expected, n) || expected.buffers[n] != buffers[n]))
      checked += expectations(name, expected, n);
  }
  if (const auto size = expected.subgroup_size; size || subgroups)
    bound += fmt::format("  SUBGROUP shader\n{}    REQUIRED_SIZE {}\n  END\n",
                         subgroups ? "    FULLY_POPULATED on\n" : "", size.value_or(expected.run.subgroup_size));
  const std::string& entry = expected.interface.entry_point;
  const bool is_word = std::ranges::all_of(entry, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return fmt::format("\n{0}\nPIPELINE compute pipeline{1}\n  ATTACH shader{5}\n{2}END\n\nRUN pipeline{1}{3}\n{4}",
                     declared, suffix, bound, numbers(expected.run.group_count), checked,
                     entry != "main" && is_word ? " ENTRY_POINT " + entry : "");
}

void expect(ExpectedRun& expected, Evaluation reference) {
  for (size_t n = 0; n < expected.run.buffers.size(); ++n)
    expected.buffers.push_back(words_in(reference, expected.run.binding(n)));
  expected.reference = std::move(reference);
}

} // namespace

oracles::OrOutcome<ExpectedRun> expected_run(const Module& module, const ShaderRun& run, const BlockWatcher& watcher) {
  RAVEL_LET(reference, reference_run(module, run, watcher));
  if (reference.inexact_use)
    return std::unexpected(left_to_floats(reference.inexact_use->message));
  ExpectedRun expected{.run = run, .interface = interface_of(module).value_or(Interface())};
  if (!expected.interface.is_compute() || !expected.interface.images.empty())
    return std::unexpected(oracles::skipped("Ravel writes scripts only for compute shaders with buffers"));
  expect(expected, std::move(reference));
  return expected;
}

ExpectedRun expected_run(const Samples& samples, const Sample* sample, const oracles::Outcome& failure) {
  ExpectedRun expected{.run = sample != nullptr ? sample->run : samples.any_run(),
                       .interface = samples.interface().value_or(Interface()),
                       .failure = failure.message};
  if (sample != nullptr && !sample->doubt)
    expect(expected, sample->expected);
  return expected;
}

std::string amber_script(std::string_view shader, uint32_t minor_version, std::span<const spv::Capability> capabilities,
                         std::span<const ExpectedRun> runs) {
  std::string text = "#!amber\n\n";
  for (const auto& [capability, feature, extension] : requirements) {
    if (std::ranges::count(capabilities, capability) == 0)
      continue;
    if (!extension.empty() && !text.contains(extension))
      text += fmt::format("DEVICE_EXTENSION {}\n", extension);
    text += fmt::format("DEVICE_FEATURE {}\n", feature);
  }
  const bool subgroups = !runs.empty() && runs[0].run.subgroup_size != 0 &&
                         std::ranges::count(capabilities, spv::Capability::GroupNonUniform) != 0;
  if (subgroups && text.contains("shaderInt"))
    text += "DEVICE_EXTENSION VK_KHR_shader_subgroup_extended_types\nDEVICE_FEATURE "
            "ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes\n";
  if (shader.contains("MaximallyReconvergesKHR"))
    text += "DEVICE_EXTENSION VK_KHR_shader_maximal_reconvergence\n";
  if (subgroups)
    text += "DEVICE_FEATURE SubgroupSizeControl.computeFullSubgroups\n";
  if (subgroups || (!runs.empty() && runs[0].subgroup_size))
    text += "DEVICE_EXTENSION VK_EXT_subgroup_size_control\nDEVICE_FEATURE SubgroupSizeControl.subgroupSizeControl\n";
  text += fmt::format("SHADER compute shader SPIRV-ASM TARGET_ENV spv1.{}\n{}END\n", minor_version, shader);
  for (size_t n = 0; n < runs.size(); ++n)
    text += dispatch(runs[n], runs.size() == 1 ? "" : std::to_string(n + 1), subgroups);
  return text;
}

std::vector<spv::Capability> capabilities_of(const Module& module) {
  std::vector<spv::Capability> capabilities;
  for (const Instruction& instruction : module.globals())
    if (instruction.opcode == spv::Op::OpCapability)
      capabilities.push_back(spv::Capability{instruction.operands[0]});
  return capabilities;
}

std::string_view oldest_vulkan(uint32_t minor_version) {
  constexpr std::string_view versions[] = {"1.0", "1.1", "1.1", "1.1", "1.2", "1.2", "1.3"};
  return versions[minor_version];
}

std::string amber_line(uint32_t minor_version, std::string_view file) {
  return fmt::format("amber -d -v {} {}", oldest_vulkan(minor_version), file);
}

AmberRun amber_run(std::string_view module_file, uint32_t minor_version, std::span<const spv::Capability> capabilities,
                   const ExpectedRun& expected, oracles::Format format) {
  // A source may share its folder with a reproducer that is itself called `repro.amber`.
  const std::string script = format == oracles::Format::Glsl ? "%t.run.amber" : "%t.amber";
  return {
      {fmt::format("spirv-dis --raw-id {} -o %t.out.spvasm", module_file),
       lines_tagged(format, "amber") + " | sed '/^SHADER/r %t.out.spvasm' > " + script,
       "timeout 60 " + amber_line(minor_version, script)},
      '\n' +
          as_comments(
              "This script runs the compiler's output on a Vulkan driver. Try a second if the result surprises you:\n"
              "one may hide an undefined value, end an endless loop, or have bugs of its own.\n",
              format) +
          as_comments(amber_script("", minor_version, capabilities, {&expected, 1}), format, "amber")};
}

std::string driver_selection(std::string_view project) {
  for (const auto& [driver, manifest] : manifests)
    if (lower_case(std::string(project)).starts_with(driver))
      return fmt::format("VK_LOADER_DRIVERS_SELECT='{}*' ", manifest);
  return {};
}

} // namespace ravel::spirv
