#include "oracles/radv/listing.h"

#include "oracles/emulator/operand.h"
#include "support/text.h"

#include <optional>

namespace ravel::radv {
namespace {

constexpr size_t max_code_words = 1 << 22;
/// A load of the last constants may be widened, and RADV leaves room after them.
constexpr size_t padding_words = 64;
/// ACO makes a buffer's descriptor from the program counter, and the emulator reads a descriptor only if its top bits
/// are clear.
constexpr uint64_t shader_address = 0x7f10'4000'0000;

Result<uint32_t> statistic(std::span<const std::string> lines, std::string_view name) {
  for (const std::string& line : lines)
    if (line.starts_with(fmt::format("{}: ", name)))
      if (const auto number = parse_unsigned(line.substr(name.size() + 2)); number && *number <= UINT32_MAX)
        return static_cast<uint32_t>(*number);
  return error("RADV gives no statistic '{}'", name);
}

Result<std::vector<uint32_t>> hex_words(std::string_view text) {
  std::vector<uint32_t> words;
  for (const std::string& word : split(text, ' ')) {
    const auto number = parse_unsigned("0x" + word);
    if (!number || *number > UINT32_MAX)
      return error("RADV's assembly has a line that Ravel cannot read");
    words.push_back(static_cast<uint32_t>(*number));
  }
  return words;
}

/// Takes the machine code from the words that stand beside each instruction, and never from its text.
class AssemblyReader {
public:
  Result<> read(const std::string& line) {
    constexpr std::string_view repeated = "(then repeated ";
    if (line.starts_with(repeated)) {
      for (uint64_t n = parse_unsigned(split(line, ' ').at(2)).value_or(0); n > 0 && code_.size() < max_code_words; --n)
        code_.insert(code_.end(), last_.begin(), last_.end());
    } else if (line.starts_with('[')) {
      RAVEL_LET(words, hex_words(line.substr(line.find(']') + 1)));
      constants_.insert(constants_.end(), words.begin(), words.end());
    } else if (line.starts_with("BB") && line.ends_with(':')) {
      blocks_[4 * code_.size()] = line.substr(0, line.size() - 1);
    } else if (const size_t comment = line.rfind(';'); comment != std::string::npos) {
      RAVEL_LET(words, hex_words(line.substr(comment + 1)));
      code_.insert(code_.end(), words.begin(), words.end());
      last_ = std::move(words);
      find_constants(line);
    }
    return {};
  }

  Result<> finish(amdgpu::Kernel& kernel, uint32_t code_bytes) && {
    if (4 * code_.size() != code_bytes)
      return error("RADV's assembly does not have the size that it states");
    if (constants_start_ && *constants_start_ >= code_bytes && *constants_start_ / 4 < max_code_words)
      code_.resize(*constants_start_ / 4);
    code_.insert(code_.end(), constants_.begin(), constants_.end());
    code_.resize(code_.size() + padding_words);
    kernel.image.assign(reinterpret_cast<const char*>(code_.data()), 4 * code_.size());
    kernel.code_bytes = code_bytes;
    kernel.functions = std::move(blocks_);
    return {};
  }

private:
  /// The listing leaves out the padding between the code and its constants. Code finds their start by adding a literal
  /// to the low word of `s_getpc_b64`. So does a long jump, whose target lies before the constants.
  void find_constants(const std::string& line) {
    const std::vector<std::string> words = split(line, ' ');
    if (words[0] == "s_getpc_b64" && words.size() > 1) {
      counters_["s" + words[1].substr(2, words[1].find(':') - 2) + ','] = static_cast<uint32_t>(4 * code_.size());
    } else if (words[0].starts_with("s_add_") && words.size() > 2 && last_.size() == 2) {
      if (const auto counter = counters_.extract(words[2]))
        constants_start_ = std::max(constants_start_.value_or(0), counter.mapped() + last_[1]);
    }
  }

