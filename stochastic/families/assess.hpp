#pragma once

#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/posterior.hpp>

/// What every family puts into its rows.
namespace ritzkit::bayes {

/// The density as the row's trial function, its statistics, the actions, and −F for ln Z.
void describe(const Posterior& posterior, std::shared_ptr<const Density> density, Row& row);

/// `actions` by name, in the user's coordinates.
void add_actions(const Model& model, const Vector& actions, Row& row);

void set_gap(Row& row, double gap, GapKind kind);

/// The gap F + ln Z, if ln Z is known. Where F lies below −ln Z its rule is at fault: the row is
/// then no bound, and that error stands in for its gap.
bool set_gap_from_evidence(Posterior& posterior, Row& row);

/// Describes a mapped density whose F is known, and checks it by importance sampling: k̂, the
/// effective share of the draws, and from those an estimate of the gap where ln Z is not known.
void assess(Posterior& posterior, const std::shared_ptr<const MappedDensity>& density, Row& row);

/// The same check of a density with these normalised masses at the points of a rule.
void check_masses(const Array& log_q, const Array& log_p, Row& row);

/// The iterates as the table `iterates`, if they were kept: `entries` gives a row of `headings`.
void add_iterates(const Solution& solution, const std::vector<std::string>& headings,
                  const std::function<Vector(const Vector&)>& entries, Row& row);
void add_coefficient_iterates(const Solution& solution, Row& row);

/// The options with a tolerance that asks for no decrement below `least`, given the size of F.
[[nodiscard]] SolverOptions no_finer_than(double least, double functional, SolverOptions options);

}  // namespace ritzkit::bayes
