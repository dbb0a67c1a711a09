#include "harness/commands/command_line.h"

#include "harness/commands/configuration.h"
#include "harness/commands/oracle_options.h"
#include "harness/findings/finding.h"
#include "harness/printable/printable.h"
#include "oracles/chain/target_files.h"
#include "support/text.h"

#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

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
  declared->type_name(option.value_name)->required(positional && !option.optional);
}

Result<> configure(const Entry& entry, std::span<const Entry> entries) {
  const CLI::Option& config = *entry.parser->get_option("--config");
  if (config.count() == 0)
    return {};
  std::vector<const Option*> open;
  std::set<std::string> all;
  for (const Option& option : entry.options)
    if (entry.parser->count(option.name) == 0)
      open.push_back(&option);
  for (const Entry& other : entries)
    for (const Option& option : other.options)
      if (option.name.starts_with("--"))
        all.insert(option.name.substr(2));
  return apply_configuration(config.results().back(), open, {all.begin(), all.end()});
}

/// After a mistake in the command line, stores the flags and texts that were read before or after it.
void salvage_options(const Entry& entry) {
  for (const Option& option : entry.options) {
    const std::vector<std::string>& words = entry.parser->get_option(option.name)->results();
    if (std::string* const* text = std::get_if<std::string*>(&option.target); text != nullptr && !words.empty())
      **text = words.back();
    if (bool* const* flag = std::get_if<bool*>(&option.target))
      **flag = !words.empty();
  }
}

Result<Exit> run(const Entry& entry, std::span<const Entry> entries, Invocation invocation) {
  RAVEL_TRY(configure(entry, entries));
  const auto targets = std::ranges::find(entry.options, target_option, &Option::name);
  RAVEL_LET(registry,
            chain::with_target_files(invocation.registry, targets == entry.options.end()
                                                              ? std::vector<std::string>()
                                                              : *std::get<std::vector<std::string>*>(targets->target)));
  invocation.registry = registry;
  std::clearerr(stdout);
  try {
    RAVEL_LET(status, entry.command->run(invocation));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      return error("ravel: cannot write to standard output: {}", std::strerror(errno));
    return status;
  } catch (const std::system_error& fault) {
    return error("ravel: {}", fault.what());
  }
}

Exit give_up(const Entry& entry, const Error& reason) {
  std::fputs((printable(reason.message) + "\n").c_str(), stderr);
  return entry.command->give_up(reason);
}

/// Opens /dev/null for each standard stream that is closed. Otherwise the next file to be opened would get that
/// stream's number, and take in what is printed.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", O_RDONLY);
}

} // namespace

Exit run_command_line(const std::vector<std::string>& words, Registry registry) {
  fill_closed_streams();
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
    for (const Entry& entry : entries)
      if (entry.parser->parsed()) {
        salvage_options(entry);
        std::ignore = configure(entry, entries);
        return give_up(entry,
                       {fmt::format("ravel: {}\nSee 'ravel {} --help'.", mistake.what(), entry.command->name())});
      }
    fmt::print(stderr, "ravel: '{}' is not a command; there are {}\n", printable(words.at(1)), join(names, ", "));
    return Exit::BadInput;
  }
  for (const Entry& entry : entries)
    if (entry.parser->parsed()) {
      const Result<Exit> status = run(entry, entries, invocation);
      return status ? *status : give_up(entry, status.error());
    }
  fmt::print(stderr, "{}", app.help());
  return Exit::BadInput;
}

} // namespace ravel::harness
