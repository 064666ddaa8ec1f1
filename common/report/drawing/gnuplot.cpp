#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/report/drawing/gnuplot.hpp>
#include <ritzkit/common/report/drawing/script.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>

namespace ritzkit::drawing {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cure =
    "All numbers are written, and each figure's script is in figures/. Install gnuplot with its "
    "Cairo terminals (on Debian: apt install gnuplot-nox) and run again.";

/// Empty if there is no such file.
std::string contents(const fs::path& file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// Runs the scripts in `folder`, with no shell and without the user's start-up file. Returns what
/// went wrong, if anything did.
std::string run_gnuplot(std::vector<std::string> scripts, const fs::path& folder,
                        const fs::path& log) {
  scripts.insert(scripts.begin(), {"gnuplot", "--default-settings"});
  std::vector<char*> arguments;
  for (std::string& argument : scripts) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, "gnuplot", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return fmt::format("No figures were drawn, because gnuplot could not be started ({}). {}",
                       std::strerror(error), cure);
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status == 0) return "";
  std::string said = contents(log);
  said.erase(said.find_last_not_of(" \n") + 1);
  said = printable(said.substr(said.rfind('\n') + 1, 200));
  return fmt::format("Some figures were not drawn, because gnuplot failed{}. {}",
                     said.empty() ? "" : " (" + said + ")", cure);
}

struct Job {
  std::string script;
  double cost = 0;  ///< Roughly in milliseconds.
};

Job write_script(const Figure& figure, const fs::path& folder,
                 const std::vector<std::string>& formats) {
  const std::string script = to_gnuplot(figure, formats);
  write_text(folder / (figure.name + ".gp"), script);
  Job job{figure.name + ".gp"};
  for (const std::string& format : formats) {
    // In about milliseconds, by which the jobs are shared out.
    constexpr double per_byte = 1e-4;
    static const std::map<std::string, double> per_panel{{"png", 35}, {"pdf", 10}, {"svg", 1}};
    job.cost += per_panel.at(format) * figure.panels.size() + per_byte * script.size();
  }
  return job;
}

/// Gnuplot is slow to start, so each process gets its share of the scripts at once: the longest
/// job goes to the process with the least to do.
std::vector<std::vector<std::string>> share_out(std::vector<Job> jobs) {
  constexpr std::size_t most_per_process = 1000;  // A command line has its limit.
  const std::size_t count = std::max<std::size_t>(thread_count(), jobs.size() / most_per_process);
  std::vector<std::vector<std::string>> shares(std::min(count, jobs.size()));
  std::vector<double> loads(shares.size());
  std::ranges::sort(jobs, std::greater(), &Job::cost);
  for (const Job& job : jobs) {
    const auto least = std::ranges::min_element(loads);
    *least += job.cost;
    shares[least - loads.begin()].push_back(job.script);
  }
  return shares;
}

}  // namespace

Drawn draw(const std::vector<Figure>& figures, const std::vector<const Panel*>& panels,
           const fs::path& folder, const std::vector<std::string>& formats) {
  if (figures.empty() && panels.empty()) return {};
  fs::create_directories(folder);
  const TemporaryFolder scratch(folder, "panels-");
  const auto panel_name = [&](std::size_t i) {
    return fmt::format("{}/{}", scratch.path().filename().string(), i);
  };

  std::vector<Job> jobs(figures.size() + panels.size());
  for_chunks(std::ssize(jobs), 1, [&](std::size_t i, std::size_t) {
    if (i < figures.size()) {
      write_text(folder / (figures[i].name + ".csv"), to_csv(figures[i]));
      jobs[i] = write_script(figures[i], folder, formats);
    } else {
      const std::size_t p = i - figures.size();
      jobs[i] = write_script({.name = panel_name(p), .panels = {*panels[p]}}, folder, {"svg"});
    }
  });

  const std::vector<std::vector<std::string>> shares = share_out(std::move(jobs));
  std::vector<std::string> troubles(shares.size());
  for_chunks(std::ssize(shares), 1, [&](std::size_t i, std::size_t) {
    troubles[i] = run_gnuplot(shares[i], folder, scratch.path() / fmt::format("{}.log", i));
  });

  Drawn drawn{.trouble = std::ranges::max(troubles)};
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const std::string svg = contents(folder / (panel_name(i) + ".svg"));
    drawn.pictures.push_back(svg.find("</svg>") == std::string::npos ? "" : svg);
  }
  return drawn;
}

}  // namespace ritzkit::drawing
