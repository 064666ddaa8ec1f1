#pragma once

#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

namespace ritzkit::bayes {

/// Operations for one point, above which an energy is evaluated sparingly. Such a posterior comes
/// from much data, and tends to be nearly Gaussian.
inline constexpr double costly = 1e4;

/// Ever finer rules for the standard normal: Gauss–Hermite for a smooth energy in few dimensions,
/// else Sobol points. An optimiser exploits the rule it is given, so F is always confirmed on the
/// next.
class NormalRules {
 public:
  /// For a map of this degree.
  NormalRules(const Energy& energy, int degree);

  [[nodiscard]] const Rule& operator[](int level) const;

  /// Whether the rules converge so fast that a confirmed F can be relied on as a bound.
  [[nodiscard]] bool gauss() const { return gauss_; }

  struct Confirmation {
    double functional = 0;  ///< On the finer rule.
    double error = 0;       ///< How far that may be off; 0 if Gauss rules agree.
    bool agrees = false;
    bool can_refine = false;
  };
  [[nodiscard]] Confirmation confirm(const MappedDensity& density, int level) const;

  /// The first level that is fine enough for the density, or else the last.
  [[nodiscard]] int adequate(const MappedDensity& density) const;

 private:
  /// F = E_q[ln q + E]
  [[nodiscard]] double free_energy(const MappedDensity& density, int level) const;

  [[nodiscard]] Confirmation compare(double coarse, double fine, int level) const;

  Energy energy_;
  bool gauss_;
  std::vector<int> sizes_;
  double tolerance_;
};

}  // namespace ritzkit::bayes
