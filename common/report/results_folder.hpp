#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ritzkit {

/// A folder that we share with the user. A list in it says which files are ours; no other is ever
/// touched. Files are written aside and then moved in, so a failure leaves the earlier ones whole.
/// Runs that share the folder move their files in one after the other.
class ResultsFolder {
 public:
  /// Makes nothing yet.
  explicit ResultsFolder(std::filesystem::path path) : path_(std::move(path)) {}

  /// Throws InputError if the folder could not be written, so that no time is spent in vain.
  void require_writable() const;

  /// Lets `write` fill an empty folder, and puts those files in place of all our earlier ones.
  /// A figure's script that the user has edited becomes theirs. Where a name is taken by the user's
  /// file, ours gets a number. Returns a note on each such.
  std::vector<std::string> replace(const std::function<void(const std::filesystem::path&)>& write);

  /// Adds one last file beside the earlier ones, for a process that is about to end, and returns
  /// its path. Any thread may call it; a `replace` under way never finishes.
  std::filesystem::path abandon(const std::string& name, std::string_view text);

 private:
  std::filesystem::path path_;
  std::mutex moving_;
};

}  // namespace ritzkit
