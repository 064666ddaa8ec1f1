#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

/// What a method hands back: its rows, and the evidence by which they are judged.
namespace ritzkit::dirichlet {

/// What a series is, in `Series::kind`.
struct SeriesKind {
  enum Method { ritz, trefftz, elements, weighted } method = ritz;
  bool by_degree = false;  ///< Whether the sizes of a global basis are degrees.
  bool adaptive = false;

  [[nodiscard]] static SeriesKind of(const Series& series) {
    return std::any_cast<SeriesKind>(series.kind);
  }
};

/// The sizes against which an error in F is small or large.
struct Scale {
  double energy = 0;     ///< ∫ k|∇φ|²
  double magnitude = 0;  ///< Of all the terms of F, whatever their signs.

  /// The sums that make F keep about fourteen digits of their terms.
  static constexpr double rounding = 1e-14;
  [[nodiscard]] double round_off() const { return rounding * magnitude; }

  /// A constant in φ adds nothing to the terms, but its rounding does.
  void raise_round_off(double least) { magnitude = std::max(magnitude, least / rounding); }

  /// F can hold a large constant, which says nothing of φ, so the energy counts if it is less.
  /// F can also cancel to nothing, and then counts as a thousandth of the energy.
  [[nodiscard]] double beside(double functional) const {
    constexpr double least_share = 1e-3;
    return std::clamp(std::abs(functional), least_share * energy, energy);
  }
};

/// What a row knows of itself, before it is set beside the others.
struct Audit {
  /// The number that lies the row's gap away from F*. It is F, with a boundary term added where φ
  /// only interpolates the boundary values. There is none if the row misses a part of the data.
  std::optional<double> level;
  bool from_below = false;  ///< Whether it lies below F*, as Trefftz's does.
  double doubt = 0;         ///< The error of quadrature in it.
  double mismatch = 0;      ///< The energy of what φ misses of the boundary values.
  Scale scale;

  /// What must hold for the row's own estimate of its gap to count, where F* is too rough to give
  /// it.
  enum class Estimate {
    unfounded,
    confirmed,      ///< Nothing more: the residual bears it out.
    needs_regular,  ///< That one more degree finds most of the error on this problem.
  } estimate = Estimate::unfounded;

  /// In an eigenvalue problem, the row's own estimate of each one's share of the gap, if it has
  /// any.
  Vector eigenvalue_gaps;

  /// The error of `level` for a row with this gap. Its boundary term has the row's own flux in
  /// place of the true one, which by Cauchy and Schwarz costs a multiple of √(mismatch · gap).
  [[nodiscard]] double level_doubt(double gap) const {
    constexpr double trace_constant = 4;  // Enough for two linear elements to a half wave.
    return doubt + trace_constant * std::sqrt(mismatch * std::max(gap, 0.0)) + scale.round_off();
  }
};

/// F*, as far as it is known.
struct Minimum {
  double value = 0;
  double doubt = 0;  ///< F* is no farther from `value` than this, but for round-off.
  Scale scale;
  bool regular = false;  ///< Whether one more degree was seen to find most of the error.

  std::shared_ptr<const TrialFunction> solution;  ///< The one that it comes from.

  /// In an eigenvalue problem, the terms of `value`, and how far each true eigenvalue may be off.
  Vector eigenvalues, eigenvalue_doubts;
};

struct Fit {
  Series series;
  std::vector<Audit> audits;  ///< One for each row.
  std::optional<Minimum> minimum;
  bool unbounded = false;  ///< F was seen to fall without limit, so there is no F* to look for.
};

/// Adds a constant to F wherever it stands.
inline void shift(Fit& fit, double constant) {
  for (Row& row : fit.series.rows) {
    if (row.functional) *row.functional += constant;
    for (double& each : row.history) each += constant;
  }
  for (Audit& audit : fit.audits) {
    if (audit.level) *audit.level += constant;
  }
  if (fit.minimum) fit.minimum->value += constant;
}

}  // namespace ritzkit::dirichlet
