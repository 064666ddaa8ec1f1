#pragma once

#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>

#include <stop_token>
#include <vector>

namespace ritzkit::dirichlet {

/// Which functional is minimised. Both have the form ∫ k|∇φ|² + cφ² − 2 load · (φ, ∇φ).
enum class Principle {
  ritz,     ///< F, among functions with the boundary values.
  trefftz,  ///< G = ∫ k|∇φ|² − 2∮ g k ∂φ/∂n, among solutions of the equation. −G ≤ F*.
};

/// Whether the domain is a box in the plane or in space with constant k, c and a, and a source
/// that jumps only across the axes.
[[nodiscard]] bool has_separable_coefficients(const PosedProblem& problem);

/// What a trial function is worth.
struct Assessment {
  double functional = 0;
  double magnitude = 0;  ///< Of the terms that add up to it, which sets its round-off.
  double energy = 0;     ///< ∫ k|∇φ|²
  double gap = 0;        ///< The squared errors, if the exact solution is known.
  double l2_squared = 0;

  Assessment& operator+=(const Assessment& other);
};

/// The functional on a trial space under one quadrature rule: F[Φ₀ + Σ AᵢΦᵢ] = F₀ − 2bᵀA + AᵀKA.
/// Where the energy is infinite, F₀ is left out.
class Functional {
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

  /// Each `level` has a finer rule than the one before. Throws InputError if the data are not
  /// finite, or k is not positive, at one of its points.
  Functional(const PosedProblem& problem, const TrialSpace& space, Principle principle, int level,
             std::stop_token stop = {});

  [[nodiscard]] Matrix stiffness() const;  ///< K
  [[nodiscard]] Vector load() const;       ///< b

  /// F of each trial function, summed point by point, so that it is right however ill-conditioned
  /// K may be. With `errors`, also its distance from the exact solution.
  [[nodiscard]] std::vector<Assessment> assess(const std::vector<Vector>& coefficients,
                                               bool errors) const;

  /// Whether K is a sum of Kronecker products, one per axis: constant k, c and a on a box.
  [[nodiscard]] bool separable() const;

  [[nodiscard]] const PosedProblem& problem() const { return problem_; }
  [[nodiscard]] const TrialSpace& space() const { return space_; }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }  ///< The domain's first.
  [[nodiscard]] Index points() const;
  [[nodiscard]] bool complete() const {
    return complete_;
  }                                   ///< Whether the rule sees all the data.
  [[nodiscard]] double cost() const;  ///< Roughly, the operations that K and b take.

 private:
  void add(Term term);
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
Sum Functional::sum_over_terms(Index groups, const Work& work) const {
  const Index count = std::ssize(terms_);
  const Index size = points() * space_.size() < 200'000 || !terms_[0].tables.empty()
                         ? count
                         : (count + groups - 1) / groups;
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
