#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/common/study/examples.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace ritzkit {

std::vector<std::string> Examples::names() const {
  std::vector<std::string> all;
  for (const ExampleFile& file : files_) {
    if (file.name.ends_with(".toml")) all.push_back(std::filesystem::path(file.name).stem());
  }
  return all;
}

const ExampleFile* Examples::find(const std::string& file) const {
  const auto found = std::ranges::find(files_, file, &ExampleFile::name);
  return found == files_.end() ? nullptr : &*found;
}

const ExampleFile& Examples::at(const std::string& name) const {
  if (const ExampleFile* study = find(name + ".toml")) return *study;
  if (const ExampleFile* file = find(name)) return *file;
  throw InputError({},
                   fmt::format("there is no example \"{}\".{}", name, suggestion(name, names())));
}

std::string Examples::title(const std::string& name) const {
  return parse_toml(Text(std::string(at(name).text)).location.source).at("title").string;
}

std::vector<ExampleFile> Examples::data_of(const ExampleFile& study) const {
  std::vector<ExampleFile> data;
  std::ranges::copy_if(files_, std::back_inserter(data), [&](const ExampleFile& file) {
    return study.text.find(fmt::format("\"{}\"", file.name)) != std::string_view::npos;
  });
  return data;
}

void Examples::refuse_unknown(const std::string& name) const {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::vector<std::string> known = names();
  for (const auto& entry : fs::directory_iterator(("." / fs::path(name)).parent_path(), ignored)) {
    if (entry.path().extension() == ".toml")
      known.insert(known.begin(), entry.path().lexically_normal());
  }
  const std::string cure =
      fs::exists(name + ".toml", ignored) ? " Add .toml to the name." : suggestion(name, known);
  throw InputError({}, fmt::format("there is no file or built-in study \"{}\".{}", name, cure));
}

OpenStudy Examples::open(const std::string& name) const {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const ExampleFile* file = find(name + ".toml");
  if (!file || fs::is_regular_file(name, ignored)) {
    if (!fs::exists(name, ignored)) refuse_unknown(name);
    return {read_text(name, limits::study_bytes)};
  }
  std::shared_ptr<const TemporaryFolder> unpacked;
  for (const ExampleFile& data : data_of(*file)) {
    if (!unpacked) unpacked = std::make_shared<TemporaryFolder>();
    write_text(unpacked->path() / data.name, data.text);
  }
  const fs::path place = unpacked ? unpacked->path() / file->name : fs::path(file->name);
  return {std::make_shared<Source>(Source{place, std::string(file->text)}), unpacked};
}

}  // namespace ritzkit
