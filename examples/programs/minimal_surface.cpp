// A functional of your own, through the solver that both sides use.
//
// A soap film between two rings of radius cosh(½), at x = ±½, has the least area
//
//     F[r] = 2π ∫ r √(1 + r′²) dx.
//
// It is the catenoid r = cosh x, with F* = π (1 + sinh 1). The trial function is
// r = cosh(½) + Σ Aᵢ Φᵢ with Φᵢ = (1 − 4x²) P₂ᵢ(2x).

#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/variational/ladder.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace ritzkit;
using std::numbers::pi;

class Area : public StationaritySystem {
 public:
  explicit Area(int terms) {
    const Rule rule = gauss_legendre(60, -0.5, 0.5);
    const Array x = rule.points.col(0), bubble = 1 - 4 * x.square();
    const auto [p, dp] = legendre(2 * x, 2 * terms);
    w_ = 2 * pi * rule.weights;
    phi_ = dphi_ = Matrix(x.size(), terms);
    for (int i = 0; i < terms; ++i) {
      phi_.col(i) = bubble * p.col(2 * i);
      dphi_.col(i) = 2 * bubble * dp.col(2 * i) - 8 * x * p.col(2 * i);
    }
  }

  double functional(const Vector& a) const override { return linearise(a).functional; }

  Linearisation linearise(const Vector& a) const override {
    const Array r = std::cosh(0.5) + (phi_ * a).array(), dr = dphi_ * a;
    const Array s = (1 + dr.square()).sqrt();
    const Vector residual =
        inner(phi_, (w_ * s).matrix()) + inner(dphi_, (w_ * r * dr / s).matrix());
    return with_hessian((w_ * r * s).sum(), residual, [=, this]() -> Matrix {
      const Matrix mixed = inner(phi_, (w_ * dr / s).matrix().asDiagonal() * dphi_);
      return mixed + mixed.transpose() +
             inner(dphi_, (w_ * r / s.cube()).matrix().asDiagonal() * dphi_);
    });
  }

 private:
  Array w_;
  Matrix phi_, dphi_;  // Points × terms.
};

/// One term, two, three, four; each starts from the last with a zero for the new term.
class MoreTerms : public Ladder {
 public:
  std::optional<Rung> next(const Solution* last) override {
    if (++terms_ > 4) return std::nullopt;
    Vector start = Vector::Zero(terms_);
    if (last) start.head(terms_ - 1) = last->coefficients;
    return Rung{&area_.emplace(terms_), start};
  }

  void measure(const Solution& solution, Row& row, Series& /*series*/) override {
    row.gap = solution.functional - pi * (1 + std::sinh(1));
  }

 private:
  int terms_ = 0;
  std::optional<Area> area_;
};

int main() {
  MoreTerms ladder;
  const Series series = climb(ladder, {.label = "catenoid"});
  for (const Row& row : series.rows) {
    std::printf("%td terms: F = %.14f, F - F* = %.1e\n", row.unknowns, *row.functional, *row.gap);
  }
  return series.succeeded() && std::abs(*series.rows.back().gap) < 1e-13 ? 0 : 1;
}
