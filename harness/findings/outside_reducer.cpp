#include "harness/findings/outside_reducer.h"

#include "harness/workers/interrupt.h"
#include "oracles/reproducing/reducer_command.h"
#include "reducers/source_text.h"
#include "support/child.h"
#include "support/process.h"
#include "support/text.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace ravel::harness {
namespace {

using oracles::Format;

/// The test script that the reducer is given. It opens a pipe for its answer, and names the candidate on descriptor 3.
constexpr std::string_view test_script = R"(#!/bin/sh
mkfifo "$1.answer" && exec 4<>"$1.answer" && printf '%s\n' "$1" >&3 && read -r status <&4 && exit "$status"
exit 1
)";

/// How long to wait for the rest of a batch, once one candidate has come.
constexpr int gathering_milliseconds = 5;
constexpr int waiting_milliseconds = 200;

class Session {
public:
  Session(Workers& workers, const OutsideReduction& reduction, InputFile original, Path folder)
      : workers_(workers), reduction_(reduction), best_(std::move(original)), folder_(std::move(folder)) {}

  /// Runs the reducer. It writes its result to `output`, in the given format.
  Result<InputFile> run(const std::vector<std::string>& words, const Path& output, Format format) {
    format_ = format;
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
    const Descriptor questions(ends[0]);
    const Descriptor theirs(ends[1]);
    const Streams streams;
    const std::array environment{"TMPDIR=" + folder_.string()};
    RAVEL_LET(child, start_child(words, streams, {.environment = environment, .descriptors = {&ends[1], 1}}));
    const Descriptor ended(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));

    std::array waits{pollfd{questions.get(), POLLIN, 0}, pollfd{ended.get(), POLLIN, 0}};
    double last_heard = wall_seconds();
    const auto goes_on = [&] {
      return !workers_.stopping() && !interrupted() && asked_ < reduction_.max_candidates && waits[1].revents == 0 &&
             (!reduction_.patience_seconds || wall_seconds() < last_heard + *reduction_.patience_seconds);
    };
    while (goes_on())
      if (poll(waits.data(), waits.size(), waiting_milliseconds) > 0 && waits[0].revents != 0) {
        answer(gather(questions));
        last_heard = wall_seconds();
      }
    const Finished finished = finished_as(end_child(child), Waited::Ready, {.cpu_seconds = UINT32_MAX}, streams);
    if (waits[1].revents == 0 || workers_.stopping())
      return best_;
    if (!finished.succeeded())
      return std::unexpected(oracles::reducer_failure(words[0], finished));
    RAVEL_LET(bytes, read_file(output));
    return InputFile{format, std::move(bytes), best_.name};
  }

private:
  std::vector<Path> gather(const Descriptor& questions) const {
    std::vector<Path> paths;
    pollfd readable{questions.get(), POLLIN, 0};
    while (paths.size() < reduction_.jobs && poll(&readable, 1, gathering_milliseconds) > 0) {
      std::string line(PATH_MAX, '\0');
      line.resize(std::max<ssize_t>(recv(questions.get(), line.data(), line.size(), 0), 0));
      paths.emplace_back(first_line(line));
    }
    return paths;
  }

  /// Answers a batch of candidates. The verdicts are cached, since the tools offer many candidates more than once.
  void answer(const std::vector<Path>& paths) {
    std::vector<std::string> contents;
    std::vector<InputFile> unseen;
    for (const Path& path : paths)
      if (!verdicts_.contains(contents.emplace_back(read_file(path).value_or(""))))
        unseen.push_back({format_, contents.back(), best_.name});
    const std::vector<bool> kept = unseen.empty() ? std::vector<bool>() : reduction_.judge(unseen);
    asked_ += unseen.size();
    for (size_t n = 0; n < unseen.size(); ++n) {
      verdicts_[unseen[n].bytes] = kept[n];
      if (kept[n])
        best_ = unseen[n];
    }
    for (size_t n = 0; n < paths.size(); ++n) {
      const std::string pipe = paths[n].string() + ".answer";
      if (const int opened = open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC); opened >= 0) {
        unlink(pipe.c_str());
        Descriptor(opened).write(verdicts_[contents[n]] ? "0\n" : "1\n");
      }
    }
  }

  Workers& workers_;
  const OutsideReduction& reduction_;
  InputFile best_;
  Path folder_;
  Format format_ = Format::LlvmText;
  std::unordered_map<std::string, bool> verdicts_;
  size_t asked_ = 0;
};

InputFile reduce_source_file(Workers& workers, InputFile file, const OutsideReduction& reduction) {
  size_t asked = 0;
  const auto judge = [&](std::span<const std::string> texts) {
    std::vector<InputFile> candidates;
    for (const std::string& text : texts)
      candidates.push_back({file.format, text, file.name});
    const bool goes_on = !workers.stopping() && !interrupted() && asked < reduction.max_candidates;
    asked += texts.size();
    return goes_on ? reduction.judge(candidates) : std::vector<bool>();
  };
  file.bytes = reducers::reduce_source(file.bytes, judge, reduction.jobs);
  return file;
}

} // namespace

Result<InputFile> reduce_outside(Workers& workers, const Failure& failure, const OutsideReduction& reduction) {
  const InputFile& original = failure.input;
  if (original.format == Format::OpenCl || original.format == Format::Glsl)
    return reduce_source_file(workers, original, reduction);
  RAVEL_LET(scratch, workers.scratch_folder());
  const std::string script = scratch.path() / "test";
  RAVEL_TRY(write_file(script, test_script));
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  RAVEL_LET(command,
            reducer_command(original, oracles::ReducerOptions{failure.selection.tools, failure.release, scratch.path(),
                                                              script, reduction.jobs, reduction.only_removes}));
  if (!command)
    return original;
  return Session(workers, reduction, original, scratch.path()).run(command->words, command->output, command->format);
}

} // namespace ravel::harness
