#pragma once

#include <ritzkit/stochastic/maps/parents.hpp>

#include <memory>

namespace ritzkit::bayes {

/// The triangular maps u = m + ε(z) of a standard normal z in which each place k looks at its
/// parents and at the first few places, the *global* ones:
///
///     εₖ = Σₚ bₖₚ εₚ + aₖ(z_global) + exp hₖ(z_global) · Sₖ(zₖ).
///
/// Degree 1 has no a, a constant h and S(z) = z, which is a `SparseNormal`. For degree p the aₖ are
/// polynomials of degrees 2 to p and the hₖ of degree p − 1, and Sₖ is skewed. From degree 3 on, a
/// global place has tails of its own too. Every such map is monotone, and ln det ∇ε = Σ hₖ + ln
/// Sₖ′.
///
/// Columns of z are by place, and those of u and ε by coordinate.
class SparseMap {
 public:
  SparseMap(std::shared_ptr<const Parents> parents, int globals, int degree);

  [[nodiscard]] const Parents& parents() const { return *parents_; }
  [[nodiscard]] int dimension() const { return parents_->size(); }
  [[nodiscard]] int globals() const { return globals_; }
  [[nodiscard]] int degree() const { return degree_; }

  /// The coefficients are m, and then for each place those of a, the b, those of h and those of S.
  struct Block {
    Index first = 0;
    Index shifts = 0, slopes = 0, spreads = 0, shapes = 0;  ///< How many of each.

    [[nodiscard]] Index first_slope() const { return first + shifts; }
    [[nodiscard]] Index first_spread() const { return first_slope() + slopes; }
    [[nodiscard]] Index first_shape() const { return first_spread() + spreads; }
    [[nodiscard]] Index end() const { return first_shape() + shapes; }
  };
  [[nodiscard]] const Block& block(int place) const { return blocks_[place]; }
  [[nodiscard]] Index size() const { return blocks_.back().end(); }

  /// Roughly the operations for one draw, as `Energy::cost` counts them.
  [[nodiscard]] static double cost(const Parents& parents) {
    constexpr double per_place = 40;
    return per_place * parents.size() + static_cast<double>(parents.links());
  }

  /// Between coefficients and Gaussians on the same parents. `normal` drops all that is not linear.
  [[nodiscard]] Vector coefficients(const SparseNormal& normal) const;
  [[nodiscard]] SparseNormal normal(const Vector& coefficients) const;

  /// The coefficients that give the same map as these do in a family within this one.
  [[nodiscard]] Vector embed(const SparseMap& smaller, const Vector& coefficients) const;

  /// The polynomials that make up a and h, at rows of z. A place uses the first so many.
  struct Features {
    Matrix shifts, spreads;
  };
  [[nodiscard]] Features features(const Points& z) const;

  /// hₖ, and the part of εₖ that the earlier places decide.
  [[nodiscard]] Array log_spread(int place, const Vector& coefficients, const Features& f) const;
  [[nodiscard]] Array regression(int place, const Vector& coefficients, const Features& f,
                                 const Points& deviations) const;

  /// Fills in εₖ from zₖ and the earlier places, and returns ln ∂εₖ/∂zₖ.
  Array advance(int place, const Vector& coefficients, const Features& f, const Array& z,
                Points& deviations) const;

  /// ln q at rows of u.
  [[nodiscard]] Array log_density(const Vector& coefficients, const Points& u) const;

 private:
  using Exponents = std::vector<int>;

  std::shared_ptr<const Parents> parents_;
  int globals_, degree_;
  std::vector<Exponents> shift_terms_, spread_terms_;  ///< By the last global that they involve.
  std::vector<Block> blocks_;
};

}  // namespace ritzkit::bayes
