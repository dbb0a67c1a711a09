#include "oracles/spirv/samples/given.h"

#include "oracles/reproducing/launch_text.h"
#include "oracles/search/value.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

namespace ravel::spirv {
namespace {

using oracles::Words;

Binding after(Binding binding) { return {binding.set, binding.binding + 1}; }

Result<Binding> read_label(std::string_view label) {
  if (label == "push")
    return push_constants;
  const bool is_input = label.starts_with("in.");
  std::vector<uint32_t> numbers;
  for (const std::string& piece : split(label.substr(is_input ? 3 : 0), '.'))
    numbers.push_back(static_cast<uint32_t>(std::min<uint64_t>(parse_unsigned(piece).value_or(UINT32_MAX), INT32_MAX)));
  if (numbers.empty() || numbers.size() > (is_input ? 1 : 3) || std::ranges::count(numbers, INT32_MAX) != 0)
    return error("'{}' is not BINDING, SET.BINDING, SET.BINDING.ELEMENT, push or in.LOCATION", label);
  if (numbers.size() == 1)
    return Binding{is_input ? Binding::inputs : 0, numbers[0]};
  return Binding{numbers[0], numbers[1], numbers.size() == 3 ? numbers[2] : 0};
}

std::string label_of(Binding binding) {
  if (binding == push_constants)
    return "push";
  if (binding.set == Binding::inputs)
    return fmt::format("in.{}", binding.binding);
  return fmt::format("{}.{}{}", binding.set, binding.binding,
                     binding.element != 0 ? fmt::format(".{}", binding.element) : "");
}

/// A list of words, in which each number with a point has become the bits of a float.
std::string with_floats_as_bits(std::string_view list) {
  std::vector<std::string> words = split(list.substr(1, list.size() - 2), ' ');
  for (std::string& word : words) {
    float value = 0;
    const char* const end = word.data() + word.size();
    if (const auto read = std::from_chars(word.data(), end, value);
        word.contains('.') && read.ptr == end && read.ec == std::errc())
      word = std::to_string(std::bit_cast<uint32_t>(value));
  }
  return fmt::format("[{}]", join(words, " "));
}

Result<Words> read_words(std::string_view text) {
  if (!search::is_value_text(text))
    return oracles::parse_buffer(text.starts_with('[') && text.ends_with(']') ? with_floats_as_bits(text) : text);
  RAVEL_LET(value, search::parse_value(text, oracles::max_buffer_words));
  Words words(value.size / 4);
  if (!words.empty())
    std::memcpy(words.data(), value.bytes().data(), value.size);
  return words;
}

Result<> read_buffers(std::string_view text, Given& given) {
  Binding binding;
  for (std::string_view item : oracles::list_items(text)) {
    if (const size_t end = item.find_first_of(":[("); end != std::string_view::npos && item[end] == ':') {
      RAVEL_LET(labelled, read_label(trim(item.substr(0, end))));
      binding = labelled;
      item = trim(item.substr(end + 1));
    } else if (binding == after(push_constants)) {
      return error("a buffer that follows push needs its binding, as in 0:[1 2 3]");
    }
    RAVEL_LET(words, read_words(item));
    if (words.empty())
      return error("a buffer has no words");
    if (!given.buffers.emplace(binding, std::move(words)).second)
      return error("{} is given twice", label_of(binding));
    binding = after(binding);
  }
  return {};
}

} // namespace

Given Given::of(const ShaderRun& run) {
  Given given{run.group_count};
  for (size_t n = 0; n < run.buffers.size(); ++n)
    given.buffers[run.binding(n)] = run.buffers[n];
  return given;
}

std::vector<oracles::SettingSpec> run_setting_specs() {
  const auto text = [](std::string name, std::string help) -> oracles::SettingSpec {
    return {.name = std::move(name),
            .help = std::move(help),
            .type = oracles::SettingSpec::Type::Text,
            .is_safe = oracles::any_value};
  };
  return {text("buffers", "for a file: what its bindings hold, as in [1 2 3],zeros(4),1.0:[0.5],push:[64]"),
          text("groups", "for a file: how many workgroups run, as in 2 or 2x3x1")};
}

Result<Given> read_given(const oracles::Settings& settings) {
  Given given;
  if (const std::string& groups = settings.at("groups"); !groups.empty()) {
    const auto launch = oracles::parse_launch("1/" + groups);
    if (!launch)
      return error("groups={} is not as in 2 or 2x3x1, with at most {} in all", groups, ir::max_lanes);
    given.group_count = launch->group_count;
  }
  if (const auto read = read_buffers(settings.at("buffers"), given); !read)
    return error("buffers=: {}", read.error().message);
  return given;
}

oracles::Settings with_run(oracles::Settings settings, const ShaderRun& run,
                           const std::map<Binding, std::string>& spellings) {
  const std::string launch = oracles::launch_text({.group_count = run.group_count});
  settings["groups"] = launch.substr(launch.find('/') + 1);
  std::vector<std::string> items;
  Binding next;
  for (size_t n = 0; n < run.buffers.size(); ++n) {
    const Binding binding = run.binding(n);
    if (!binding.is_descriptor() && binding.set != Binding::inputs && binding != push_constants)
      continue;
    const auto spelling = spellings.find(binding);
    items.push_back((binding == next ? "" : label_of(binding) + ':') +
                    (spelling != spellings.end() ? spelling->second : oracles::buffer_text(run.buffers[n])));
    next = after(binding);
  }
  settings["buffers"] = join(items, ",");
  return settings;
}

} // namespace ravel::spirv
