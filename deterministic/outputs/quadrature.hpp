#pragma once

#include <ritzkit/deterministic/problem/meshed_field.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// A number that is computed from one solution.
struct Measured {
  double value = 0;
  double size = 0;   ///< What it would be if nothing in it cancelled.
  double doubt = 0;  ///< Of the computation alone. It is infinite if no limit is to be expected.
};

/// Stands in for a solution where the integrands have none.
class ZeroPotential : public Potential {
 public:
  [[nodiscard]] Points with_gradient(const Points& points) const override {
    return Points::Zero(points.rows(), 1 + points.cols());
  }
};

/// Some integrals, for any solution of one problem: cell by cell on a mesh, and otherwise by finer
/// and finer rules until two agree.
class Quadrature {
 public:
  /// The integrands are in the position, the jet and, to first order, the jet of `v`.
  Quadrature(const PosedProblem& problem, std::vector<Integral> integrals, Indicator v = {});

  /// The same, with rules that follow the features of other integrands.
  Quadrature(const PosedProblem& problem, std::vector<Integral> integrals,
             const std::vector<Integral>& followed);

  [[nodiscard]] std::vector<Measured> operator()(const Potential& phi) const;

 private:
  struct Sums {
    Vector values, sizes;
    Index points = 0;
    bool complete = true;
  };
  void follow(const std::vector<Integral>& integrals);
  [[nodiscard]] std::vector<Measured> on_mesh(const MeshedField& field) const;
  [[nodiscard]] Sums by_rule(const Potential& phi, int level) const;

  std::vector<Integral> integrals_;
  Indicator v_;
  int order_ = 1;
  PosedProblem rules_;  ///< The problem, with the data of the integrands among its own.
};

/// A formula in the coordinates and the jet at some points.
[[nodiscard]] Array evaluate_on(const Formula& f, const Potential& phi, const Points& points);

}  // namespace ritzkit::dirichlet
