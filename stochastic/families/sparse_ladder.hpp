#pragma once

#include <ritzkit/stochastic/families/family.hpp>

/// The Gaussians and maps of large models, which keep the sparsity of the energy.
namespace ritzkit::bayes {

/// Above so many parameters, `transport` is a ladder of sparse maps.
inline constexpr int most_for_dense_maps = 12;

/// Whether the dense rules, with their hundreds of points for each F, would take too long: the
/// model has many parameters, or very many rows.
[[nodiscard]] bool needs_sparse_fit(const Posterior& posterior);

/// Climbs through sparse maps of these degrees, where 0 is the diagonal Gaussian. With
/// `growing_rank`, a dense precision is approached through Gaussians of low rank, and as far as is
/// quick.
[[nodiscard]] Series climb_sparse_maps(const Posterior& posterior, const Sizes& degrees,
                                       bool growing_rank, Series series,
                                       const SolverOptions& options);

/// Gives a row this Gaussian, its F and its checks.
void assess_sparse(const Posterior& posterior, const SparseNormal& normal, Row& row);

}  // namespace ritzkit::bayes
