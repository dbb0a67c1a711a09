#include "oracles/opencl/host.h"

#include "oracles/reproducing/launch_text.h"
#include "support/replace.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace ravel::opencl {
namespace {

using oracles::Words;

constexpr std::string_view host_text =
#include "host.inc"
    ;
constexpr size_t line_bytes = 110;

Words words_of(std::string_view bytes) {
  Words words((bytes.size() + 3) / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

/// The definition of an array in C. Its zeros are left out.
std::string array(std::string_view name, const Words& words) {
  std::string text = fmt::format("static const cl_uint {}[{}] = {{", name, words.size());
  size_t line_start = 0;
  for (size_t n = 0; n < words.size(); ++n) {
    if (words[n] == 0 && n != 0)
      continue;
    if (text.size() - line_start > line_bytes) {
      line_start = text.size();
      text.back() = '\n';
      text += "    ";
    }
    if (n > 1 && words[n - 1] == 0)
      text += fmt::format("[{}] = ", n);
    text += words[n] < 0x10000 ? fmt::format("{}, ", words[n]) : fmt::format("{:#x}, ", words[n]);
  }
  text.resize(text.size() - 2);
  return text + "};\n";
}

/// Adds an argument's arrays to `data`, and returns its row of the table.
std::string add_argument(std::string& data, const amdgpu::Sample::Argument& argument, size_t position) {
  const auto add = [&](std::string_view role, std::string_view bytes) {
    std::string name = fmt::format("{}{}", role, position);
    data += array(name, words_of(bytes));
    return name;
  };
  const std::string value = add("value", argument.bytes);
  std::string expected = "NULL";
  if (argument.is_buffer)
    expected = argument.expected == argument.bytes ? value : add("expected", argument.expected);
  std::string open;
  for (const bool settled : argument.settled)
    open += settled ? '\0' : '\xff';
  return fmt::format("    {{{}, {}, {}, {}}},\n", argument.bytes.size(), value, expected,
                     open.contains('\xff') ? add("open", open) : "NULL");
}

} // namespace

std::optional<oracles::Attachment> host_program(const amdgpu::Sample& sample, const Options& options) {
  // The name is a user's, and must not become code.
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!std::ranges::all_of(sample.kernel, is_plain) ||
      std::ranges::none_of(sample.arguments, &amdgpu::Sample::Argument::is_buffer) ||
      std::ranges::any_of(sample.arguments, [](const auto& argument) { return argument.bytes.empty(); }))
    return std::nullopt;
  const ir::Dimensions& size = sample.launch.group_size;
  const ir::Dimensions& count = sample.launch.group_count;
  const auto with_standard = [&](std::string_view level) {
    return std::string(trim(fmt::format("{} {}", level, options.standard)));
  };
  std::string data = fmt::format("static const char kernel_name[] = \"{}\";\n"
                                 "static const char options[] = \"{}\", portable_options[] = \"{}\";\n"
                                 "static const size_t local_size[] = {{{}, {}, {}}}, global_size[] = {{{}, {}, {}}};\n",
                                 sample.kernel, with_standard(options.level),
                                 with_standard(options.level == "-O0" ? "-cl-opt-disable" : ""), size[0], size[1],
                                 size[2], size[0] * count[0], size[1] * count[1], size[2] * count[2]);
  std::string table;
  for (size_t n = 0; n < sample.arguments.size(); ++n)
    table += add_argument(data, sample.arguments[n], n);
  data += fmt::format("static const struct argument arguments[] = {{\n{}}};", table);
  return oracles::Attachment{"host.c", replace_all(host_text, "// LAUNCH", data)};
}

std::string host_command(const Options& options) {
  // AMD's runtime reads the size of a wave from this variable.
  return fmt::format("cc -o host host.c -lOpenCL && {}./host", options.wide_waves ? "GPU_ENABLE_WAVE32_MODE=0 " : "");
}

} // namespace ravel::opencl
