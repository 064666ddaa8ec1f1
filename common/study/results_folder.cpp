#include <ritzkit/common/files.hpp>
#include <ritzkit/common/study/results_folder.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <set>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view list_name = ".ritzkit-files";
constexpr std::string_view staging_prefix = ".ritzkit-writing-";  // Then the process's number.

TemporaryFolder staging_folder(const fs::path& parent) {
  fs::create_directories(parent);
  return TemporaryFolder(parent, fmt::format("{}{}-", staging_prefix, getpid()));
}

std::set<fs::path> read_list(const fs::path& folder) {
  std::set<fs::path> files;
  std::ifstream list(folder / list_name);
  for (std::string line; std::getline(list, line);) {
    const fs::path file = line;
    if (!file.empty() && file.is_relative() && line.find("..") == line.npos) files.insert(file);
  }
  return files;
}

void write_list(const fs::path& folder, const fs::path& staged, const std::set<fs::path>& files) {
  std::string text;
  for (const fs::path& file : files) text += file.string() + '\n';
  write_text(staged / list_name, text);
  fs::rename(staged / list_name, folder / list_name);
}

}  // namespace

ResultsFolder::ResultsFolder(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  fs::path nearest = fs::absolute(path_, ignored);
  while (!fs::exists(nearest, ignored) && nearest.has_relative_path())
    nearest = nearest.parent_path();
  const bool folder = fs::is_directory(nearest, ignored);
  if (!folder || access(nearest.c_str(), W_OK | X_OK) != 0) {
    throw InputError(
        {}, fmt::format(
                "cannot put the results in \"{}\": \"{}\" is {}. Name another folder with --out.",
                path_.string(), nearest.string(), folder ? "read-only" : "not a folder"));
  }
}

std::vector<std::string> ResultsFolder::replace(const std::function<void(const fs::path&)>& write) {
  const TemporaryFolder staged = staging_folder(path_);
  remove_leftovers(false);
  write(staged.path());

  const std::scoped_lock lock(moving_);
  std::vector<std::string> notes;
  for (const auto& [wanted, given] : move_in(staged.path(), false)) {
    if (given == wanted) continue;
    notes.push_back(fmt::format("{} is not ours to replace, so the new one is {}.",
                                (path_ / wanted).string(), given.string()));
  }
  return notes;
}

fs::path ResultsFolder::abandon(const std::string& name, std::string_view text) {
  moving_.lock();  // For good.
  const TemporaryFolder staged = staging_folder(path_);
  write_text(staged.path() / name, text);
  const fs::path file = path_ / move_in(staged.path(), true)[0].given;
  remove_leftovers(true);
  return file;
}

std::vector<ResultsFolder::Move> ResultsFolder::move_in(const fs::path& staged, bool keep_earlier) {
  const std::set<fs::path> earlier = read_list(path_);
  const auto is_taken = [&](const fs::path& name) {
    return fs::exists(fs::symlink_status(path_ / name));
  };
  std::vector<Move> moves;
  std::set<fs::path> now, new_folders;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staged)) {
    if (!entry.is_regular_file()) continue;
    const fs::path wanted = entry.path().lexically_relative(staged);
    fs::path given = wanted;
    for (int n = 1; !earlier.contains(given) && is_taken(given); ++n) {
      given.replace_filename(
          fmt::format("{}.{}{}", wanted.stem().string(), n, wanted.extension().string()));
    }
    if (given.has_parent_path() && !is_taken(*given.begin())) {
      new_folders.insert(*given.begin());  // It moves whole.
    } else {
      fs::create_directories((path_ / given).parent_path());
    }
    moves.push_back({wanted, given});
    now.insert(given);
  }

  // From here on nothing needs space, and the list names our files wherever a kill may strike.
  std::set<fs::path> both = earlier;
  both.insert(now.begin(), now.end());
  if (both != earlier) write_list(path_, staged, both);
  std::error_code ignored;  // Another run may make a folder first. Then its files go one by one.
  for (const fs::path& folder : new_folders) fs::rename(staged / folder, path_ / folder, ignored);
  for (const auto& [wanted, given] : moves) {
    if (fs::exists(staged / wanted)) fs::rename(staged / wanted, path_ / given);
  }
  if (keep_earlier || both == now) return moves;

  for (const fs::path& stale : earlier) {
    if (now.contains(stale)) continue;
    fs::remove(path_ / stale, ignored);
    if (stale.has_parent_path()) rmdir((path_ / stale.parent_path()).c_str());  // If it is empty.
  }
  write_list(path_, staged, now);
  return moves;
}

/// Removes the half-written files of processes that were killed, and this one's if `own`.
void ResultsFolder::remove_leftovers(bool own) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(staging_prefix)) continue;
    const pid_t writer = std::atoi(name.c_str() + staging_prefix.size());
    const bool gone = writer > 0 && kill(writer, 0) != 0 && errno == ESRCH;
    if (gone || (own && writer == getpid())) fs::remove_all(entry.path(), ignored);
  }
}

}  // namespace ritzkit
