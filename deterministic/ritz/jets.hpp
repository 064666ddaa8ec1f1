#pragma once

#include <ritzkit/deterministic/ritz/trial_space.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// The derivatives of Φ₀ + Σ AᵢΦᵢ up to some order, by Leibniz's rule from those of the factors.
class BasisJets {
 public:
  /// It refers to the space.
  BasisJets(const TrialSpace& space, int order);

  /// A column for each of `jet_variables`.
  [[nodiscard]] Points operator()(const Points& points, const Vector& coefficients) const;

 private:
  /// One term of a derivative of fg: weight · (a derivative of f) · (a derivative of g).
  struct LeibnizTerm {
    Index sum, left, right;
    double weight;
  };

  [[nodiscard]] Points times(const Points& f, const Eigen::Ref<const Points>& g) const;
  [[nodiscard]] Points on_chunk(const Points& points, const Vector& unmixed) const;

  const TrialSpace& space_;
  Index components_;
  std::vector<LeibnizTerm> terms_;
  std::vector<Index> order_;  ///< The functions, with those together that differ in one factor.
  Program factors_;           ///< The jet of each factor in turn, and last that of the lift.
};

}  // namespace ritzkit::dirichlet
