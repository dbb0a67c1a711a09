#include "oracles/amdgpu/file_settings.h"

#include "oracles/amdgpu/chip_names.h"
#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/run_lines.h"
#include "oracles/amdgpu/runnable.h"
#include "oracles/amdgpu/triple.h"
#include "oracles/llvm/toolchain/forked.h"
#include "support/replace.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using oracles::FileSettings;
using oracles::Settings;

/// The most ways of compiling one file that are checked. LLVM's tests have up to dozens of `RUN:` lines, most of which
/// differ little.
constexpr size_t max_ways = 4;
constexpr uint32_t reading_seconds = 60;

/// The checks for one way to compile the file.
struct Way {
  /// The check that only compiles the file. It is left out if the check that runs the file compiles it as it is.
  std::optional<FileSettings> compiling;
  FileSettings running;

  bool operator==(const Way& other) const {
    const auto own = [](const Way& way) { return way.compiling.value_or(FileSettings{}).settings; };
    return running.settings == other.running.settings && own(*this) == own(other);
  }
};

/// Drops the features and flags that the linked LLVM does not know. llc only warns of a feature that it no longer has,
/// and old tests are full of those.
void drop_unknown(RunLine& line, const std::string& triple) {
  const llvm_ir::Toolchain linked;
  const auto is_unknown = [&](const std::string& word, const llvm_ir::Codegen& trial) {
    const bool unknown = !admit(linked, trial);
    if (unknown)
      line.left_out.push_back(word);
    return unknown;
  };
  std::erase_if(line.features, [&](const std::string& feature) {
    return is_unknown("-mattr=" + feature, {.target = {triple, "", feature}});
  });
  std::erase_if(line.flags,
                [&](const std::string& flag) { return is_unknown(flag, {.target = {triple}, .flags = {flag}}); });
}

class Reader {
public:
  Reader(const oracles::InputFile& file, const Settings& chosen)
      : module_(oracles::make_artifact(file.format, file.bytes)), chosen_(chosen),
        own_(read_own_target(*module_).value_or(OwnTarget{.cpus = {""}, .has_kernels = true})) {
    if (file.format == oracles::Format::LlvmText)
      lines_ = read_run_lines(file.bytes);
  }

  std::vector<FileSettings> checks() {
    if (!is_meant_for_amdgpu())
      return {};
    if (lines_.empty())
      lines_.emplace_back();
    std::vector<Way> ways;
    for (const RunLine& line : lines_)
      for (const std::string& cpu : own_.cpus)
        // Functions for which nothing names a chip get no way of their own, unless no function names one. They are
        // checked with the others.
        if (!cpu.empty() || !line.cpu.empty() || own_.cpus.size() == 1)
          if (Way way = make_way(line, cpu); std::ranges::count(ways, way) == 0)
            ways.push_back(std::move(way));
    const size_t all = ways.size();
    keep_most_varied(ways);

    std::vector<FileSettings> checks;
    const auto add = [&](const FileSettings& check) {
      if (std::ranges::count(checks, check.settings, &FileSettings::settings) == 0)
        checks.push_back(check);
    };
    for (const Way& way : ways) {
      if (way.compiling && (!chosen_.contains("only") || chosen_.at("only") == "compile"))
        add(*way.compiling);
      if (!way.compiling || !chosen_.contains("only") || chosen_.at("only") != "compile")
        add(way.running);
    }
    if (all > ways.size() && !checks.empty())
      checks.back().in_words += fmt::format("; {} more ways to compile the file are not checked", all - ways.size());
    return checks.size() == 1 && checks[0].settings.empty() ? std::vector<FileSettings>() : checks;
  }

private:
  bool is_meant_for_amdgpu() const {
    if (!own_.triple.empty())
      return is_amdgpu_triple(own_.triple);
    const auto is_chip = [](const std::string& cpu) { return cpu.starts_with("gfx"); };
    return own_.has_kernels || own_.has_shaders || !chosen_.empty() || std::ranges::any_of(own_.cpus, is_chip) ||
           std::ranges::any_of(lines_, [&](const RunLine& line) { return !line.triple.empty() || is_chip(line.cpu); });
  }

