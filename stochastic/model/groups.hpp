#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit::bayes {

/// A model's columns of text, and the names that they give to the elements of its vectors.
class Groups {
 public:
  explicit Groups(Model& model) : model_(model) {}

  /// Makes a column of text a variable. One of yes and no counts as 1 and 0 in arithmetic.
  [[nodiscard]] Formula add(const std::string& key, const DataColumn& column);

  /// The column of text that the formula is, or null.
  [[nodiscard]] const DataColumn* column(const Formula& f) const;

  /// The names of the elements of a vector, or of a formula of vectors; as many as are known.
  [[nodiscard]] std::vector<std::string> of(const Formula& vector) const;

  /// The elements, from 1, that the rows of a column name. Groups are matched by name, so that
  /// skill[home] and skill[away] agree, and new names take the elements that have none yet.
  /// Throws InputError if those run out.
  [[nodiscard]] Array match(const Formula& vector, Index length, const DataColumn& column,
                            const Location& place);

  /// The element, from 0, with this name.
  [[nodiscard]] std::optional<int> element(const Formula& vector, Index length,
                                           const std::string& name) const;

 private:
  Model& model_;
  std::map<std::string, DataColumn> columns_;
};

/// Two groups that differ only in case, spaces or full stops, and so may be one that is misspelt.
[[nodiscard]] std::optional<std::pair<std::string, std::string>> look_alikes(
    const std::vector<std::string>& groups);

}  // namespace ritzkit::bayes
