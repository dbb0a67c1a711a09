#include "oracles/vulkan/read_amber.h"

#include "oracles/reproducing/launch_text.h"
#include "support/replace.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace ravel::vulkan {
namespace {

using Line = std::vector<std::string>;
using oracles::Words;

/// Whether a line starts with these words. An empty word stands for any word.
bool starts(const Line& line, std::initializer_list<std::string_view> words) {
  return line.size() >= words.size() &&
         std::equal(words.begin(), words.end(), line.begin(),
                    [](std::string_view wanted, const std::string& word) { return wanted.empty() || wanted == word; });
}

Result<Words> numbers(std::span<const std::string> words) {
  return oracles::parse_buffer(fmt::format("[{}]", join(words, " ")));
}

class Reader {
public:
  Result<AmberScript> read(std::string_view text, std::string_view file_name) {
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      ++line_number_;
      if (const auto taken = take(line); !taken)
        return error("{}:{}: {}", file_name, line_number_, taken.error().message);
    }
    if (in_shader_ || script_.environment.empty() || script_.runs.empty())
      return error("{}: the script needs a whole SHADER, and a RUN", file_name);
    return std::move(script_);
  }

private:
  Result<> take(std::string_view text) {
    const Line line = split(replace_all(text.substr(0, text.find('#')), "\t", " "), ' ');
    if (in_shader_ && line != Line{"END"}) {
      (script_.shader += text) += '\n';
      return {};
    }
    in_shader_ = starts(line, {"SHADER", "compute", "", "SPIRV-ASM", "TARGET_ENV", ""}) && script_.environment.empty();
    if (in_shader_) {
      script_.environment = line[5];
      script_.shader.assign(line_number_, '\n');
      return {};
    }
    if (line.empty() || line[0] == "END" || line[0] == "DEVICE_FEATURE" || line[0] == "DEVICE_EXTENSION" ||
        (line[0] == "ATTACH" && line.size() == (starts(line, {"", "", "ENTRY_POINT"}) ? 4 : 2)))
      return {};
    // Ravel runs a shader in the device's own subgroups, and first checks that the script's expectations hold for
    // those.
    if (starts(line, {"SUBGROUP", ""}) || starts(line, {"FULLY_POPULATED", "on"}) ||
        starts(line, {"REQUIRED_SIZE", ""}))
      return {};
    if (starts(line, {"PIPELINE", "compute", ""})) {
      pipeline_ = &pipelines_[line[2]];
      return {};
    }
    if (starts(line, {"BUFFER", "", "DATA_TYPE", "uint32", "", ""}))
      return take_buffer(line);
    if (starts(line, {"BIND", "BUFFER", "", "AS", "push_constant"}) && line.size() == 5)
      return bind(line[2], spirv::push_constants);
    if (starts(line, {"BIND", "BUFFER", "", "AS"}) || starts(line, {"BIND", "BUFFER_ARRAY", ""}))
      return take_binding(line);
    if (starts(line, {"RUN", "", "", "", ""}) && line.size() == 5)
      return take_run(line);
    if (starts(line, {"EXPECT", "", "IDX", "", "EQ", ""}))
      return take_expectation(line, 5, "0");
    // An expectation that only rules out some bits is ignored, since the evaluator has a better bound on such a word.
    if (starts(line, {"EXPECT", "", "IDX", "", "NE", ""}))
      return {};
    if (starts(line, {"EXPECT", "", "IDX", "", "TOLERANCE", "", "EQ", ""}))
      return take_expectation(line, 7, line[5]);
    return error("Ravel reads only the kind of script that it writes, which has no such '{}' line", line[0]);
  }

  Result<> take_buffer(const Line& line) {
    if (line[4] == "DATA" && line.back() == "END" && line.size() > 6) {
      RAVEL_LET(words, numbers(std::span(line).subspan(5, line.size() - 6)));
      buffers_[line[1]] = std::move(words);
      return {};
    }
    if (line.size() != 8 || line[4] != "SIZE" || line[6] != "FILL")
      return error("expected 'DATA WORD... END' or 'SIZE WORDS FILL WORD', on one line");
    RAVEL_LET(pair, numbers(std::array{line[5], line[7]}));
    if (pair[0] == 0 || pair[0] > oracles::max_buffer_words)
      return error("a buffer has from 1 to {} words", oracles::max_buffer_words);
    buffers_[line[1]].assign(pair[0], pair[1]);
    return {};
  }