  /// Keeps at most `max_ways`. It prefers the first way for each pair of a chip and an instruction selector.
  static void keep_most_varied(std::vector<Way>& ways) {
    std::set<Settings> seen;
    std::vector<Way> repeats;
    std::erase_if(ways, [&](const Way& way) {
      Settings kind = way.running.settings;
      std::erase_if(kind, [](const auto& setting) { return setting.first != "cpu" && setting.first != "isel"; });
      const bool is_repeat = !seen.insert(kind).second;
      if (is_repeat)
        repeats.push_back(way);
      return is_repeat;
    });
    std::ranges::move(repeats, std::back_inserter(ways));
    ways.resize(std::min(ways.size(), max_ways));
  }

  std::string triple_of(const RunLine& line) const {
    const bool is_overruled = chosen_.contains("cpu") && line.triple.starts_with("r600");
    if (!line.triple.empty() && !is_overruled && (line.triple.contains('-') || !own_.triple.starts_with(line.triple)))
      return line.triple;
    return usual_triple(own_);
  }

  /// The chip to compile for, which is empty if nothing names one. A function's attribute overrides `-mcpu`.
  static std::string chip_of(const RunLine& line, const std::string& attribute, const std::string& triple) {
    std::string cpu = !attribute.empty() ? attribute : line.cpu;
    if (const std::string prefix = chip_prefix_in_triple(triple); cpu.empty() && !prefix.empty()) {
      const auto* chip = std::ranges::find_if(chips, [&](const Chip& one) { return one.name.starts_with(prefix); });
      cpu = chip != chips.end() ? std::string(chip->name) : prefix;
    }
    // LLVM has dropped gfx940 and gfx941 in favour of gfx942. An attribute stays in the module, so a chip that it names
    // cannot be renamed.
    if (attribute.empty() && (cpu == "gfx940" || cpu == "gfx941"))
      return "gfx942";
    if (!cpu.empty() && (is_unnumbered_chip(cpu) || cpu.starts_with("gfx")))
      return cpu;
    if (triple.starts_with("r600"))
      return "r600";
    // These are what llc takes if it is told no chip.
    return line.triple.empty() ? "" : is_for_hsa(triple) ? "generic-hsa" : "generic";
  }

  /// Makes a check of these settings, without those that are empty or that the user has chosen.
  FileSettings make_check(Settings settings, std::string_view purpose, std::span<const std::string> left_out) const {
    std::erase_if(settings,
                  [&](const auto& setting) { return setting.second.empty() || chosen_.contains(setting.first); });
    std::vector<std::string> words;
    for (const auto& [key, value] : settings)
      words.push_back(fmt::format("{}={}", key, value));
    std::string text = fmt::format("{}, {}", join(words, ","), purpose);
    if (!left_out.empty())
      text += fmt::format("; it does not take the RUN line's {}", join(left_out, " "));
    return {std::move(settings), std::move(text), true};
  }

  static std::string flags_of(std::vector<std::string> flags, std::span<const std::string> features) {
    for (const std::string& feature : features)
      flags.push_back("-mattr=" + feature);
    return join(flags, " ");
  }

