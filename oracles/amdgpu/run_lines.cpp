#include "oracles/amdgpu/run_lines.h"

#include "oracles/llvm/toolchain/lit.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

namespace ravel::amdgpu {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view safe_flags[] = {"amdgpu-bypass-slow-div",
                                           "amdgpu-codegenprepare-break-large-phis",
                                           "amdgpu-codegenprepare-break-large-phis-threshold",
                                           "amdgpu-codegenprepare-disable-idiv-expansion",
                                           "amdgpu-codegenprepare-expand-div64",
                                           "amdgpu-codegenprepare-force-break-large-phis",
                                           "amdgpu-codegenprepare-mul24",
                                           "amdgpu-codegenprepare-widen-16-bit-ops",
                                           "amdgpu-codegenprepare-widen-constant-loads",
                                           "amdgpu-dpp-combine",
                                           "amdgpu-early-ifcvt",
                                           "amdgpu-enable-delay-alu",
                                           "amdgpu-enable-rewrite-partial-reg-uses",
                                           "amdgpu-enable-vopd",
                                           "amdgpu-load-store-vectorizer",
                                           "amdgpu-lower-kernel-arguments",
                                           "amdgpu-mfma-vgpr-form",
                                           "amdgpu-opt-exec-mask-pre-ra",
                                           "amdgpu-opt-vgpr-liverange",
                                           "amdgpu-promote-alloca-to-vector-limit",
                                           "amdgpu-s-branch-bits",
                                           "amdgpu-scalar-ir-passes",
                                           "amdgpu-scalarize-global-loads",
                                           "amdgpu-sched-strategy",
                                           "amdgpu-sdwa-peephole",
                                           "amdgpu-spill-sgpr-to-vgpr",
                                           "amdgpu-spill-vgpr-to-agpr",
                                           "amdgpu-use-amdgpu-trackers",
                                           "amdgpu-use-divergent-register-indexing",
                                           "amdgpu-vgpr-index-mode",
                                           "disable-block-placement",
                                           "disable-machine-cse",
                                           "disable-machine-licm",
                                           "disable-machine-sink",
                                           "disable-peephole",
                                           "disable-promote-alloca-to-lds",
                                           "disable-promote-alloca-to-vector",
                                           "enable-ipra",
                                           "enable-misched",
                                           "enable-post-misched",
                                           "global-isel-abort",
                                           "new-reg-bank-select",
                                           "structurizecfg-skip-uniform-regions"};

/// These options say only where the output goes, or what else is printed.
constexpr std::string_view plumbing[] = {"",
                                         "S",
                                         "asm-verbose",
                                         "c",
                                         "cc1",
                                         "debug",
                                         "debug-only",
                                         "disable-output",
                                         "emit-llvm",
                                         "filetype",
                                         "nogpulib",
                                         "o",
                                         "print-after",
                                         "show-mc-encoding",
                                         "simplify-mir",
                                         "stop-after",
                                         "stop-before",
                                         "x"};

/// The value of these options may be the next word.
constexpr std::string_view takes_value[] = {"march",  "mattr",  "mcpu",       "mtriple",        "o",      "p",
                                            "passes", "target", "target-cpu", "target-feature", "triple", "x"};

enum class Tool : uint8_t { Llc, Clang, Opt };

struct ToolUse {
  Tool tool = Tool::Llc;
  bool must_fail = false;
  bool stops_early = false;
  RunLine asked;
};

bool among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::count(names, name) != 0;
}

bool is_plain(std::string_view value) {
  return value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.,") == std::string_view::npos;
}

/// An option's name without its dashes, and its value.
std::pair<std::string, std::optional<std::string>> split_option(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
  const size_t sign = word.find('=');
  return {std::string(word.substr(0, sign)),
          sign == std::string_view::npos ? std::nullopt : std::optional(std::string(word.substr(sign + 1)))};
}

std::optional<Tool> find_tool(std::string_view word) {
  word.remove_prefix(word.find_last_of("/%") + 1);
  const std::string_view name = word.substr(0, word.find_first_of("-_+"));
  if (name == "llc" || name == "opt")
    return name == "llc" ? Tool::Llc : Tool::Opt;
  return name == "clang" ? std::optional(Tool::Clang) : std::nullopt;
}

void take_level(ToolUse& use, char level) {
  use.asked.level = level >= '0' && level <= '3' ? level : '2';
  use.asked.optimizes = use.tool != Tool::Llc;
}

