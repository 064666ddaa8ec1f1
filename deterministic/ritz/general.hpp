#pragma once

#include <ritzkit/common/variational/discrete.hpp>
#include <ritzkit/deterministic/problem/value.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <functional>

/// Ritz's method for any functional, by the shared GeneralSystem.
namespace ritzkit::dirichlet {

class GeneralDiscretisation : public Discretisation {
 public:
  /// The problem may have the Dirichlet integral too, though `discretise` never sends it here.
  GeneralDiscretisation(const PosedProblem& problem, const TrialSpace& space, int level,
                        std::stop_token stop = {});

  [[nodiscard]] std::unique_ptr<NestedSystems> systems(const SolverOptions& solver) const override;
  [[nodiscard]] Matrix stiffness() const override;
  [[nodiscard]] Vector load() const override;
  [[nodiscard]] std::vector<Assessment> assess(const std::vector<Vector>& coefficients,
                                               bool errors) const override;
  [[nodiscard]] Index points() const override { return discrete_.points(); }
  [[nodiscard]] bool complete() const override { return rule_.complete; }
  [[nodiscard]] double cost() const override;

 private:
  void require_memory() const;

  const PosedProblem& problem_;
  const TrialSpace& space_;
  std::stop_token stop_;
  Functional functional_;
  FunctionalRule rule_;
  DiscreteFunctional discrete_;
};

/// F and the energy of the function that has `jet(b)` at the points of block b.
[[nodiscard]] Assessment assess(const DiscreteFunctional& functional,
                                const std::function<Points(Index b)>& jet);

/// Whether some row ended at a minimum that F passes below elsewhere.
[[nodiscard]] bool found_local_minimum(const Series& series);

/// F − F*, with F* from the exact solution; NaN if that is not accurate enough to give it.
[[nodiscard]] double gap_above(const ConfirmedValue& exact, double functional);

}  // namespace ritzkit::dirichlet
