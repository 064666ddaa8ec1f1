#include <ritzkit/common/variational/value.hpp>

#include <limits>

namespace ritzkit {
namespace {

template <class T>
const T& held_or_empty(const Value::Data& data) {
  static const T empty;
  const T* held = std::get_if<T>(&data);
  return held ? *held : empty;
}

const Value nothing;

}  // namespace

const Value& Value::operator[](std::string_view name) const {
  for (const auto& [key, value] : members()) {
    if (key == name) return value;
  }
  return nothing;
}

const Value& Value::operator[](std::size_t index) const {
  return index < items().size() ? items()[index] : nothing;
}

void Value::set(std::string_view name, Value value) {
  if (!std::holds_alternative<Record>(data_)) data_ = Record();
  auto& record = std::get<Record>(data_);
  for (auto& [key, old] : record) {
    if (key == name) {
      old = std::move(value);
      return;
    }
  }
  record.emplace_back(name, std::move(value));
}

double Value::number() const {
  const double* held = std::get_if<double>(&data_);
  return held ? *held : std::numeric_limits<double>::quiet_NaN();
}

Vector Value::vector() const {
  Vector numbers(items().size() + members().size());
  Index i = 0;
  for (const Value& item : items()) numbers(i++) = item.number();
  for (const auto& [name, member] : members()) numbers(i++) = member.number();
  return numbers;
}

Matrix Value::matrix() const {
  const List& rows = items();
  Matrix numbers(rows.size(), rows.empty() ? 0 : rows[0].items().size());
  for (Index i = 0; i < numbers.rows(); ++i) {
    for (Index j = 0; j < numbers.cols(); ++j) numbers(i, j) = rows[i][j].number();
  }
  return numbers;
}

std::string Value::text() const { return held_or_empty<std::string>(data_); }
const Value::List& Value::items() const { return held_or_empty<List>(data_); }
const Value::Record& Value::members() const { return held_or_empty<Record>(data_); }

}  // namespace ritzkit
