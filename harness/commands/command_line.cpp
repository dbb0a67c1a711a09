#include "harness/commands/command_line.h"

#include "harness/commands/configuration.h"
#include "harness/findings/finding.h"
#include "support/text.h"

#include <CLI/CLI.hpp>

namespace ravel::harness {
namespace {

struct Entry {
  std::unique_ptr<Subcommand> command;
  std::vector<Option> options;
  CLI::App* parser;
};

void declare(CLI::App& parser, const Option& option) {
  const bool positional = !option.name.starts_with('-');
  CLI::Option* declared = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    parser.add_flag(option.name, **flag, option.help);
    return;
  }
  if (const auto* text = std::get_if<std::string*>(&option.target)) {
    declared = parser.add_option(option.name, **text, option.help);
  } else if (const auto* list = std::get_if<std::vector<std::string>*>(&option.target)) {
    declared = parser.add_option(option.name, **list, option.help)->allow_extra_args(positional);
  } else {
    const auto store = [&option](const std::string& word) {
      std::optional<uint64_t>& number = *std::get<std::optional<uint64_t>*>(option.target);
      number = parse_unsigned(word);
      if (!number)
        throw CLI::ValidationError(fmt::format("{} takes a whole number, not '{}'", option.name, word));
    };
    declared = parser.add_option_function<std::string>(option.name, store, option.help);
  }
  declared->type_name(option.value_name)->required(positional);
}

Result<Exit> run(Entry& entry, std::span<const Entry> entries, const std::string& config, Invocation& invocation) {
  if (!config.empty()) {
    std::vector<const Option*> open;
    std::set<std::string> all;
    for (const Option& option : entry.options)
      if (entry.parser->count(option.name) == 0)
        open.push_back(&option);
    for (const Entry& other : entries)
      for (const Option& option : other.options)
        if (option.name.starts_with("--"))
          all.insert(option.name.substr(2));
    RAVEL_TRY(apply_configuration(config, open, {all.begin(), all.end()}));
  }
  return entry.command->run(invocation);
}

} // namespace

Exit run_command_line(const std::vector<std::string>& words, Registry registry) {
  CLI::App app("Ravel finds control-flow bugs in GPU compilers and coroutine VMs.", "ravel");
  app.set_version_flag("--version", fmt::format("ravel {}", ravel_version()));
  app.require_subcommand(0, 1);
  Invocation invocation{registry, words.at(0)};
  std::string config;
  std::vector<Entry> entries;
  std::vector<std::string> names;
  for (const auto make : {
           fuzz_command,
           check_command,
           reduce_command,
           conform_command,
           report_command,
           known_command,
           gen_command,
           run_case_command,
           emit_command,
           validate_command,
           oracles_command,
       }) {
    Entry& entry = entries.emplace_back(make());
    entry.parser = app.add_subcommand(names.emplace_back(entry.command->name()), entry.command->summary());
    entry.options = entry.command->options();
    entry.options.push_back({"--json", "", "Print the result as JSON", &invocation.json});
    for (const Option& option : entry.options)
      declare(*entry.parser, option);
    entry.parser->add_option("--config", config, "Read options from a TOML file; the command line wins")
        ->type_name("FILE");
  }

  try {
    app.parse(std::vector(words.rbegin(), words.rend() - 1));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::Success;
  } catch (const CLI::ParseError& mistake) {
    if (app.get_subcommands().empty())
      fmt::print(stderr, "ravel: '{}' is not a command; there are {}\n", words.at(1), join(names, ", "));
    else
      fmt::print(stderr, "ravel: {}\nSee 'ravel {} --help'.\n", mistake.what(), app.get_subcommands()[0]->get_name());
    return Exit::BadInput;
  }
  for (Entry& entry : entries)
    if (entry.parser->parsed()) {
      const Result<Exit> status = run(entry, entries, config, invocation);
      if (!status)
        fmt::print(stderr, "{}\n", status.error().message);
      return status.value_or(Exit::BadInput);
    }
  fmt::print(stderr, "{}", app.help());
  return Exit::BadInput;
}

} // namespace ravel::harness
