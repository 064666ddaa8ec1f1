#pragma once

#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/data/data_file.hpp>
#include <ritzkit/common/formula/scope.hpp>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ritzkit {

/// A value in a study file, with its key and place. Each accessor throws an InputError that says
/// what was expected if the value is something else.
struct Entry {
  enum class Kind : std::uint8_t { boolean, number, text, list, table };

  Kind kind = Kind::table;
  Text key;           ///< An item of a list has the list's key.
  Location location;  ///< Of the value; for a string, of its first character.
  double value = 0;
  std::string string;
  std::vector<Entry> children;  ///< In the order of the file.

  // A program may hand over data whole, in place of children. Only `data` takes them.
  std::shared_ptr<const DataColumn> column;  ///< Of a list, or of a matrix row after row.
  Index matrix_columns = 0;
  std::shared_ptr<const DataFile> frame;  ///< Of a table.

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[noreturn]] void fail(const std::string& message) const;

  // Tables.
  /// Refuses any other key, with a suggestion.
  void allow(const std::vector<std::string>& keys) const;
  [[nodiscard]] const Entry* find(std::string_view name) const;  ///< Null if it is missing.
  [[nodiscard]] const Entry& at(std::string_view name) const;
  [[nodiscard]] std::span<const Entry> members() const;

  // Lists.
  [[nodiscard]] std::span<const Entry> items() const;
  /// The items of a list, or else this entry alone: `[[a.b]]` and `[a.b]` read alike.
  [[nodiscard]] std::span<const Entry> one_or_more() const;

  // Values. A number may be written as a formula, and a formula as a number.
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] Text text() const;
  [[nodiscard]] std::string choice(const std::vector<std::string>& choices) const;
  [[nodiscard]] std::filesystem::path file() const;  ///< Relative to the study.
  [[nodiscard]] Syntax syntax() const;
  [[nodiscard]] Formula formula(const Scope& scope) const;
  [[nodiscard]] double number(const Scope& scope) const;  ///< Finite.
  [[nodiscard]] double positive(const Scope& scope) const;
  [[nodiscard]] std::vector<double> numbers(const Scope& scope) const;  ///< One, or a list.
  [[nodiscard]] int integer(const Scope& scope, int least, int most) const;

  /// A number, a list or a range "a..b", within the bounds; ascending and without repeats.
  [[nodiscard]] std::vector<int> sizes(const Scope& scope, int least, int most) const;
};

/// The root table of a TOML text. Throws InputError.
[[nodiscard]] Entry parse_toml(const std::shared_ptr<const Source>& source);

}  // namespace ritzkit
