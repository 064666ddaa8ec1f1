#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/fem/module/results/measure.hpp>

namespace ritzkit::dirichlet::fem {

/// All that stays the same while a method runs.
struct Job {
  const PosedProblem& problem;
  const Fem& method;
  const Plan& plan;
  const Monitor& monitor;
  Ranks ranks;
};

/// The gap to the solution of a higher degree.
struct Enrichment {
  Vector shares;           ///< Of each cell.
  Vector eigenvalue_gaps;  ///< Of each eigenvalue, if the problem has them.
  Vector undercuts;        ///< By how much a mode that is not among them may truly lie below each.
};

/// All that a ladder does not know of its functional. There are three paths: the general one, by
/// Newton's method; for the Dirichlet integral a fast one, with a single linear solve; and that of
/// an eigenvalue problem, on the operators of either.
///
/// For each row a ladder calls `rung` and those after it in their order.
class Discretisation {
 public:
  explicit Discretisation(const Job& job)
      : job_(job), problem_(std::make_shared<PosedProblem>(job.problem)) {}
  virtual ~Discretisation() = default;

  /// Solves on a mesh that gets no row, as far as it helps the next rung to start from there.
  virtual void solve_ahead(const MeshedProblem& meshed, int degree) = 0;

  [[nodiscard]] virtual Rung rung(const MeshedProblem& meshed, int degree) = 0;
  [[nodiscard]] const std::shared_ptr<const NodalSpace>& space() const { return space_; }

  /// Of the rung's stiffness matrix, as `condition_number` finds it.
  [[nodiscard]] virtual std::optional<double> condition(const MeshedProblem& meshed) const = 0;

  /// `values` are the solution's coefficients with the hanging ones set. Frees the rung's system.
  [[nodiscard]] virtual Measures measure(const MeshedProblem& meshed, const Solution& solution,
                                         const Vector& values) = 0;

  /// What the row keeps. Only the first rank gets it.
  [[nodiscard]] virtual std::shared_ptr<const Potential> collect(const Vector& values) const;

  /// Nothing if the solution of the higher degree cannot be found.
  [[nodiscard]] virtual std::optional<Enrichment> estimate(const MeshedProblem& meshed,
                                                           const Vector& values,
                                                           int higher_degree) const = 0;

 protected:
  const Job& job_;
  std::shared_ptr<const PosedProblem> problem_;  ///< A copy for the rows, which outlive the job.
  std::shared_ptr<const NodalSpace> space_;
};

[[nodiscard]] std::unique_ptr<Discretisation> discretisation_for(const Job& job);

}  // namespace ritzkit::dirichlet::fem
