#include <ritzkit/common/core/text.hpp>
#include <ritzkit/stochastic/model/groups.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// 1 for a yes and 0 for a no, if the groups are one such pair of words, in any case.
std::optional<Array> as_answers(const std::vector<std::string>& groups) {
  constexpr std::pair<const char*, const char*> pairs[] = {
      {"yes", "no"}, {"y", "n"}, {"true", "false"}, {"t", "f"}};
  for (const auto& [yes, no] : pairs) {
    Array answers = Array::Constant(std::ssize(groups), NAN);
    for (Index i = 0; i < answers.size(); ++i) {
      if (lower_case(groups[i]) == yes) answers(i) = 1;
      if (lower_case(groups[i]) == no) answers(i) = 0;
    }
    if (!answers.hasNaN()) return answers;
  }
  return std::nullopt;
}

/// What each row's group stands for.
Array by_group(const Array& meanings, const DataColumn& column) {
  return column.values.unaryExpr([&](double group) { return meanings(std::lround(group) - 1); });
}

}  // namespace

Formula Groups::add(const std::string& key, const DataColumn& column) {
  const std::optional<Array> answers = as_answers(column.groups);
  model_.variables[key] = {key, answers ? by_group(*answers, column) : column.values, {}, !answers};
  columns_[key] = column;
  return Formula::variable(key);
}

const DataColumn* Groups::column(const Formula& f) const {
  const auto found = f.op() == Op::variable ? columns_.find(f.name()) : columns_.end();
  return found == columns_.end() ? nullptr : &found->second;
}

std::vector<std::string> Groups::of(const Formula& vector) const {
  for (const std::string& name : variables(vector)) {
    if (model_.groups.contains(name)) return model_.groups.at(name);
  }
  return {};
}

Array Groups::match(const Formula& vector, Index length, const DataColumn& column,
                    const Location& place) {
  std::vector<std::string> names = of(vector);
  const Index named = std::ssize(names);
  std::map<std::string, double> elements;
  for (const std::string& name : names) elements.emplace(name, elements.size() + 1);
  Array matched(column.groups.size());
  for (Index i = 0; const std::string& group : column.groups) {
    const auto [found, added] = elements.emplace(group, elements.size() + 1);
    if (added) names.push_back(group);
    matched(i++) = found->second;
  }
  if (std::ssize(names) > length) {
    const bool shares_a_name = std::ssize(names) < named + matched.size();
    if (!shares_a_name) return column.values;
    throw InputError(place, fmt::format("the vector has no element for \"{}\": it has {}, and the "
                                        "columns that index it name {} groups. Declare it with "
                                        "that number for its length.",
                                        names[length], length, names.size()));
  }
  for (const std::string& name : variables(vector)) {
    if (model_.variables.at(name).rows() == length) model_.groups[name] = names;
  }
  return by_group(matched, column);
}

std::optional<int> Groups::element(const Formula& vector, Index length,
                                   const std::string& name) const {
  const auto among = [&](const std::vector<std::string>& names) -> std::optional<int> {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) return std::nullopt;
    return static_cast<int>(found - names.begin());
  };
  if (const std::vector<std::string> own = of(vector); !own.empty()) return among(own);
  for (const auto& [key, column] : columns_) {
    if (std::ssize(column.groups) == length && among(column.groups)) return among(column.groups);
  }
  return std::nullopt;
}

std::optional<std::pair<std::string, std::string>> look_alikes(
    const std::vector<std::string>& groups) {
  std::map<std::string, const std::string*> seen;
  for (const std::string& group : groups) {
    std::string plain = lower_case(group);
    std::erase_if(plain, [](char c) { return c == ' ' || c == '.'; });
    const auto [found, added] = seen.emplace(plain, &group);
    if (!added) return std::pair(*found->second, group);
  }
  return std::nullopt;
}

Observed Observed::groups(Text key, const std::vector<std::string>& names) {
  DataColumn column{Array(names.size())};
  std::map<std::string_view, double> numbers;
  for (Index row = 0; const std::string& name : names) {
    if (!name.empty() && numbers.emplace(name, numbers.size() + 1).second)
      column.groups.push_back(name);
    column.values(row++) = name.empty() ? NAN : numbers.at(name);
  }
  return {std::move(key), std::move(column)};
}

Observed Observed::matrix(Text key, const Matrix& values) {
  Observed observed(std::move(key), Array(values.transpose().reshaped().array()));
  observed.columns = values.cols();
  return observed;
}

}  // namespace ritzkit::bayes
