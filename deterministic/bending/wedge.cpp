#include <ritzkit/deterministic/bending/wedge.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace ritzkit::dirichlet::bending {
namespace {

using Amplitudes = Eigen::Vector4cd;  ///< A, B, C, D

/// Derivative n of each of the four waves of f.
Eigen::RowVector4cd waves_at(Complex z, double theta, int n) {
  Eigen::RowVector4cd found;
  for (const int pair : {0, 1}) {
    const Complex k = pair == 0 ? z + 1.0 : z - 1.0;
    Complex cosine = std::cos(k * theta), sine = std::sin(k * theta);
    for (int i = 0; i < n; ++i) sine = k * std::exchange(cosine, -k * sine);
    found[2 * pair] = cosine;
    found[2 * pair + 1] = sine;
  }
  return found;
}

Eigen::Matrix4cd edge_conditions(const WedgePlate& wedge, Complex z) {
  Eigen::Matrix4cd rows;
  for (const Index side : {0, 1}) {
    const auto f = [&](int n) { return waves_at(z, (side == 0 ? -1 : 1) * wedge.angle / 2, n); };
    auto pair = rows.middleRows<2>(2 * side);
    switch (wedge.edges[side]) {
      case Hold::clamped:
        pair << f(0), f(1);
        break;
      case Hold::supported:
        pair << f(0), f(2);
        break;
      case Hold::free:  // No moment, and no effective shear.
        pair << f(2) + (z + 1.0) * (1.0 + wedge.poisson * z) * f(0),
            f(3) + ((z + 1.0) * (z + 1.0) + (1 - wedge.poisson) * z * (z - 1.0)) * f(1);
    }
  }
  return rows;
}

/// By the secant method. The roots 0 and 1, at which the waves are dependent, are divided out.
std::optional<Complex> root_near(const WedgePlate& wedge, Complex z) {
  constexpr int most_steps = 60;
  constexpr double first_step = 1e-3, settled = 1e-13, out_of_range = 10;
  const auto value = [&](Complex at) {
    return edge_conditions(wedge, at).determinant() / (at * at * (at - 1.0));
  };
  Complex before = z + first_step, value_before = value(before);
  for (int i = 0; i < most_steps && std::abs(z) < out_of_range; ++i) {
    const Complex here = value(z), step = here * (z - before) / (here - value_before);
    value_before = here;
    before = std::exchange(z, z - step);
    if (std::abs(step) < settled) return z;
  }
  return std::nullopt;
}

/// Each root once, of a conjugate pair the upper.
std::vector<Complex> roots_below(const WedgePlate& wedge, double highest) {
  constexpr double spacing = 0.15;  // Of the starts; roots lie some π/2α apart.
  constexpr double same = 1e-6;
  constexpr double near_whole = 1e-3;  // Such a deflection is a polynomial, or all but one.
  std::vector<Complex> roots;
  for (int i = 1; i * spacing < highest + spacing; ++i) {
    for (const double height : {0.01, 0.4, 1.0}) {
      const std::optional<Complex> found = root_near(wedge, {i * spacing, height});
      if (!found || found->real() < near_whole || found->real() > highest) continue;
      const Complex z(found->real(), std::abs(found->imag()) < same ? 0 : std::abs(found->imag()));
      const auto is_z = [&](Complex known) { return std::abs(known - z) < same; };
      if (std::abs(z - std::round(z.real())) > near_whole && std::ranges::none_of(roots, is_z))
        roots.push_back(z);
    }
  }
  return roots;
}

/// The amplitudes that meet all four conditions to round-off, if any do. The cofactors of a row
/// meet the other three exactly.
std::optional<Amplitudes> null_vector(const Eigen::Matrix4cd& conditions) {
  constexpr double round_off = 1e-12;
  Amplitudes best = Amplitudes::Zero();
  for (Index row = 0; row < 4; ++row) {
    Amplitudes cofactors;
    for (Index column = 0; column < 4; ++column) {
      Eigen::Matrix4cd replaced = conditions;
      replaced.row(row) = Eigen::RowVector4cd::Unit(column);
      cofactors[column] = replaced.determinant();
    }
    if (cofactors.norm() > best.norm()) best = cofactors;
  }
  best /= best.norm();
  if (!((conditions * best).norm() <= round_off * conditions.norm())) return std::nullopt;
  return best;
}

/// factor · e^(a ln r + bθ), for complex a and b.
ComplexFormula spiral(Complex factor, Complex a, const Formula& log_r, Complex b,
                      const Formula& theta) {
  const Formula size = std::abs(factor) * call("exp", {a.real() * log_r + b.real() * theta});
  const Formula phase = std::arg(factor) + a.imag() * log_r + b.imag() * theta;
  return {size * call("cos", {phase}), size * call("sin", {phase})};
}

}  // namespace

std::vector<WedgeDeflection> wedge_deflections(const WedgePlate& wedge,
                                               const ComplexFormula& position, double highest) {
  constexpr Complex i(0, 1);
  const Formula log_r = call("log", {norm(position)}) / 2;
  const Formula theta = call("atan2", {position.im, position.re});
  std::vector<WedgeDeflection> all;
  for (const Complex z : roots_below(wedge, highest - 1)) {
    const std::optional<Amplitudes> amplitudes = null_vector(edge_conditions(wedge, z));
    if (!amplitudes) continue;
    ComplexFormula w;
    for (const Index pair : {0, 1}) {
      const Complex k = pair == 0 ? z + 1.0 : z - 1.0;
      for (const double sign : {1, -1}) {  // A cos + B sin, as two exponentials.
        const Complex factor =
            ((*amplitudes)[2 * pair] - sign * i * (*amplitudes)[2 * pair + 1]) / 2.0;
        const ComplexFormula term = spiral(factor, z + 1.0, log_r, sign * i * k, theta);
        w = {w.re + term.re, w.im + term.im};
      }
    }
    all.push_back({select(norm(position), w.re, 0), z.real() + 1});
    if (z.imag() != 0) all.push_back({select(norm(position), w.im, 0), z.real() + 1});
  }
  return all;
}

}  // namespace ritzkit::dirichlet::bending
