#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet::fem {

/// Gives each face of a mesh to one part: the smallest of its parts that have a condition `given`,
/// or else, on the boundary, the smallest of the others, for which `rest` holds. Parts that are
/// left without faces go, and so do their entries in `given`.
///
/// A part that is `integrated` over counts as given: it has the condition of the `rest`, or is free
/// if it has faces inside the domain.
///
/// Throws InputError if a condition cannot hold on all the faces of its part.
void settle_parts(Mesh& mesh, std::vector<std::optional<Condition>>& given,
                  const std::optional<Condition>& rest, const std::vector<Integral>& integrated,
                  const Location& location, std::vector<std::string>& notes);

}  // namespace ritzkit::dirichlet::fem