  Way make_way(RunLine line, const std::string& attribute) {
    const std::string triple = chosen_.contains("triple") ? chosen_.at("triple") : triple_of(line);
    std::string cpu = chip_of(line, attribute, triple);
    const bool is_wide = std::ranges::count(line.features, "+wavefrontsize64") != 0;
    std::erase_if(line.features, [](const std::string& feature) { return feature.contains("wavefrontsize"); });
    if (chosen_.contains("cpu") && std::exchange(cpu, chosen_.at("cpu")) != chosen_.at("cpu"))
      line.features.clear();
    drop_unknown(line, triple.starts_with("r600") ? triple : std::string(amdgpu_triple));

    const Chip& chip = cpu.empty() ? chips[0] : nearest_chip(cpu);
    const bool stands_in = !cpu.empty() && cpu != chip.name;
    Settings as_written{{"cpu", cpu},
                        {"wave", is_wide && chip.has_wave32() ? "64" : ""},
                        {"opt", line.level},
                        {"isel", line.global_isel ? "global" : ""},
                        {"pipeline", line.optimizes ? "default" : ""},
                        {"atomics", line.atomics},
                        {"flags", flags_of(line.flags, line.features)}};
    Settings running = as_written;
    if (chip.has_wave32() && own_.wide_cpus.contains(attribute))
      running["wave"] = "64";
    if (const std::string usual = usual_triple(own_); triple != usual && !(is_for_hsa(triple) && is_for_hsa(usual)))
      as_written["triple"] = triple;

    const bool is_tuned = std::erase_if(line.features, [&](const std::string& feature) {
                            return !is_runnable_feature(feature, stands_in);
                          }) != 0;
    const bool has_other_chips =
        !chosen_.contains("cpu") &&
        std::ranges::any_of(own_.cpus, [&](const std::string& other) { return !other.empty() && other != cpu; });
    // One check both compiles and runs the file if nothing has to change for it to run. The same goes for a chip that
    // the user has chosen and the emulator lacks, since no other chip may stand in for that.
    if (stands_in ? chosen_.contains("cpu")
                  : !is_tuned && !has_other_chips && is_for_hsa(triple) && !needs_adapting(running)) {
      running["verify"] = line.verifies ? "on" : "";
      running["triple"] = as_written["triple"];
      return {.running = make_check(running, "as the file asks", line.left_out)};
    }

    as_written["only"] = "compile";
    as_written["verify"] = line.verifies && triple.starts_with("r600") ? "on" : "";
    // In the check that runs the file, GlobalISel may fall back. What it cannot do for a stand-in chip, or in Ravel's
    // wrapper, is not what the file tests.
    std::erase_if(line.flags, [](const std::string& flag) { return flag.starts_with("-global-isel-abort"); });
    if (line.global_isel)
      line.flags.emplace_back("-global-isel-abort=0");
    running["only"] = "run";
    running["cpu"] = cpu.empty() ? "" : chip.name;
    running["flags"] = flags_of(line.flags, line.features);
    return {make_check(as_written, "to compile the file as it is", line.left_out),
            make_check(running,
                       stands_in ? fmt::format("to run it on {} instead, since the emulator lacks {}", chip.name, cpu)
                                 : "to run what it can as HSA kernels",
                       {})};
  }

  /// Whether the module has to be adapted before it can run, so that the code which runs is not simply the file's.
  bool needs_adapting(Settings settings) {
    if (own_.has_shaders)
      return true;
    if (!needs_adapting_) {
      settings = oracles::without_empty(std::move(settings));
      for (const auto& [key, value] : chosen_)
        settings[key] = value;
      settings["only"] = "run";
      settings = with_fallbacks(std::move(settings), setting_specs());
      const auto runnable = make_runnable(*module_, read_options(settings, false), settings);
      needs_adapting_ = runnable ? runnable->is_adapted : !own_.has_kernels;
    }
    return *needs_adapting_;
  }

  oracles::ArtifactPtr module_;
  const Settings& chosen_;
  OwnTarget own_;
  std::vector<RunLine> lines_;
  std::optional<bool> needs_adapting_;
};

/// Encodes checks for the way back from a child process. Each is a line with its description, and then a line for each
/// setting.
std::vector<std::string> encode(std::span<const FileSettings> checks) {
  std::vector<std::string> parts;
  for (const FileSettings& check : checks) {
    // A string from the file may hold a newline, which must not start a setting of its own.
    parts.push_back(replace_all(check.in_words, "\n", "?"));
    for (const auto& [key, value] : check.settings)
      parts.back() += fmt::format("\n{}={}", key, replace_all(value, "\n", "?"));
  }
  return parts;
}

FileSettings decode(const std::string& part) {
  const std::vector<std::string> lines = split(part, '\n');
  FileSettings check{.in_words = lines.at(0), .replaces_usual = true};
  for (const std::string& line : std::span(lines).subspan(1))
    check.settings[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  return check;
}

} // namespace

Result<std::vector<FileSettings>> settings_in_file(const oracles::InputFile& file, const Settings& chosen) {
  if ((file.format != oracles::Format::LlvmText && file.format != oracles::Format::LlvmBitcode) ||
      (chosen.contains("only") && chosen.contains("cpu")))
    return {};
  // The file is read in a child process, since LLVM may crash on it, and the main process must not.
  const auto parts = llvm_ir::try_forked([&] { return encode(Reader(file, chosen).checks()); }, reading_seconds);
  std::vector<FileSettings> checks;
  for (const std::string& part : parts.value_or(std::vector<std::string>()))
    checks.push_back(decode(part));
  return checks;
}

} // namespace ravel::amdgpu
