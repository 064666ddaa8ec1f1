#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/launcher.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/results_folder.hpp>
#include <ritzkit/common/study/arguments.hpp>
#include <ritzkit/common/study/command.hpp>
#include <ritzkit/common/study/run.hpp>
#include <ritzkit/common/study/watcher.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

enum Status { done = 0, failed = 1, wrong_input = 2 };

bool is_terminal(int stream) {
  const char* type = std::getenv("TERM");
  return isatty(stream) && !(type && std::string_view(type) == "dumb");
}

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_terminal(STDOUT_FILENO) && !(no_colour && *no_colour);
}

/// A reader that has gone away, as `head` does, is no reason to lose the results.
void print(std::FILE* stream, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void print_mistake(const InputError& error) {
  print(stderr, fmt::format("{}{}\n", error.location().source ? "" : "ritzkit: ", error.what()));
}

void print_notes(std::span<const std::string> notes) {
  constexpr std::size_t most = 30;
  for (const std::string& note : notes.first(std::min(notes.size(), most))) {
    print(stderr, "note: " + printable(note) + '\n');
  }
  if (notes.size() > most)
    print(stderr, fmt::format("note: results.json has {} more.\n", notes.size() - most));
}

/// Processes share a study only if they have the same folder, the same arguments and the same text.
void join_team(std::span<const char* const> words, const Arguments& arguments,
               const std::vector<ProblemKind>& kinds) {
  if (arguments.verb == Arguments::Verb::examples || !launched_with_others()) return;
  std::ostringstream job;
  job << fs::current_path();
  for (const char* word : words) job << word << '\0';
  if (std::error_code ignored; fs::is_regular_file(arguments.study, ignored))
    job << std::ifstream(arguments.study).rdbuf();
  for (const ProblemKind& kind : kinds) {
    if (kind.join_team) return set_process_rank(kind.join_team(job.view()));
  }
}

/// After an error the rest of a team may be waiting for this process, and MPI would have it wait
/// for them. Leaving without a word makes the launcher end them all.
Status leave(Status status) {
  if (process_rank().count > 1) std::_Exit(status);
  return status;
}

class Command {
 public:
  Command(Arguments arguments, const std::vector<ProblemKind>& kinds,
          const std::vector<ExampleFile>& examples)
      : arguments_(std::move(arguments)), kinds_(kinds), examples_(examples) {}

  Status operator()() {
    if (arguments_.verb == Arguments::Verb::examples) {
      return arguments_.study.empty() ? list_examples() : print_example();
    }
    if (arguments_.study.empty()) arguments_.study = "paired";
    if (arguments_.threads > 0) limit_threads(arguments_.threads);
    opened_ = examples_.open(arguments_.study);
    const Study study(opened_.source, kinds_, arguments_.settings);
    Run run(study.outline(), study.sides(),
            {.figures = !arguments_.formats.empty(),
             .fields = arguments_.fields,
             .seed = arguments_.seed});
    if (arguments_.verb == Arguments::Verb::check) {
      if (process_rank().index == 0) print(stdout, arguments_.study + ": no mistakes found.\n");
      return done;
    }
    if (process_rank().index == 0) return solve(run);
    (void)run.solve();  // The first rank speaks for all.
    return done;
  }

 private:
  Status list_examples() const {
    for (const std::string& name : examples_.names())
      print(stdout, fmt::format("{:<22} {}\n", name, examples_.title(name)));
    print(stderr,
          "\nRun one with \"ritzkit run NAME\", or start from it: \"ritzkit examples NAME > "
          "mine.toml\".\n");
    return done;
  }

  Status print_example() const {
    const ExampleFile& file = examples_.at(arguments_.study);
    print(stdout, std::string(file.text));
    for (const ExampleFile& data : examples_.data_of(file)) {
      print(stderr, fmt::format("note: it needs its data beside it: ritzkit examples {0} > {0}\n",
                                data.name));
    }
    return done;
  }

  Status solve(Run& run) {
    const fs::path out = arguments_.out.empty()
                             ? fs::path(arguments_.study).stem().string() + "-results"
                             : arguments_.out;
    ResultsFolder folder(out);
    folder.require_writable();
    std::function<std::string()> progress;
    if (!arguments_.quiet && is_terminal(STDERR_FILENO)) progress = [&] { return run.progress(); };
    const auto interrupted = [&] { save_partial(run, folder); };

    std::optional<Watcher> watcher(std::in_place, progress, interrupted);
    Results results = run.solve();
    if (progress)
      watcher.emplace(nullptr, interrupted);  // The progress line makes way for the tables.
    const std::vector<std::string> told = results.notes;
    Written written;
    both(
        results.sweep && arguments_.formats.empty(), [&] { tell(results, told); },
        [&] { written = write_report(results, folder, arguments_.formats); });
    print_notes(std::span(results.notes).subspan(told.size()));
    if (!arguments_.quiet) tell_where(out, written);
    if (written.mistakes.empty()) return succeeded(results) ? done : failed;
    for (const InputError& mistake : written.mistakes) print_mistake(mistake);
    print(stderr, "The results are written, without this setting.\n");
    return wrong_input;
  }

  /// The notes come before the answers, so that these are what stays on the screen.
  void tell(const Results& results, std::span<const std::string> notes) const {
    if (arguments_.quiet) return print_notes(notes);
    const Length length = arguments_.tables ? Length::full : Length::brief;
    print(stdout, work_to_terminal(results, length, wants_colour()) + '\n');
    print_notes(notes);
    if (!notes.empty()) print(stderr, "\n");
    print(stdout, answers_to_terminal(results, wants_colour()));
  }

  void tell_where(const fs::path& out, const Written& written) const {
    print(stderr, arguments_.tables ? "\n" : "\nFor every row and table here, add --tables.\n");
    const bool report = !arguments_.formats.empty() && !written.kept_files;
    print(stderr, report ? fmt::format("Report: {}\n", fs::absolute(out / "report.html").string())
                         : fmt::format("Results: {}\n", fs::absolute(out).string()));
  }

  void save_partial(const Run& run, ResultsFolder& folder) {
    opened_.unpacked.reset();
    Results results = run.so_far();
    results.notes.emplace_back("The run was interrupted; these are the rows that it had finished.");
    try {
      const fs::path file = folder.abandon("partial.json", to_json(results));
      print(stderr, fmt::format("\nInterrupted. The finished rows are in {}.\n", file.string()));
    } catch (const std::exception& error) {
      print(stderr, fmt::format("\nInterrupted, and {}.\n", error.what()));
    }
  }

  Arguments arguments_;
  const std::vector<ProblemKind>& kinds_;
  Examples examples_;
  OpenStudy opened_;
};

}  // namespace

int command(int argc, const char* const* argv, const std::vector<ProblemKind>& kinds,
            const std::vector<ExampleFile>& examples) {
  try {
    std::optional<Arguments> arguments = parse_arguments(argc, argv);
    if (!arguments) return done;
    join_team(std::span(argv, argc).subspan(1), *arguments, kinds);
    // A closed pipe or a file that grows too large becomes an error, not the end of the process.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    return Command(std::move(*arguments), kinds, examples)();
  } catch (const InputError& error) {
    // Every rank meets the same mistake, and mpirun ends them all when the first one leaves.
    if (process_rank().index > 0) sleep(5);
    print_mistake(error);
    return leave(wrong_input);
  } catch (const std::bad_alloc&) {
    print(
        stderr,
        "ritzkit: the memory ran out. Ask for smaller sizes. Earlier results are as they were.\n");
  } catch (const std::exception& error) {
    print(stderr, fmt::format("ritzkit: {}. Earlier results are as they were.\n", error.what()));
  }
  return leave(failed);
}

}  // namespace ritzkit
