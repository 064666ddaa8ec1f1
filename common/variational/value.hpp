#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace ritzkit {

/// A result whose shape depends on the kind of problem: nothing, a truth value, a number, a
/// string, a list, or a record whose members keep their order.
class Value {
 public:
  using List = std::vector<Value>;
  using Record = std::vector<std::pair<std::string, Value>>;
  using Data = std::variant<std::monostate, bool, double, std::string, List, Record>;

  Value() = default;
  Value(bool truth) : data_(truth) {}
  Value(double number) : data_(number) {}
  Value(std::integral auto number) : data_(static_cast<double>(number)) {}
  Value(std::optional<double> number) : data_(number ? Data(*number) : Data()) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(const char* text) : data_(std::string(text)) {}
  Value(List list) : data_(std::move(list)) {}
  Value(Record record) : data_(std::move(record)) {}

  /// The list of a range's elements.
  template <class Range>
  [[nodiscard]] static Value list(const Range& range) {
    return List(range.begin(), range.end());
  }

  /// A member or an element; nothing if there is none, so that look-ups can be chained.
  [[nodiscard]] const Value& operator[](std::string_view name) const;
  [[nodiscard]] const Value& operator[](std::size_t index) const;

  /// Adds a member to a record, or replaces it.
  void set(std::string_view name, Value value);

  [[nodiscard]] bool defined() const { return data_.index() != 0; }
  [[nodiscard]] double number() const;          ///< NaN unless it is a number.
  [[nodiscard]] std::string text() const;       ///< Empty unless it is a string.
  [[nodiscard]] const List& items() const;      ///< Empty unless it is a list.
  [[nodiscard]] const Record& members() const;  ///< Empty unless it is a record.
  [[nodiscard]] Vector vector() const;  ///< Of a list, or of a record's members in their order.
  [[nodiscard]] Matrix matrix() const;  ///< Of a list of rows.
  [[nodiscard]] const Data& data() const { return data_; }

 private:
  Data data_;
};

}  // namespace ritzkit
