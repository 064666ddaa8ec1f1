#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/study/entry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

std::string described(const Entry& entry) {
  switch (entry.kind) {
    case Entry::Kind::boolean:
      return entry.value != 0 ? "true" : "false";
    case Entry::Kind::number:
      return fmt::format("{}", entry.value);
    case Entry::Kind::text:
      return fmt::format("\"{}\"", entry.string);
    case Entry::Kind::list:
      return entry.children.empty() ? "an empty list" : "a list";
    case Entry::Kind::table:
      break;
  }
  return "a table";
}

void expect(const Entry& entry, bool met, std::string_view wanted) {
  if (!met)
    entry.fail(
        fmt::format("{} must be {}, but it is {}.", entry.key.value, wanted, described(entry)));
}

/// The bytes [from, to) of a string, as an entry.
Entry slice(Entry entry, std::size_t from, std::size_t to) {
  entry.string = entry.string.substr(from, to - from);
  entry.location = entry.location.advanced(from);
  return entry;
}

void add_sizes(const Entry& item, const Scope& scope, int least, int most,
               std::vector<int>& sizes) {
  const std::size_t dots = item.string.find("..");
  if (dots == std::string::npos) {
    // "1-6" would be the number −5, and "1:6" no formula at all.
    const std::size_t mark = item.string.find_first_not_of("0123456789");
    if (mark != 0 && mark != std::string::npos &&
        (item.string[mark] == '-' || item.string[mark] == ':') &&
        item.string.find_first_not_of("0123456789", mark + 1) == std::string::npos) {
      item.fail(fmt::format("write this range with two dots: \"{}..{}\".",
                            item.string.substr(0, mark), item.string.substr(mark + 1)));
    }
    return sizes.push_back(item.integer(scope, least, most));
  }
  if (item.string[dots + 2] == '.') item.fail("write a range with two dots, as in \"1..6\".");
  const int first = slice(item, 0, dots).integer(scope, least, most);
  const int last = slice(item, dots + 2, item.string.size()).integer(scope, least, most);
  if (last < first) item.fail(fmt::format("this range is empty. Write \"{}..{}\".", last, first));
  if (last - first >= limits::range_length) {
    item.fail(fmt::format("this range has {} sizes, and the limit is {}. List those that you need.",
                          last - first + 1, limits::range_length));
  }
  for (int size = first; size <= last; ++size) sizes.push_back(size);
}

}  // namespace

void Entry::fail(const std::string& message) const { throw InputError(location, message); }

void Entry::allow(const std::vector<std::string>& keys) const {
  for (const Entry& member : members()) {
    if (std::ranges::find(keys, member.key.value) != keys.end()) continue;
    throw InputError(
        member.key.location,
        fmt::format("{} has no key \"{}\".{}", key.value, member.key.value,
                    keys.empty() ? " It takes none." : suggestion(member.key.value, keys)));
  }
}

const Entry* Entry::find(std::string_view name) const {
  for (const Entry& member : members()) {
    if (member.key.value == name) return &member;
  }
  return nullptr;
}

const Entry& Entry::at(std::string_view name) const {
  const Entry* member = find(name);
  if (!member) fail(fmt::format("{0} lacks the key \"{1}\". Add {1} = …", key.value, name));
  return *member;
}

std::span<const Entry> Entry::members() const {
  expect(*this, is(Kind::table), "a table of keys and values");
  return children;
}

std::span<const Entry> Entry::items() const {
  expect(*this, is(Kind::list), "a list in square brackets");
  return children;
}

std::span<const Entry> Entry::one_or_more() const {
  if (!is(Kind::list)) return {this, 1};
  expect(*this, !children.empty(), "one or more values");
  return children;
}

bool Entry::boolean() const {
  expect(*this, is(Kind::boolean), "true or false, without quotes");
  return value != 0;
}

Text Entry::text() const {
  expect(*this, is(Kind::text), "text in quotes");
  return {string, location};
}

std::string Entry::choice(const std::vector<std::string>& choices) const {
  const std::string word = lower_case(text().value);
  if (std::ranges::find(choices, word) == choices.end()) {
    fail(fmt::format("{} cannot be \"{}\".{}", key.value, string, suggestion(string, choices)));
  }
  return word;
}

std::filesystem::path Entry::file() const {
  const std::filesystem::path study = location.source ? location.source->name : "";
  return study.parent_path() / text().value;
}

Syntax Entry::syntax() const {
  if (is(Kind::text)) return parse(text());
  expect(*this, is(Kind::number) && std::isfinite(value),
         "a finite number, or a formula in quotes");
  const Syntax size{
      Syntax::Kind::number, fmt::format("{}", std::abs(value)), std::abs(value), {}, location};
  return value < 0 ? Syntax{Syntax::Kind::operation, "-", 0, {size}, location} : size;
}

Formula Entry::formula(const Scope& scope) const {
  return is(Kind::text) ? scope.formula(text()) : Formula(value).typed_as(syntax(), location);
}

double Entry::number(const Scope& scope) const {
  if (is(Kind::number) && std::isfinite(value)) return value;
  const Formula f = formula(scope);
  if (!f.constant()) {
    fail(fmt::format("{} must be a number, but \"{}\" depends on {}.", key.value, string,
                     *variables(f).begin()));
  }
  if (!std::isfinite(*f.constant())) {
    fail(fmt::format("{} must be a finite number, but \"{}\" is {}.", key.value, string,
                     std::isnan(*f.constant()) ? "undefined" : "infinite"));
  }
  return *f.constant();
}

double Entry::positive(const Scope& scope) const {
  const double x = number(scope);
  if (x <= 0) fail(fmt::format("{} must be positive, but it is {:g}.", key.value, x));
  return x;
}

std::vector<double> Entry::numbers(const Scope& scope) const {
  std::vector<double> all;
  for (const Entry& item : one_or_more()) all.push_back(item.number(scope));
  return all;
}

int Entry::integer(const Scope& scope, int least, int most) const {
  const double x = number(scope), whole = std::round(x);
  constexpr double rounding = 1e-9;  // As of a formula such as 0.1 * 30.
  if (std::abs(x - whole) > rounding || whole < least || whole > most) {
    fail(fmt::format("{} must be a whole number from {} to {}, but it is {}.", key.value, least,
                     most, x));
  }
  return static_cast<int>(whole);
}

std::vector<int> Entry::sizes(const Scope& scope, int least, int most) const {
  std::vector<int> all;
  for (const Entry& item : one_or_more()) {
    add_sizes(item, scope, least, most, all);
    if (all.size() > limits::range_length) {
      item.fail(fmt::format("this list has more than {} sizes, which is the limit.",
                            limits::range_length));
    }
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace ritzkit