void take_option(ToolUse& use, const std::string& name, const std::optional<std::string>& given) {
  RunLine& asked = use.asked;
  const std::string value = given.value_or("");
  const std::string flag = "-" + name + (given ? "=" + value : "");
  if (among(std::to_array<std::string_view>({"mtriple", "triple", "target"}), name) ||
      (name == "march" && asked.triple.empty())) {
    asked.triple = value;
  } else if (among(std::to_array<std::string_view>({"mcpu", "target-cpu", "offload-arch"}), name)) {
    asked.cpu = value.substr(0, value.find(':'));
  } else if (name == "mattr" || name == "target-feature") {
    for (const std::string& feature : split(value, ','))
      asked.features.push_back(feature.starts_with('+') || feature.starts_with('-') ? feature : "+" + feature);
  } else if (name == "mwavefrontsize64" || name == "mcumode") {
    asked.features.push_back("+" + name.substr(1));
  } else if (name.size() == 2 && name[0] == 'O') {
    take_level(use, name[1]);
  } else if (constexpr std::string_view usual = "default<O";
             (name == "passes" || name == "p") && value.starts_with(usual)) {
    take_level(use, value[usual.size()]);
  } else if (name == "global-isel") {
    asked.global_isel = use.tool != Tool::Opt && value != "0" && value != "false";
  } else if (name == "verify-machineinstrs") {
    asked.verifies = value != "0" && value != "false";
  } else if (const std::string strategy = lower_case(value);
             name == "amdgpu-atomic-optimizer-strategy" &&
             (strategy == "dpp" || strategy == "none" || strategy == "iterative")) {
    asked.atomics = strategy;
  } else if (are_safe_flags(flag)) {
    asked.flags.push_back(flag);
  } else if (!among(plumbing, name) && name != "march" && use.tool != Tool::Opt) {
    asked.left_out.push_back("-" + name);
  }
}

std::optional<ToolUse> read_command(const Words& words) {
  const auto first = std::ranges::find_if(words, [](const std::string& word) {
    return word != "not" && word != "--crash" && word != "env" && !word.contains('=');
  });
  const auto tool = first == words.end() ? std::nullopt : find_tool(*first);
  if (!tool)
    return std::nullopt;
  ToolUse use{.tool = *tool, .must_fail = words[0] == "not"};
  for (auto word = first + 1; word != words.end(); ++word) {
    if (!word->starts_with('-') || *word == "-mllvm" || *word == "-Xclang")
      continue;
    auto [name, value] = split_option(*word);
    if (!value && among(takes_value, name) && word + 1 != words.end())
      value = *++word;
    // A command that starts in the middle is given IR that is fit only for that part of the backend.
    if (name == "start-after" || name == "start-before" || name == "run-pass")
      return std::nullopt;
    use.stops_early |= name == "stop-after" || name == "stop-before";
    take_option(use, name, value);
  }
  RunLine& asked = use.asked;
  const bool is_for_amdgpu =
      asked.triple.empty() || asked.triple.starts_with("amdg") || asked.triple.starts_with("r600");
  if (!is_for_amdgpu || !is_plain(asked.triple) || !is_plain(asked.cpu) ||
      !std::ranges::all_of(asked.features, is_plain))
    return std::nullopt;
  // A test of one pass names a triple only for its data layout and its notion of divergence.
  if (use.tool == Tool::Opt && !asked.optimizes && asked.cpu.empty())
    asked.triple.clear();
  // A test that stops early does not show that GlobalISel can finish, so GlobalISel may fall back to SelectionDAG.
  if (use.stops_early && asked.global_isel) {
    std::erase_if(asked.flags, [](const std::string& flag) { return flag.starts_with("-global-isel-abort"); });
    asked.flags.emplace_back("-global-isel-abort=0");
  }
  return use;
}

/// The commands of one line. If `opt` feeds `llc`, its optimisation counts as a part of what that `llc` command asks.
std::vector<ToolUse> read_line(std::string line) {
  std::erase_if(line, [](char c) { return c == '\'' || c == '"'; });
  std::ranges::replace(line, '\t', ' ');
  std::vector<ToolUse> uses;
  for (const std::string& command : split(line, '|'))
    if (auto use = read_command(split(command, ' '))) {
      if (!uses.empty() && uses.back().tool == Tool::Opt && use->tool == Tool::Llc)
        use->asked.optimizes = uses.back().asked.optimizes;
      uses.push_back(*std::move(use));
    }
  return uses;
}

} // namespace

bool are_safe_flags(std::string_view flags) {
  return std::ranges::all_of(split(flags, ' '), [](const std::string& flag) {
    const auto [name, value] = split_option(flag);
    return flag.starts_with('-') && (name == "mattr" || among(safe_flags, name)) && is_plain(value.value_or(""));
  });
}

std::vector<RunLine> read_run_lines(std::string_view module) {
  std::vector<ToolUse> uses;
  for (std::string& line : llvm_ir::run_lines(module))
    std::ranges::move(read_line(std::move(line)), std::back_inserter(uses));
  const auto rank = [](const ToolUse& use) {
    return std::tuple(use.tool == Tool::Opt, use.must_fail, use.stops_early);
  };
  const auto best = std::ranges::min_element(uses, {}, rank);
  std::vector<RunLine> lines;
  for (const ToolUse& use : uses)
    if (rank(use) == rank(*best))
      lines.push_back(use.asked);
  return lines;
}

} // namespace ravel::amdgpu
