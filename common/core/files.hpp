#pragma once

#include <ritzkit/common/core/error.hpp>

#include <filesystem>
#include <memory>
#include <string_view>

namespace ritzkit {

/// A UTF-8 text file, without its byte-order mark and with \n for line ends. Throws InputError,
/// at `named_at`, if it cannot be read or is larger than `most_bytes`.
[[nodiscard]] std::shared_ptr<const Source> read_text(const std::filesystem::path& file,
                                                      std::size_t most_bytes,
                                                      const Location& named_at = {});

/// Makes the folders that the file needs. Throws std::system_error unless all was written.
void write_text(const std::filesystem::path& file, std::string_view text);

/// A new folder that only this user can open, removed with all it holds at the end of its life.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path(),
      std::string_view prefix = "ritzkit-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ritzkit
