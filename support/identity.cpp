#include "support/identity.h"

#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <tuple>

namespace ravel {
namespace {

namespace fs = std::filesystem;

bool is_runtime(const Path& file) {
  return std::ranges::any_of(std::array{"ld-linux", "libc.so", "libm.so", "libdl.so", "librt.so", "libpthread.so",
                                        "libgcc_s.so", "libstdc++.so"},
                             [&](const char* start) { return file.filename().native().starts_with(start); });
}

/// Adds a regular file by its real path, unless it is part of the C or C++ runtime. Returns whether it was added.
bool add_file(CodeFiles& files, const Path& file) {
  std::error_code absent;
  const Path real = fs::canonical(file, absent);
  return fs::is_regular_file(real, absent) && !is_runtime(file) && files.insert(real).second;
}

/// The path at which a shell would find a program of this name. A word that names no program is returned unchanged.
Path look_up(const std::string& word) {
  const char* const folders = word.contains('/') ? nullptr : std::getenv("PATH");
  for (const std::string& folder : split(folders ? folders : "", ':'))
    if (const Path program = Path(folder) / word; access(program.c_str(), X_OK) == 0)
      return program;
  return word;
}

/// Whether a file is a program, a library or a script. A word of a command may also name a log, whose contents say
/// nothing about the build.
bool is_code(const Path& file) {
  return access(file.c_str(), X_OK) == 0 ||
         std::ranges::count(std::array<std::string_view, 5>{".so", ".sh", ".py", ".pl", ".jar"},
                            lower_extension(file)) != 0;
}

bool is_script(const Path& file) {
  std::array<char, 2> start{};
  std::ifstream(file, std::ios::binary).read(start.data(), start.size());
  return std::string_view(start.data(), start.size()) == "#!";
}

std::vector<std::string> shell_words(std::string text) {
  std::ranges::replace_if(text, [](char c) { return std::string_view("\n\t\"'`=;|&()<>!").contains(c); }, ' ');
  return split(text, ' ');
}

void add_program(CodeFiles& files, const std::string& name) {
  const Path file = look_up(name);
  if (!is_code(file) || !add_file(files, file) || !is_script(file))
    return;
  // In a script, a bare word is as likely to be part of a comment as to name a program, so only paths count. A path
  // that starts with a variable is usually relative to the script's own folder.
  for (const std::string& word : shell_words(read_file(file).value_or("")))
    if (const size_t slash = word.find('/'); slash != std::string::npos) {
      add_program(files, word);
      add_program(files, file.parent_path() / word.substr(slash + 1));
    }
}

uint64_t hash_of(const Path& file) {
  std::ifstream in(file, std::ios::binary);
  std::vector<uint64_t> words(size_t{1} << 14);
  uint64_t hash = 0;
  while (in) {
    std::ranges::fill(words, 0);
    in.read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(words.size() * sizeof(uint64_t)));
    for (const uint64_t word : words)
      hash = scramble(hash ^ word);
    hash = hash_combine(hash, static_cast<uint64_t>(in.gcount()));
  }
  return hash;
}

/// `hash_of` with a cache, since several oracles share LLVM's library, which is large.
uint64_t remembered_hash_of(const Path& file) {
  static std::map<std::tuple<Path, fs::file_time_type, uintmax_t>, uint64_t> hashes;
  std::error_code absent;
  const auto [entry, fresh] =
      hashes.try_emplace({file, fs::last_write_time(file, absent), fs::file_size(file, absent)});
  // A small file is always hashed again, since it can be rewritten within one tick of the file system's clock.
  constexpr uintmax_t large_bytes = 1 << 20;
  if (fresh || std::get<uintmax_t>(entry->first) < large_bytes)
    entry->second = hash_of(file);
  return entry->second;
}

} // namespace

CodeFiles code_behind(const std::vector<std::string>& words) {
  CodeFiles files;
  add_program(files, words[0]);
  const auto logs = TemporaryFolder::create();
  if (!logs)
    return files;
  // The dynamic loader then writes a log for each process that the command starts.
  std::ignore = run_command(
      {words}, std::array<std::string, 2>{"LD_DEBUG=libs", "LD_DEBUG_OUTPUT=" + (logs->path() / "log").string()});
  for (const auto& log : fs::directory_iterator(logs->path()))
    for (const std::string& line : split(read_file(log.path()).value_or(""), '\n'))
      for (const std::string_view marker : {"calling init: ", "initialize program: "})
        if (const size_t at = line.find(marker); at != std::string::npos)
          add_file(files, look_up(line.substr(at + marker.size())));
  return files;
}

CodeFiles code_behind_shell(const std::string& command) {
  const auto folder = TemporaryFolder::create();
  if (!folder || !write_file(folder->path() / "input", {}))
    return {};
  return code_behind({"sh", "-c", command, "sh", folder->path() / "input", folder->path() / "output"});
}

CodeFiles code_named_in(std::string_view text) {
  CodeFiles files;
  for (const std::string& word : shell_words(std::string(text)))
    add_program(files, word);
  return files;
}

CodeFiles loaded_libraries() {
  CodeFiles files;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* found) {
        add_file(*static_cast<CodeFiles*>(found), library->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

CodeFiles linked_code(std::string_view prefix) {
  CodeFiles files = loaded_libraries();
  std::erase_if(files, [&](const Path& file) { return !file.filename().native().starts_with(prefix); });
  return files.empty() ? own_code() : files;
}

CodeFiles own_code() { return {"/proc/self/exe"}; }

std::string digest_of(const CodeFiles& files) {
  uint64_t sum = 0;
  for (const Path& file : files)
    sum += remembered_hash_of(file);
  return fmt::format("{:016x}", sum);
}

} // namespace ravel