  std::vector<uint32_t> code_;
  std::vector<uint32_t> constants_;
  std::map<uint64_t, std::string> blocks_;
  /// The words of the latest instruction.
  std::vector<uint32_t> last_;
  /// The offset that `s_getpc_b64` has left in each register, by the register's name as an operand.
  std::map<std::string, uint32_t> counters_;
  std::optional<uint32_t> constants_start_;
};

/// The results of `p_startpgm` are the input registers, as in `s2: %4:s[0-1],  s1: %5:s[2],  v1: %6:v[0]`.
Result<> read_inputs(std::string_view aco, Shader& shader) {
  const size_t end = aco.find("p_startpgm");
  if (end == std::string_view::npos)
    return error("ACO's IR has no p_startpgm");
  const size_t start = aco.rfind('\n', end) + 1;
  for (const std::string& result : split(aco.substr(start, end - start), ',')) {
    const size_t open = result.find(":s[");
    const size_t close = result.find(']');
    if (open == std::string::npos || close == std::string::npos)
      continue;
    const size_t digits = result.find_last_of("[-", close) + 1;
    const uint64_t last = parse_unsigned(result.substr(digits, close - digits)).value_or(0);
    shader.input_sgprs = std::max(shader.input_sgprs, static_cast<uint32_t>(last + 1));
    shader.has_scratch_base |= result.contains(":s[0-1]");
  }
  return {};
}

/// On gfx10, ACO moves data between the halves of a wave through VGPRs that follow those which the statistics count.
void add_shared_vgprs(std::string_view aco, amdgpu::Kernel& kernel) {
  constexpr uint32_t granule = 8;
  amdgpu::Allocation& allocation = kernel.allocation;
  if (kernel.chip->generation != 10 || allocation.wave_lanes != 64 ||
      (!aco.contains("p_bpermute") && !aco.contains("_shared_vgpr")))
    return;
  const uint32_t own = (allocation.vgprs + 3) / 4 * 4;
  allocation.vgprs = std::min<uint32_t>(own + granule, amdgpu::first_agpr);
  allocation.shared_vgprs = allocation.vgprs - own;
}

} // namespace

std::string_view section(std::string_view output, std::string_view name) {
  const std::string heading = fmt::format("@ {}\n", name);
  const size_t start = output.find(heading);
  if (start == std::string_view::npos)
    return {};
  output.remove_prefix(start + heading.size());
  return trim(output.substr(0, output.find("\n@ ")));
}

Result<Shader> read_shader(std::string_view output, const amdgpu::Chip& chip) {
  const std::vector<std::string> statistics = split(section(output, "statistics"), '\n');
  RAVEL_LET(lanes, statistic(statistics, "Subgroup size"));
  RAVEL_LET(sgprs, statistic(statistics, "SGPRs"));
  RAVEL_LET(vgprs, statistic(statistics, "VGPRs"));
  RAVEL_LET(local_bytes, statistic(statistics, "LDS size"));
  RAVEL_LET(wave_scratch_bytes, statistic(statistics, "Scratch size"));
  RAVEL_LET(code_bytes, statistic(statistics, "Code size"));
  if (lanes != 32 && lanes != 64)
    return error("RADV gives a wave size that no chip has");
  Shader shader{{.chip = &chip,
                 .allocation = {.local_bytes = local_bytes,
                                .scratch_bytes = wave_scratch_bytes / lanes,
                                .wave_lanes = lanes,
                                .sgprs = chip.generation >= 10 ? amdgpu::general_sgprs
                                                               : std::min<uint32_t>(sgprs, amdgpu::general_sgprs),
                                .vgprs = std::clamp<uint32_t>(vgprs, 4, amdgpu::first_agpr),
                                .sgprs_with_special = chip.generation >= 10 ? 0 : sgprs,
                                .has_scratch = wave_scratch_bytes != 0},
                 .address = shader_address}};
  RAVEL_TRY(read_inputs(section(output, aco_section), shader));
  add_shared_vgprs(section(output, aco_section), shader.kernel);
  AssemblyReader reader;
  for (const std::string& line : split(section(output, assembly_section), '\n'))
    RAVEL_TRY(reader.read(line));
  RAVEL_TRY(std::move(reader).finish(shader.kernel, code_bytes));
  return shader;
}

} // namespace ravel::radv
