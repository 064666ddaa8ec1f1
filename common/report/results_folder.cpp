#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/report/renames.hpp>
#include <ritzkit/common/report/results_folder.hpp>

#include <boost/crc.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view list_name = ".ritzkit-files", main_file = "results.json";
constexpr std::string_view staging_prefix = ".ritzkit-writing-";  // Then the process's number.

/// An exclusive lock on a folder, which ends with the process at the latest.
class FolderLock {
 public:
  enum class Wait { yes, no };

  explicit FolderLock(const fs::path& folder, Wait wait = Wait::yes)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    do {
      held_ = flock(descriptor_, wait == Wait::yes ? LOCK_EX : LOCK_EX | LOCK_NB) == 0;
    } while (!held_ && errno == EINTR);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_ = false;
};

std::string own_staging_prefix() { return fmt::format("{}{}-", staging_prefix, getpid()); }

void remove_folders(const fs::path& parent, std::string_view prefix,
                    const std::function<bool(const fs::path&)>& unwanted) {
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(parent, ignored)) {
    if (entry.filename().string().starts_with(prefix) && unwanted(entry))
      fs::remove_all(entry, ignored);
  }
}

/// Where a run writes its new files, and puts the old ones. It is locked while the run lives, so
/// one that is not locked was left by a kill.
class Staging {
 public:
  explicit Staging(const fs::path& results) {
    fs::create_directories(results);
    const FolderLock lock(results);
    remove_folders(results, staging_prefix, [](const fs::path& other) {
      return FolderLock(other, FolderLock::Wait::no).held();
    });
    in_use_.emplace(folder_.emplace(results, own_staging_prefix()).path());
    fs::create_directory(files());
  }

  [[nodiscard]] const fs::path& path() const { return folder_->path(); }
  [[nodiscard]] fs::path files() const { return path() / "new"; }

 private:
  std::optional<FolderLock> in_use_;
  std::optional<TemporaryFolder> folder_;
};

std::set<fs::path> read_list(const fs::path& folder) {
  std::set<fs::path> files;
  std::ifstream list(folder / list_name);
  for (std::string line; std::getline(list, line);) {
    const fs::path file = line;
    if (!file.empty() && file.is_relative() && line.find("..") == line.npos) files.insert(file);
  }
  return files;
}

fs::path write_list(const fs::path& file, const std::set<fs::path>& files) {
  std::string text;
  for (const fs::path& name : files) text += name.string() + '\n';
  write_text(file, text);
  return file;
}

std::string bytes_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

bool is_script(const fs::path& file) { return file.extension() == ".gp"; }

constexpr std::string_view seal_start = "# A rerun keeps this script if it is edited. Checksum: ";

/// A script's text with a last line by which an edit shows.
std::string sealed(std::string_view text) {
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return fmt::format("{}{}{:08x}\n", text, seal_start, sum.checksum());
}

/// A script without a seal counts as edited if it is newer than the results, which are written
/// after it.
bool is_edited(const fs::path& folder, const fs::path& script) {
  std::error_code missing;
  if (!fs::is_regular_file(folder / script, missing)) return false;
  const std::string text = bytes_of(folder / script);
  const std::size_t seal = text.rfind(seal_start);
  if (seal != std::string::npos) return text != sealed(std::string_view(text).substr(0, seal));
  return fs::last_write_time(folder / script) > fs::last_write_time(folder / main_file, missing);
}

bool is_taken(const fs::path& name) { return fs::exists(fs::symlink_status(name)); }

/// The files below a folder. The main file is the last, so that it never stands without the others.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(files, {},
                    [](const fs::path& file) { return std::pair(file == main_file, file); });
  return files;
}

/// `wanted`, with a number if a file that is not `ours` has that name.
fs::path free_name(const fs::path& folder, const fs::path& wanted, const std::set<fs::path>& ours) {
  fs::path given = wanted;
  for (int n = 1; !ours.contains(given) && is_taken(folder / given); ++n) {
    given.replace_filename(
        fmt::format("{}.{}{}", wanted.stem().string(), n, wanted.extension().string()));
  }
  return given;
}

/// Puts the staged files in place of the `earlier` ones. All the old ones leave before a new one
/// comes, and the list names both meanwhile, so even a crash leaves no mixture and no orphan.
void exchange(const fs::path& folder, const Staging& staging, const std::set<fs::path>& earlier,
              const std::vector<Rename>& arrivals) {
  std::set<fs::path> now;
  for (const Rename& arrival : arrivals) now.insert(arrival.to);
  std::set<fs::path> both = earlier;
  both.insert(now.begin(), now.end());
  const fs::path final_list = write_list(staging.path() / "now", now);
  fs::rename(write_list(staging.path() / "both", both), folder / list_name);

  std::vector<Rename> renames;
  for (const fs::path& old : earlier) {
    if (!is_taken(folder / old)) continue;
    const Rename away{folder / old, staging.path() / std::to_string(renames.size())};
    renames.insert(old == main_file ? renames.begin() : renames.end(), away);
  }
  for (const auto& [wanted, given] : arrivals) {
    fs::create_directories((folder / given).parent_path());
    renames.push_back({staging.files() / wanted, folder / given});
  }
  renames.push_back({final_list, folder / list_name});
  rename_all(renames);
  for (const fs::path& old : earlier) {
    if (old.has_parent_path()) rmdir((folder / old.parent_path()).c_str());  // If it is empty.
  }
}

}  // namespace

void ResultsFolder::require_writable() const {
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
  const Staging staging(path_);
  write(staging.files());
  const std::vector<fs::path> files = files_in(staging.files());
  for (const fs::path& file : files) {
    const fs::path staged = staging.files() / file;
    if (is_script(file)) write_text(staged, sealed(bytes_of(staged)));
  }

  const std::scoped_lock threads(moving_);
  const FolderLock processes(path_);
  std::vector<std::string> notes;
  std::set<fs::path> earlier = read_list(path_);
  for (const fs::path& file : read_list(path_)) {
    std::error_code ignored;
    if (fs::is_directory(path_ / file, ignored)) earlier.erase(file);  // We list only files.
    if (!is_script(file) || !is_edited(path_, file)) continue;
    earlier.erase(file);
    notes.push_back(fmt::format("{} was edited, so it is kept.", (path_ / file).string()));
  }
  std::vector<Rename> arrivals;
  for (const fs::path& wanted : files) {
    const fs::path given = free_name(path_, wanted, earlier);
    arrivals.push_back({wanted, given});
    if (given == wanted) continue;
    notes.push_back(fmt::format("{} is not ours to replace, so the new one is {}.",
                                (path_ / wanted).string(), given.string()));
  }
  exchange(path_, staging, earlier, arrivals);
  return notes;
}

fs::path ResultsFolder::abandon(const std::string& name, std::string_view text) {
  moving_.lock();  // For good.
  const Staging staging(path_);
  write_text(staging.files() / name, text);
  const FolderLock processes(path_);
  std::set<fs::path> ours = read_list(path_);
  const fs::path given = free_name(path_, name, ours);
  ours.insert(given);
  fs::rename(write_list(staging.path() / "now", ours), path_ / list_name);
  fs::rename(staging.files() / name, path_ / given);
  remove_folders(path_, own_staging_prefix(), [](const fs::path&) { return true; });
  return path_ / given;
}

}  // namespace ritzkit
