#include "oracles/radv/reproducer.h"

#include "oracles/radv/listing.h"
#include "oracles/reproducing/script.h"
#include "oracles/spirv/tools/amber.h"
#include "oracles/spirv/tools/leaner.h"
#include "support/text.h"

namespace ravel::radv {
namespace {

std::vector<oracles::Exhibit> listings(std::string_view output, const Options& options) {
  return {{.title = "The machine code",
           .prose = fmt::format("This is for {} in waves of {}. It was run on an emulator, and on no GPU.",
                                options.family->chip.name, options.wave_lanes),
           .listing = std::string(section(output, assembly_section))},
          {.title = "The NIR that ACO was given", .listing = std::string(section(output, nir_section)), .folded = true},
          {.title = "ACO's IR", .listing = std::string(section(output, aco_section)), .folded = true}};
}

oracles::OrOutcome<spirv::ExpectedRun> run_of_case(const spirv::Module& module, const oracles::Input& input,
                                                   const Options& options) {
  spirv::ShaderRun run = spirv::run_of(input.subject);
  run.subgroup_size = options.wave_lanes;
  return expected_run(module, run);
}

} // namespace

oracles::OrOutcome<oracles::Reproducer> reproducer(Driver& driver, const Options& options, const oracles::Input& input,
                                                   const oracles::Artifact& module, const spirv::Samples* samples,
                                                   const oracles::Outcome& failure) {
  const std::string bytes = module.bytes();
  const auto text = spirv::reproducer_text(input, bytes);
  if (!text)
    return std::unexpected(oracles::undecided(text.error().message));
  RAVEL_LET(parsed, spirv::read_module(module));
  const spirv::Sample* const sample = samples != nullptr ? samples->behind(failure) : nullptr;
  RAVEL_LET(expected,
            samples != nullptr ? expected_run(*samples, sample, failure) : run_of_case(parsed, input, options));
  const bool is_defined = !expected.buffers.empty();

  // Wrong code shows only on the chip itself. Any other failure shows with a stand-in for the GPU, which leaves the
  // buffers as they were.
  const bool is_run = shows_in_running(failure);
  expected.subgroup_size = options.wave_lanes;
  if (!is_run)
    expected.buffers.clear();
  spirv::AmberRun amber = spirv::amber_run("%t.spv", spirv::minor_version_of(bytes), capabilities_of(parsed), expected);
  std::string& last = amber.lines.back();
  if (!is_run)
    last = fmt::format("env {}{} {}",
                       driver.shim().empty() ? "" : fmt::format("LD_PRELOAD={} ", driver.shim().filename().string()),
                       join(driver.environment(options), " "), last);
  if (failure.kind == oracles::Kind::InvalidOutput) {
    last += " 2> %t.errors";
    amber.lines.emplace_back("test -z \"$(grep 'ACO ERROR' %t.errors)\"");
  }
  amber.lines.insert(amber.lines.begin(), spirv::assembling_line(bytes));
  const std::string needs = is_run ? fmt::format("\n; It needs RADV on a {} GPU, such as {}.\n",
                                                 options.family->chip.name, options.family->name)
                                   : "\n; It needs RADV, and no GPU.\n";

  oracles::Reproducer made = scripted(oracles::Format::SpirvText, amber.lines, needs + '\n' + *text + amber.comments);
  made.runs_elsewhere = true;
  made.validity = spirv::validity_in_words(spirv::vulkan_environment(bytes), is_defined);
  made.launch_settings = sample != nullptr ? sample->settings : spirv::with_run({}, expected.run);
  if (failure.kind != oracles::Kind::Crash && !failure.timed_out)
    if (const auto output =
            driver.compile(bytes, expected.interface,
                           {options.family, options.wave_lanes, false, options.schedules, options.forces_waits}))
      made.exhibits = listings(*output, options);
  return made;
}

} // namespace ravel::radv
