#pragma once

#include <ritzkit/common/core/files.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ritzkit {

/// A file built into the command: a study, or the data of one.
struct ExampleFile {
  std::string_view name;  ///< "paired.toml"
  std::string_view text;
};

/// The text of a study, and the folder that its data were unpacked into, if it is built in.
struct OpenStudy {
  std::shared_ptr<const Source> source;
  std::shared_ptr<const TemporaryFolder> unpacked;
};

/// The built-in studies.
class Examples {
 public:
  explicit Examples(std::vector<ExampleFile> files) : files_(std::move(files)) {}

  [[nodiscard]] std::vector<std::string> names() const;  ///< "paired"

  /// The study with this name, or the file with this whole name. Throws InputError.
  [[nodiscard]] const ExampleFile& at(const std::string& name) const;

  [[nodiscard]] std::string title(const std::string& name) const;
  [[nodiscard]] std::vector<ExampleFile> data_of(const ExampleFile& study) const;

  /// The user's file with this name, or else the built-in study. Throws InputError.
  [[nodiscard]] OpenStudy open(const std::string& name) const;

 private:
  [[nodiscard]] const ExampleFile* find(const std::string& file) const;
  [[noreturn]] void refuse_unknown(const std::string& name) const;

  std::vector<ExampleFile> files_;
};

}  // namespace ritzkit
