#include "oracles/radv/driver.h"

#include "oracles/activity.h"
#include "oracles/radv/listing.h"
#include "support/json.h"
#include "support/text.h"

#include <unistd.h>

// Ravel embeds the file of the compiler's program, so that it works wherever it is copied or installed.
asm(".pushsection .rodata\n"
    "ravel_radv_compiler_start: .incbin \"" RAVEL_COMPILER_FILE "\"\n"
    "ravel_radv_compiler_end:\n"
    ".popsection");
extern "C" const char ravel_radv_compiler_start[];
extern "C" const char ravel_radv_compiler_end[];

namespace ravel::radv {
namespace {

constexpr const char* shim_name = "libamdgpu_noop_drm_shim.so";
constexpr const char* system_library = "libvulkan_radeon.so";
/// The compiler's program exits with this status if the driver was not given the shader.
constexpr int cannot_start = 3;
/// The first runs each start afresh, so a failure that a fresh worker confirms does not rest on a paused program.
constexpr uint32_t runs_before_pausing = 4;

/// The driver's library that a manifest names. A path with a slash is taken from the manifest's folder, and a bare name
/// is the loader's to find.
Result<Path> library_of(const Path& manifest) {
  RAVEL_LET(text, read_file(manifest));
  const Json root = Json::parse(text, nullptr, false);
  const Json::json_pointer key("/ICD/library_path");
  if (!root.contains(key) || !root[key].is_string())
    return error("{}: this is no manifest of a Vulkan driver", manifest.string());
  const Path library = root[key].get<std::string>();
  return library.has_parent_path() ? (absolute(manifest).parent_path() / library).lexically_normal() : library;
}

/// Finds the shim. An installation has it beside the driver, and Mesa's build folder has it in `src/amd/drm-shim`.
Path shim_for(const Path& library) {
  for (const char* folder : {".", "../drm-shim"})
    if (const Path path = library.parent_path() / folder / shim_name; library.is_absolute() && is_file(path))
      return path.lexically_normal();
  return {};
}

/// What the compiler's program reads before a module.
std::string heading_of(const spirv::Interface& interface) {
  const spirv::Resource* const push = interface.find(spirv::push_constants);
  std::string line = std::to_string(push == nullptr ? 0 : (push->fixed_bytes + 3) / 4 * 4);
  for (const spirv::Resource& resource : interface.resources)
    if (resource.is_buffer())
      line += fmt::format(" {} {} {:d}", resource.binding.set, resource.binding.binding,
                          resource.use == spirv::Resource::Use::UniformBuffer);
  return fmt::format("{}\n{}\n", line, interface.entry_point);
}

} // namespace

std::vector<oracles::ToolSpec> Driver::tool_specs() {
  oracles::ToolSpec manifest = oracles::common_tools({"icd"}).front();
  manifest.installed = "/usr/share/vulkan/icd.d/radeon_icd*.json";
  return {manifest, {.name = "drm-shim", .help = fmt::format("this {}, if it is not near the driver", shim_name)}};
}

oracles::OrUnavailable<std::unique_ptr<Driver>> Driver::open(const oracles::Tools& tools) {
  auto driver = std::make_unique<Driver>();
  Path manifest = tools.path("icd");
  if (const Path fetched = Path(tools.optional_targets) / "radv/icd.json";
      manifest.empty() && !tools.optional_targets.empty() && is_file(fetched))
    manifest = fetched;
  RAVEL_LET(library, manifest.empty() ? Result<Path>(system_library) : library_of(manifest));
  // `--icd` may be meant for the oracle `vulkan` alone.
  if (!library.filename().string().contains("radeon"))
    return error("{} is another driver than RADV", manifest.string());
  driver->library_ = library;
  driver->shim_ = tools.paths.contains("drm-shim") ? Path(tools.path("drm-shim")) : shim_for(library);
  if (!driver->program_.write({ravel_radv_compiler_start, ravel_radv_compiler_end}))
    return oracles::broken({"the compiler's program could not be written to memory"});

  const Result<std::string> said = driver->describe(families[0].name);
  if (!said) {
    const bool is_absent = manifest.empty() && said.error().message.contains("No such file");
    return std::unexpected(oracles::Unavailable(
        {fmt::format("{}: {}; {}", library.string(), said.error().message,
                     is_absent ? "install mesa-vulkan-drivers, or run scripts/get radv"
                               : fmt::format("a new Mesa needs its {}, which --tool drm-shim=PATH names", shim_name))},
        !manifest.empty()));
  }
  // The version reads as in `Mesa 26.2.6-1 (git-1a2b3c)`.
  const std::vector<std::string> words = split(section(*said, "version"), ' ');
  driver->version_ = words.size() < 2 ? "" : join(std::span(words).subspan(1), " ");
  driver->reconverges_ = section(*said, "extensions").contains("VK_KHR_shader_maximal_reconvergence");
  return driver;
}

std::vector<std::string> Driver::command() const {
  std::vector<std::string> words;
  // A driver that was unpacked with its own C library needs that library's loader.
  const Path folder = library_.parent_path();
  const Path loader = folder / "ld-linux-x86-64.so.2";
  if (library_.is_absolute() && is_file(loader))
    words = {loader, "--library-path", folder};
  else
    words = {"/lib64/ld-linux-x86-64.so.2"};
  if (!shim_.empty())
    words.insert(words.end(), {"--preload", shim_});
  words.insert(words.end(), {fmt::format("/proc/{}/fd/{}", getpid(), program_.get()), library_});
  return words;
}

std::vector<std::string> Driver::environment_for(std::string_view chip) const {
  return {fmt::format("{}={}", shim_.empty() ? "RADV_FORCE_FAMILY" : "AMDGPU_GPU_ID", chip),
          "MESA_SHADER_CACHE_DISABLE=true", "MESA_VK_IGNORE_CONFORMANCE_WARNING=true"};
}

Result<std::string> Driver::describe(std::string_view chip) const {
  RAVEL_LET(finished, run_command({command()}, environment_for(chip)));
  if (!finished.succeeded())
    return error("{}", oracles::tool_failure(finished).message);
  // A build that ignores the variable that names the chip would compile for the machine's own GPU.
  if (!lower_case(std::string(section(finished.output, "device"))).contains(chip))
    return error("it compiles for {}, and not for {}", section(finished.output, "device"), chip);
  return std::move(finished.output);
}

CodeFiles Driver::code() const {
  std::vector<std::string> words = environment_for(families[0].name);
  words.insert(words.begin(), "env");
  std::ranges::copy(command(), std::back_inserter(words));
  CodeFiles files = code_behind(words);
  std::erase_if(files, [](const Path& file) { return !file.filename().string().starts_with("libvulkan_"); });
  return files;
}

Result<> Driver::knows(const Family& family) {
  const auto [name, is_new] =
      names_.try_emplace(&family, error("Mesa {} does not know {}", version_, family.chip.name));
  for (const std::string_view spelling : {family.name, family.chip.name})
    if (is_new && !name->second && describe(spelling))
      name->second = std::string(spelling);
  return name->second ? Result<>() : std::unexpected(name->second.error());
}

bool Driver::can_validate() {
  if (!can_validate_)
    can_validate_ = std::ranges::any_of(
        code(), [](const Path& file) { return read_file(file).value_or("").contains("validatera"); });
  return *can_validate_;
}

std::vector<std::string> Driver::environment(const Options& options) {
  std::ignore = knows(*options.family);
  std::vector<std::string> variables = environment_for(names_.at(options.family).value_or(""));
  if (options.validates || !options.schedules || options.forces_waits)
    variables.push_back(fmt::format("ACO_DEBUG={}{}", options.validates ? "validateir,validatera," : "",
                                    std::string(options.schedules ? "" : "nosched,") +
                                        (options.forces_waits ? "force-waitcnt,force-waitdeps" : "")));
  return variables;
}

oracles::OrOutcome<std::string> Driver::compile(const std::string& module, const spirv::Interface& interface,
                                                const Options& options) {
  Command run{command(), heading_of(interface) + module};
  run.words.push_back(std::to_string(options.wave_lanes));
  run.cpu_seconds = oracles::cpu_seconds_left().value_or(run.cpu_seconds);
  Compiler& compiler = compilers_[options];
  // A paused program holds some 70 MB, which is not worth it for the rarer options.
  if (!options.validates && ++compiler.runs > runs_before_pausing && !compiler.paused && !compiler.cannot_pause) {
    compiler.paused = PausedTool::start(run, PausedTool::Pause::AtInput, environment(options));
    compiler.cannot_pause = !compiler.paused;
  }
  std::optional<Finished> paused = compiler.paused ? compiler.paused->run(run) : std::nullopt;
  if (compiler.paused && !compiler.paused->goes_on())
    compiler.paused.reset();
  auto finished = paused ? *std::move(paused) : run_command(run, environment(options));
  if (!finished || (finished->end == Finished::End::Exited && finished->code == cannot_start))
    return std::unexpected(
        oracles::undecided("RADV could not be started", finished ? finished->errors : finished.error().message));
  // A release build goes on after a complaint of its validator, which stands two lines below the heading.
  if (const size_t heading = finished->errors.find("ACO ERROR"); heading != std::string::npos) {
    const std::vector<std::string> lines = split(finished->errors.substr(heading), '\n');
    const auto complaint = std::ranges::find_if(
        lines, [](const std::string& line) { return !line.starts_with("ACO ERROR") && !line.starts_with("In file"); });
    return std::unexpected(
        fail(oracles::Kind::InvalidOutput,
             "ACO: " + (complaint == lines.end() ? "an error" : complaint->substr(0, complaint->find(':'))),
             finished->errors));
  }
  if (finished->succeeded())
    return std::move(finished->output);
  oracles::Outcome failure = oracles::tool_failure(*finished);
  failure.facts.frame = section(finished->errors, "crash");
  if (!failure.facts.frame.empty())
    failure.message += " in " + failure.facts.frame;
  return std::unexpected(std::move(failure));
}

} // namespace ravel::radv