  Result<> bind(const std::string& buffer, spirv::Binding binding) {
    if (pipeline_ == nullptr || !buffers_.contains(buffer) || !pipeline_->emplace(binding, buffer).second)
      return error("expected a declared buffer for a binding that its pipeline does not have yet");
    return {};
  }

  /// The shader itself says which buffers are uniform.
  Result<> take_binding(const Line& line) {
    const auto as = std::ranges::find(line, "AS");
    const Line rest(as, line.end());
    const bool is_known = starts(rest, {"AS", "", "DESCRIPTOR_SET", "", "BINDING", ""}) && rest.size() == 6 &&
                          (rest[1] == "storage" || rest[1] == "uniform");
    const uint64_t set = is_known ? parse_unsigned(rest[3]).value_or(INT32_MAX) : INT32_MAX;
    const uint64_t number = is_known ? parse_unsigned(rest[5]).value_or(INT32_MAX) : INT32_MAX;
    if (std::max(set, number) >= INT32_MAX)
      return error("expected 'AS storage' or 'AS uniform', then 'DESCRIPTOR_SET SET BINDING BINDING'");
    for (spirv::Binding binding{static_cast<uint32_t>(set), static_cast<uint32_t>(number)};
         const std::string& buffer : std::span(line.begin() + 2, as)) {
      RAVEL_TRY(bind(buffer, binding));
      ++binding.element;
    }
    return {};
  }

  Result<> take_run(const Line& line) {
    const auto pipeline = pipelines_.find(line[1]);
    if (pipeline == pipelines_.end())
      return error("no pipeline is called '{}'", line[1]);
    const auto launch = oracles::parse_launch(fmt::format("1/{}x{}x{}", line[2], line[3], line[4]));
    if (!launch)
      return error("expected three counts of workgroups, with at most {} in all", ir::max_lanes);
    last_run_.clear();
    AmberScript::Run& run = script_.runs.emplace_back(AmberScript::Run{{launch->group_count}});
    for (const auto& [binding, buffer] : pipeline->second) {
      last_run_.push_back(buffer);
      run.dispatch.bindings.push_back(binding);
      if (!used_.insert(buffer).second)
        return error("the buffer '{}' is used twice, and Ravel starts each run afresh", buffer);
      run.dispatch.buffers.push_back(buffers_.at(buffer));
    }
    return {};
  }

  Result<> take_expectation(const Line& line, size_t first_value, const std::string& tolerance) {
    const auto buffer = std::ranges::find(last_run_, line[1]);
    const auto offset = parse_unsigned(line[3]);
    RAVEL_LET(words, numbers(std::span(line).subspan(first_value)));
    RAVEL_LET(places, oracles::parse_integer(tolerance, 4));
    if (buffer == last_run_.end() || !offset || *offset % 4 != 0)
      return error("expected whole words of a buffer of the last run");
    AmberScript::Run& run = script_.runs.back();
    const auto position = static_cast<size_t>(buffer - last_run_.begin());
    if ((*offset / 4) + words.size() > run.dispatch.buffers[position].size())
      return error("the words lie beyond the end of '{}'", line[1]);
    run.expectations.push_back({line_number_, position, *offset / 4, std::move(words), static_cast<uint32_t>(places)});
    return {};
  }

  AmberScript script_;
  size_t line_number_ = 0;
  bool in_shader_ = false;
  std::map<std::string, Words> buffers_;
  /// The buffers of each pipeline, by binding.
  std::map<std::string, std::map<spirv::Binding, std::string>> pipelines_;
  std::map<spirv::Binding, std::string>* pipeline_ = nullptr;
  std::vector<std::string> last_run_;
  std::set<std::string> used_;
};

} // namespace

Result<AmberScript> read_amber(std::string_view text, std::string_view file_name) {
  return Reader().read(without_bom(text), file_name);
}

} // namespace ravel::vulkan
