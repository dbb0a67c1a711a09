#include "oracles/opencl/options.h"

#include "oracles/stages/case_stages.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::opencl {
namespace {

using oracles::Settings;
using oracles::SettingSpec;

/// These settings mean the same as they do for `amdgpu`.
constexpr const char* backend_keys[] = {"cpu", "wave", "flags", "kernel", "launch", "args"};

SettingSpec backend_setting(std::string_view name, std::string help) {
  const std::vector<SettingSpec> specs = amdgpu::setting_specs();
  SettingSpec spec = *std::ranges::find(specs, name, &SettingSpec::name);
  spec.help = std::move(help);
  spec.other_prefix.clear();
  return spec;
}

/// Clang's spelling of llc's options.
void add_backend_flags(std::vector<std::string>& words, const llvm_ir::Codegen& codegen) {
  for (const std::string& feature : split(codegen.target.features, ','))
    if (feature == "+wavefrontsize64")
      words.emplace_back("-mwavefrontsize64");
    else
      words.insert(words.end(), {"-Xclang", "-target-feature", "-Xclang", feature});
  for (const std::string& flag : codegen.flags)
    words.insert(words.end(), {"-mllvm", flag});
}

} // namespace

std::vector<SettingSpec> setting_specs() {
  return {
      backend_setting("cpu", "the chip"),
      backend_setting("wave", "lanes in a wave; the gfx9 chips always have 64"),
      {.name = "opt",
       .help = "the optimisation level",
       .values = {"2", "1", "3", "s", "z", "0"},
       .fallback = "2",
       .weights = {10, 3, 3, 2, 1, 1}},
      {.name = "std",
       .help = "the version of OpenCL C; from 2.0, a plain pointer is generic",
       .values = {"1.2", "2.0"},
       .fallback = "1.2",
       .weights = {7, 1}},
      {.name = "style",
       .help = "whether code after an arm that jumps away follows the `if`, or is its `else`",
       .values = {"flat", "nested"},
       .fallback = "flat",
       .only_for_cases = true},
      oracles::lanes_setting(),
      backend_setting("flags", "more options for the backend, as llc spells them, with blanks between them"),
      backend_setting("kernel", "for a .cl file: the one kernel to check"),
      backend_setting("launch", "for a .cl file: the group size and count, as in 64 or 8x4x2/2x1x1"),
      backend_setting("args", "for a .cl file: the arguments, as in zeros(256),[1 2 3],7,random"),
  };
}

Options read_options(const Settings& settings) {
  const std::string& level = settings.at("opt");
  // The levels for size only put an attribute on each function, and otherwise use the backend of O2.
  Settings backend{{"opt", level == "s" || level == "z" ? "2" : level}};
  for (const char* key : backend_keys)
    backend[key] = settings.at(key);
  Options options{.level = "-O" + level,
                  .standard = settings.at("std") == "1.2" ? "" : "-cl-std=CL" + settings.at("std"),
                  .style = settings.at("style") == "nested" ? source::Style::Nested : source::Style::Flat,
                  .backend_settings = with_fallbacks(std::move(backend), amdgpu::setting_specs())};
  options.backend = amdgpu::read_options(options.backend_settings, false);
  const llvm_ir::Target& target = options.backend.codegen.target;
  options.wide_waves = target.features.contains("+wavefrontsize64");
  options.words = {options.level, "-target", target.triple, "-mcpu=" + target.cpu, "-nogpulib"};
  if (!options.standard.empty())
    options.words.push_back(options.standard);
  add_backend_flags(options.words, options.backend.codegen);
  return options;
}

} // namespace ravel::opencl
