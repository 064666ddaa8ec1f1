#pragma once

#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/families/posterior.hpp>

/// What every family puts into its rows.
namespace ritzkit::bayes {

inline constexpr int importance_draws = 1024;  ///< For k̂; half as many for a costly model.

/// k̂ raises false alarms where the weights are all but equal, and then this share is effective.
inline constexpr double nearly_all_effective = 0.9;

/// An error of quadrature in F that is too small to show in its printed digits, so that F may still
/// be called a bound.
inline constexpr double most_error_of_a_bound = 1e-8;

/// The density as the row's trial function, its statistics, the actions, and −F for ln Z.
void describe(const Posterior& posterior, std::shared_ptr<const Density> density, Row& row);

/// Each of these goes into the row's diagnostics and its details.
void set_estimates(Estimates estimates, Row& row);
void add_actions(const Model& model, const Vector& actions, Row& row);

/// The gap F + ln Z, if ln Z is known and the two errors leave it right to a factor of 2. Where F
/// lies below −ln Z its rule is at fault, and the row is no bound.
void set_gap_from_evidence(const Posterior& posterior, double error, Row& row);

/// F + ln Z, unless the errors could make it wrong by a factor of 2.
void set_gap_if_clear(Row& row, double error, const Evidence& evidence, GapKind kind);

/// The divergence between two densities on one lattice, if that lattice can be relied on for it.
void set_gap_on_lattice(const Posterior& posterior, const Quadrature& quadrature, double gap,
                        Row& row);

/// Describes a mapped density whose F is known to within `error`, gives it a gap if one can be
/// had, and checks it by importance sampling.
void assess(const Posterior& posterior, const std::shared_ptr<const MappedDensity>& density,
            double error, Row& row);

/// The same check of a density with these normalised masses at the points `u` of a rule.
void check_masses(const Model& model, const Points& u, const Array& log_q, const Array& log_p,
                  Row& row);

/// The iterates as the table `iterates`, if they were kept: `entries` gives a row of `headings`.
void add_iterates(const Solution& solution, const std::vector<std::string>& headings,
                  const std::function<Vector(const Vector&)>& entries, Row& row);
void add_coefficient_iterates(const Solution& solution, Row& row);

/// The options with a tolerance that asks for no decrement below `least`, given the size of F.
[[nodiscard]] SolverOptions no_finer_than(double least, double functional, SolverOptions options);

}  // namespace ritzkit::bayes
