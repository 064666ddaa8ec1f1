#pragma once

#include <ritzkit/deterministic/dirichlet.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

/// What the tests of problems with parameters share.
namespace ritzkit::dirichlet::parametric {

inline const Box unit_interval{{{0, 1}}}, unit_square{{{0, 1}, {0, 1}}};

inline Observable value_at(std::vector<double> at, int component = 0) {
  return {.at = std::move(at), .component = component};
}
inline Observable output(int number) { return {.kind = Observable::output, .number = number}; }
inline Observable eigenvalue(int number) {
  return {.kind = Observable::eigenvalue, .number = number};
}

/// A problem, one value of its parameters, and what is read off its solution.
struct Reading {
  Problem problem;
  std::vector<std::string> names;
  std::vector<double> theta;
  std::vector<Observable> observables;

  [[nodiscard]] Vector point() const { return Vector::Map(theta.data(), std::ssize(theta)); }
  [[nodiscard]] Points row() const { return point().transpose(); }

  [[nodiscard]] Vector values(const ForwardMap& map) const {
    return map.solve(row())->values().row(0).transpose();
  }

  /// The map is set up for other values than it is used at.
  [[nodiscard]] std::shared_ptr<const ForwardMap> map_on(const ForwardBasis& basis) const {
    return basis.discretise(observables, 1.1 * row());
  }

  [[nodiscard]] Vector values(const Row& found) const {
    Vector all(observables.size());
    for (Index i = 0; const Observable& each : observables) {
      if (each.kind == Observable::output) {
        all[i++] = found.details["outputs"][problem.outputs[each.number].name].number();
      } else if (each.kind == Observable::eigenvalue) {
        all[i++] = potential(found).eigenvalues()[each.number];
      } else {
        const auto d = static_cast<int>(each.at.size());
        all[i++] = potential(found).jet(Points::Map(each.at.data(), 1, d), 4)(0, each.component);
      }
    }
    return all;
  }
};

inline double relative_error(const Vector& found, const Vector& wanted) {
  const Array sizes = wanted.array().abs() + 0.01 * wanted.cwiseAbs().minCoeff() + 1e-3;
  return found.allFinite() ? ((found - wanted).array().abs() / sizes).maxCoeff() : HUGE_VAL;
}

/// Each row of the Jacobian, by an adjoint solve, against central differences.
inline void expect_exact_adjoint(const Reading& reading, const ForwardMap& map) {
  constexpr double step = 1e-4, agreement = 2e-5;  // Their error is step², and round-off / step.
  const Index count = std::ssize(reading.observables), parameters = std::ssize(reading.theta);
  const Points jacobian = map.solve(reading.row())->adjoint(Matrix::Identity(count, count));
  const Array values = reading.values(map);
  for (Index j = 0; j < parameters; ++j) {
    Points pair = reading.row().replicate(2, 1);
    pair(0, j) += step;
    pair(1, j) -= step;
    const Points found = map.solve(pair)->values();
    const Array slopes = (found.row(0) - found.row(1)).transpose() / (2 * step);
    const Array sizes = slopes.abs() + values.abs() + 1e-3;
    EXPECT_TRUE(((jacobian.col(j) - slopes).abs() < agreement * sizes).all())
        << reading.names[j] << ": " << jacobian.col(j).transpose() << " for " << slopes.transpose();
  }
}

/// On the method's largest basis, the forward map gives what the ordinary solver does.
inline void expect_as_ordinary(const Reading& reading, const Method& method,
                               double tolerance = 1e-8) {
  const auto forward = forward_problem(reading.problem, reading.names, {method});
  ASSERT_EQ(forward->parameters, reading.names);
  SCOPED_TRACE(forward->named.back().label);
  const auto map = reading.map_on(forward->named.back());
  Problem ordinary = at_parameters(reading.problem, reading.names, reading.point());
  ordinary.reference = false;
  const Comparison found = solve(ordinary, at_parameters({method}, reading.names, reading.point()));
  const Row& row = found.series.back().rows.at(found.series.back().rows.size() - 1);
  EXPECT_EQ(map->unknowns(), row.unknowns);
  EXPECT_LT(relative_error(reading.values(*map), reading.values(row)), tolerance)
      << reading.values(*map).transpose() << "\n"
      << reading.values(row).transpose();
  expect_exact_adjoint(reading, *map);
}

/// The automatic basis of this level is so near the exact values.
inline void expect_automatic(const Reading& reading, int level, const std::vector<double>& exact,
                             double tolerance) {
  const auto forward = forward_problem(reading.problem, reading.names);
  const ForwardBasis basis = forward->automatic(level).value();
  SCOPED_TRACE(basis.label);
  const auto map = reading.map_on(basis);
  const Vector wanted = Vector::Map(exact.data(), std::ssize(exact));
  EXPECT_LT(relative_error(reading.values(*map), wanted), tolerance)
      << reading.values(*map).transpose() << "\n"
      << wanted.transpose();
  expect_exact_adjoint(reading, *map);
}

/// The same against the basis's own reference, which is by the ordinary solver.
inline void expect_near_reference(const Reading& reading, int level, double tolerance) {
  const ForwardBasis basis =
      forward_problem(reading.problem, reading.names)->automatic(level).value();
  const std::optional<Vector> wanted = basis.reference(reading.observables, reading.point(), {});
  ASSERT_TRUE(wanted) << basis.label;
  expect_automatic(reading, level, {wanted->begin(), wanted->end()}, tolerance);
}

/// The message with which the first basis is refused.
inline std::string refusal_of(const Reading& reading, std::vector<Method> methods = {}) {
  try {
    const auto forward = forward_problem(reading.problem, reading.names, std::move(methods));
    (void)reading.map_on(forward->named.empty() ? *forward->automatic(0) : forward->named[0]);
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

}  // namespace ritzkit::dirichlet::parametric
