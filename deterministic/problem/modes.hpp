#pragma once

#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <concepts>
#include <memory>
#include <vector>

/// What all methods share in an eigenvalue problem.
namespace ritzkit::dirichlet {

/// The first of several modes, which holds them all. `Shape` is a method's own Potential.
template <std::derived_from<Potential> Shape>
class Modes : public Shape {
 public:
  /// There is at least one shape, and an eigenvalue for each.
  Modes(std::vector<std::shared_ptr<const Shape>> shapes, Vector eigenvalues)
      : Shape(*shapes.front()), shapes_(std::move(shapes)), eigenvalues_(std::move(eigenvalues)) {}

  [[nodiscard]] Vector eigenvalues() const override { return eigenvalues_; }

  [[nodiscard]] std::shared_ptr<const Potential> mode(int i) const override {
    if (i < 0 || i >= std::ssize(shapes_)) return nullptr;
    return shapes_[i];
  }

 private:
  std::vector<std::shared_ptr<const Shape>> shapes_;
  Vector eigenvalues_;
};

/// What the problem leaves open, settled alike for every method: the sign of a mode, and the size
/// beside which the error of an eigenvalue is small.
class ModeConventions {
 public:
  explicit ModeConventions(const PosedProblem& problem);

  /// 1 or −1: the factor that makes the mode's first large lobe positive, counted from the lowest
  /// corner of the domain.
  [[nodiscard]] double sign(const TrialFunction& mode) const;

  /// |λ| of each, but at least a thousandth of what a half wave across the domain would have. A
  /// rigid motion, whose λ is 0, counts as all of that.
  [[nodiscard]] Array sizes(const Vector& eigenvalues) const;

  /// Gives the row these modes, and the sum of their eigenvalues as its F, which the rounding of
  /// the sums changes by `round_off`. With fewer eigenvalues than the problem asks for, F is no
  /// bound and the audit has no level.
  [[nodiscard]] Audit record(std::shared_ptr<const Potential> modes, double round_off,
                             Row& row) const;

 private:
  int wanted_;
  Points points_;     ///< Spread over the domain, in the order in which lobes are counted.
  double half_wave_;  ///< About the eigenvalue of a half wave across the domain: k/(ρL²).
};

/// The eigenvalues of a row; none if it has no solution or is of another kind of problem.
[[nodiscard]] Vector eigenvalues_of(const Row& row);

}  // namespace ritzkit::dirichlet
