#pragma once

#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <stop_token>
#include <vector>

namespace ritzkit::dirichlet {

/// Whether F is the Dirichlet integral on a box in the plane or in space with constant k, c, a
/// and ρ, and a source that jumps only across the axes.
[[nodiscard]] bool has_separable_coefficients(const PosedProblem& problem);

/// The fast path. Both principles have the form ∫ k|∇φ|² + cφ² − 2 load · (φ, ∇φ), so on a trial
/// space and under one quadrature rule, F[Φ₀ + Σ AᵢΦᵢ] = F₀ − 2bᵀA + AᵀKA.
/// Where the energy is infinite, F₀ is left out.
class DirichletIntegral : public Discretisation {
 public:
  /// A part of the integral: the domain, a natural part of its boundary, or the point loads.
  /// Its coefficients include the quadrature weights, and an empty one is zero.
  struct Term {
    Piece piece;
    Array k, c;
    Points load;  ///< On φ, or on φ and its gradient.
    Points lift;
    std::vector<std::array<Matrix, 2>> tables;  ///< Of a product basis on a product rule.
  };

  /// As for `discretise`. A conductivity of exactly 0 leaves ∫ cφ², which is how a mass is summed.
  DirichletIntegral(const PosedProblem& problem, const TrialSpace& space, Principle principle,
                    int level, std::stop_token stop = {});

  [[nodiscard]] Matrix stiffness() const override;
  [[nodiscard]] Vector load() const override;

  /// ∫Φᵢ over the domain.
  [[nodiscard]] Vector volumes() const;

  [[nodiscard]] std::unique_ptr<NestedSystems> systems(const SolverOptions& solver) const override;
  [[nodiscard]] std::vector<Assessment> assess(const std::vector<Vector>& coefficients,
                                               bool errors) const override;

  /// Whether K is a sum of Kronecker products, one per axis: constant k, c and a on a box.
  [[nodiscard]] bool separable() const;

  [[nodiscard]] const PosedProblem& problem() const { return problem_; }
  [[nodiscard]] const TrialSpace& space() const { return space_; }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }  ///< The domain's first.
  [[nodiscard]] Index points() const override;
  [[nodiscard]] bool complete() const override { return complete_; }
  [[nodiscard]] double cost() const override;

 private:
  void add(Term term);
  /// Σ weights · (Φᵢ, ∇Φᵢ) over the points of a term.
  [[nodiscard]] Vector integrate(const Term& term, const Points& weights) const;
  [[nodiscard]] bool regrids() const;
  [[nodiscard]] Matrix tabulated_stiffness() const;
  [[nodiscard]] Matrix regridded_stiffness() const;
  template <class Sum, class Work>
  [[nodiscard]] Sum sum_over_terms(Index groups, const Work& work) const;

  const PosedProblem& problem_;
  const TrialSpace& space_;
  std::stop_token stop_;
  std::vector<Term> terms_;
  bool complete_ = true;
};

/// Σ work(term), with the terms in at most this many groups that run at once.
template <class Sum, class Work>
Sum DirichletIntegral::sum_over_terms(Index groups, const Work& work) const {
  const Index count = std::ssize(terms_);
  constexpr Index least_shared = 200'000;  // Entries of the table; fewer are not worth a thread.
  const bool alone = points() * space_.size() < least_shared || !terms_[0].tables.empty();
  const Index size = alone ? count : (count + groups - 1) / groups;
  return sum_chunks<Sum>(count, size, [&](Index begin, Index end) {
    Sum sum = work(terms_[begin]);
    while (++begin < end) {
      if (stop_.stop_requested()) throw Cancelled();
      sum += work(terms_[begin]);
    }
    return sum;
  });
}

}  // namespace ritzkit::dirichlet
