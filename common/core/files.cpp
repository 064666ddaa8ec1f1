#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/core/utf8.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

void require_utf8(const std::shared_ptr<const Source>& source) {
  const std::string& text = source->text;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t offset = text.size() - rest.size();
    if (take_character(rest).value_or(0) == 0) {
      const auto readable = std::make_shared<Source>(Source{source->name, text.substr(0, offset)});
      throw InputError({readable, offset},
                       "the file is not UTF-8 text from here on. Save it again with the encoding "
                       "UTF-8; a spreadsheet calls that \"CSV UTF-8\".");
    }
  }
}

}  // namespace

std::shared_ptr<const Source> read_text(const fs::path& file, std::size_t most_bytes,
                                        const Location& named_at) {
  const auto refusal = [&](const std::string& reason) {
    return InputError(named_at, fmt::format("cannot read \"{}\": {}.", file.string(), reason));
  };
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw refusal(error.message());
  if (size > most_bytes) {
    throw refusal(
        fmt::format("it has {} MB, and the limit is {} MB", size >> 20, most_bytes >> 20));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary)
           .read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw refusal(std::generic_category().message(errno));
  }

  auto source = std::make_shared<Source>(Source{file.string(), {}});
  source->text.reserve(size);
  for (std::size_t i = bytes.starts_with("\uFEFF") ? 3 : 0; i < size; ++i) {
    if (bytes[i] != '\r') {
      source->text += bytes[i];
    } else if (bytes[i + 1] != '\n') {
      source->text += '\n';
    }
  }
  require_utf8(source);
  return source;
}

void write_text(const fs::path& file, std::string_view text) {
  if (file.has_parent_path()) fs::create_directories(file.parent_path());
  std::ofstream stream(file, std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, std::string_view prefix) {
  std::string name = (parent / prefix).string() + "XXXXXX";
  if (!mkdtemp(name.data())) {
    throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ritzkit
