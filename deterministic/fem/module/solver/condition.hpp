#pragma once

#include <ritzkit/common/algebra/lobpcg.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>

#include <optional>

namespace ritzkit::dirichlet::fem {

/// 1 at the nodes that are neither fixed nor follow others, and else 0.
[[nodiscard]] Vector free_nodes(const NodalSpace& space);

/// How many those are on all ranks.
[[nodiscard]] Index free_count(const NodalSpace& space);

/// An eigenvalue problem among the free nodes. It refers to the space.
[[nodiscard]] Pencil pencil_on(const NodalSpace& space, Pencil::Map stiffness, Pencil::Map mass,
                               Pencil::Map precondition);

/// Whether the space is so small that a condition number does not slow a run down.
[[nodiscard]] bool worth_conditioning(const NodalSpace& space);

/// The largest eigenvalue of a matrix among the free nodes over its least, to two digits or better.
/// Nothing if the matrix is not positive definite, or not worth it.
[[nodiscard]] std::optional<double> condition_number(const NodalSpace& space,
                                                     const Pencil::Map& times,
                                                     const Pencil::Map& precondition);

}  // namespace ritzkit::dirichlet::fem
