#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/common/study/toml_guards.hpp>

// For what people type anyway: Greek keys without quotes, and { tables } over several lines.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 32

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

namespace ritzkit {
namespace {

/// Turns lines and columns into offsets. It goes on from the last one, so that the items of a
/// long line cost no more than the line.
class Places {
 public:
  explicit Places(std::shared_ptr<const Source> source) : source_(std::move(source)) {
    for (std::size_t i = 0; i < source_->text.size(); ++i) {
      if (source_->text[i] == '\n') line_starts_.push_back(i + 1);
    }
  }

  Location operator()(toml::source_position position) {
    const std::string& text = source_->text;
    if (position.line != last_.line || position.column < last_.column) {
      offset_ = line_starts_[std::clamp<std::size_t>(position.line, 1, line_starts_.size()) - 1];
      last_ = {position.line, 1};
    }
    for (; last_.column < position.column && offset_ < text.size() && text[offset_] != '\n';
         ++last_.column) {
      while (++offset_ < text.size() && !starts_character(text[offset_])) continue;
    }
    return {source_, offset_};
  }

 private:
  std::shared_ptr<const Source> source_;
  std::vector<std::size_t> line_starts_{0};
  toml::source_position last_{1, 1};
  std::size_t offset_ = 0;
};

/// Past a string's opening quotes, and the line end that may follow three of them.
Location inside_quotes(const Location& opening) {
  const auto rest = std::string_view(opening.source->text).substr(opening.offset);
  if (!rest.starts_with("\"\"\"") && !rest.starts_with("'''")) return opening.advanced(1);
  return opening.advanced(rest.substr(3).starts_with('\n') ? 4 : 3);
}

Entry convert(const toml::node& node, const Text& key, Places& places) {
  Entry entry{.key = key, .location = places(node.source().begin)};
  if (const toml::table* table = node.as_table()) {
    for (const auto& [name, member] : *table) {
      entry.children.push_back(
          convert(member, {without_stand_ins(name.str()), places(name.source().begin)}, places));
    }
    std::ranges::sort(entry.children, {}, [](const Entry& e) { return e.key.location.offset; });
  } else if (const toml::array* array = node.as_array()) {
    entry.kind = Entry::Kind::list;
    for (const toml::node& item : *array) entry.children.push_back(convert(item, key, places));
  } else if (node.is_string()) {
    entry.kind = Entry::Kind::text;
    entry.string = without_stand_ins(node.as_string()->get());
    entry.location = inside_quotes(entry.location);
  } else if (node.is_boolean()) {
    entry.kind = Entry::Kind::boolean;
    entry.value = node.as_boolean()->get();
  } else if (node.is_number()) {
    entry.kind = Entry::Kind::number;
    entry.value = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                    : node.as_floating_point()->get();
  } else {
    entry.fail(fmt::format("{} reads as a date or a time. Put it in quotes.", key.value));
  }
  return entry;
}

/// What to change on a line that is not TOML.
std::string cure(std::string line, std::string_view complaint) {
  const auto replace = [&](std::initializer_list<std::string_view> olds, std::string_view plain) {
    const std::string before = line;
    for (const std::string_view old : olds) {
      for (std::size_t at; (at = line.find(old)) != line.npos;) line.replace(at, old.size(), plain);
    }
    return line != before;
  };
  const auto says = [&](std::string_view word) { return complaint.find(word) != complaint.npos; };
  if (says("redefine") || says("existing")) {
    return "Give each key and table once. To run a method twice, head both tables with double "
           "brackets: [[…]].";
  }
  if (says("nested value depth"))
    return "Lists and tables are nested too deeply. Close the brackets.";
  if (says("escape")) return "Write / for \\ in a file name; formulas take no backslashes.";
  if (replace({"“", "”", "„", "‘", "’"}, "\""))
    return "Use straight quotes, not typographic ones: " + line;
  if (says("string"))
    return "Close the quotes; text over several lines goes between three quotes: \"\"\".";
  if (replace({"−", "–"}, "-")) return "Outside quotes, use the keyboard's minus: " + line;
  if (replace({"\u00A0"}, " ")) return "The line has a no-break space. Type its spaces again.";
  if (replace({"True", "TRUE"}, "true") || replace({"False", "FALSE"}, "false"))
    return "Write " + line;

  const std::size_t equals = line.find('=');
  if (equals == line.npos)
    return "A line reads key = value or [table], and a comment starts with #. Check too that the "
           "brackets above are closed.";
  const std::string_view value =
      trimmed(std::string_view(line).substr(equals + 1, line.find('#', equals) - equals - 1));
  if (value.empty()) return "Give the key a value.";
  if (value.find_first_of("\"'[{") != value.npos) {
    return "Separate items by commas, close all brackets, write 0.5 for .5, and put formulas in "
           "quotes.";
  }
  if (value.find_first_not_of("-0123456789,") == value.npos)
    return "Decimals take a point, and a list takes square brackets.";
  return fmt::format("Formulas, ranges and words go in quotes: {}= \"{}\"", line.substr(0, equals),
                     value);
}

}  // namespace

Entry parse_toml(const std::shared_ptr<const Source>& source) {
  require_short_keys(source);
  Places places(source);
  try {
    return convert(toml::parse(with_stand_ins(source->text)), {"a study", {source}}, places);
  } catch (const toml::parse_error& error) {
    const toml::source_position position = error.source().begin;
    const auto from_line =
        std::string_view(source->text).substr(places({position.line, 1}).offset, 200);
    const std::string line(trimmed(from_line.substr(0, from_line.find('\n'))));
    throw InputError(places(position), fmt::format("this is not valid TOML. {}\n  ({})",
                                                   cure(line, error.description()),
                                                   without_stand_ins(error.description())));
  }
}

}  // namespace ritzkit
