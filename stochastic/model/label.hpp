#pragma once

#include <ritzkit/common/data/numeral.hpp>

#include <string>

namespace ritzkit::bayes {

/// The name of the element of a vector that belongs to a group: a[Ulm]. Since a[1] is the first
/// element, a group that is a number gets quotes, a["1"], and so does one that would pass for that.
[[nodiscard]] inline std::string element_label(const std::string& vector,
                                               const std::string& group) {
  const std::string quote = read_numeral(group) || group.starts_with('"') ? "\"" : "";
  return vector + '[' + quote + group + quote + ']';
}

}  // namespace ritzkit::bayes
