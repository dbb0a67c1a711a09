#include "oracles/glsl/front/warm_glslang.h"

#include "oracles/activity.h"
#include "oracles/spirv/tools/toolchain.h"
#include "pipeline/spirv/validator/module.h"
#include "support/replace.h"

namespace ravel::glsl {
namespace {

constexpr std::string_view version_line = "#version 450\n";
constexpr std::string_view including_lines = "#extension GL_GOOGLE_include_directive : require\n#include \"stdin\"\n";
/// The module names these extensions only because its source is read through `#include`.
constexpr std::string_view including_extensions[] = {"GL_GOOGLE_cpp_style_line_directive",
                                                     "GL_GOOGLE_include_directive"};

/// The bytes of the `OpSourceExtension` for a name.
std::string naming_instruction(std::string_view name) {
  const auto name_words = static_cast<uint32_t>((name.size() / 4) + 1);
  const uint32_t first_word = ((name_words + 1) << 16) | std::to_underlying(spv::Op::OpSourceExtension);
  std::string bytes = spirv::bytes_of({&first_word, 1}) += name;
  bytes.resize(size_t{4} * (name_words + 1));
  return bytes;
}

} // namespace

void WarmGlslang::learn(const std::string& source, const std::string& module) {
  if (sample_source_.empty() && source.starts_with(version_line)) {
    sample_source_ = source;
    sample_module_ = module;
  }
}

bool WarmGlslang::start() {
  auto folder = TemporaryFolder::create();
  if (!folder || !write_file(folder->path() / "includer.comp", fmt::format("{}{}", version_line, including_lines)))
    return false;
  folder_.emplace(*std::move(folder));
  command_ = {words_};
  command_.words.insert(command_.words.end(),
                        {"-I/dev", folder_->path() / "includer.comp", "-o", folder_->path() / "shader.spv"});
  tool_ = PausedTool::start(command_, PausedTool::Pause::AtInput, {});
  return tool_ && run(sample_source_) == sample_module_ && tool_;
}

std::optional<std::string> WarmGlslang::run(const std::string& source) {
  const Path output = folder_->path() / "shader.spv";
  std::error_code absent;
  remove(output, absent);
  command_.input = source.substr(version_line.size());
  command_.cpu_seconds = oracles::cpu_seconds_left().value_or(Command().cpu_seconds);
  const std::optional<Finished> finished = tool_->run(command_);
  if (!tool_->goes_on())
    tool_.reset();
  std::string module = finished && finished->succeeded() ? read_file(output).value_or("") : "";
  for (const std::string_view name : including_extensions)
    module = replace_all(module, naming_instruction(name), "");
  return module.empty() ? std::nullopt : std::optional(std::move(module));
}

std::optional<std::string> WarmGlslang::compile(const std::string& source) {
  if (refused_ || sample_source_.empty() || !source.starts_with(version_line))
    return std::nullopt;
  if (!tool_ && !start()) {
    refused_ = true;
    tool_.reset();
    return std::nullopt;
  }
  return run(source);
}

} // namespace ravel::glsl
