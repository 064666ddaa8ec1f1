#pragma once

#include <ritzkit/common/variational/row.hpp>

#include <string>
#include <vector>

/// Which rows of a series are shown, and what they are called.
namespace ritzkit::dirichlet {

[[nodiscard]] std::string size_text(const Series& series, const Row& row);  ///< "4 cells"
[[nodiscard]] std::string row_text(const Series& series, const Row& row);   ///< "FEM Q2, 4 cells"

/// Without the nodes whose values are prescribed.
[[nodiscard]] Index free_unknowns(const Row& row);

/// The rows whose solutions were kept.
[[nodiscard]] std::vector<const Row*> kept(const Series& series);

/// The first few of them that differ to the eye.
[[nodiscard]] std::vector<const Row*> first_distinct(const Series& series, std::size_t count);

}  // namespace ritzkit::dirichlet
