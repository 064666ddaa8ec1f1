#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/ising/exact.hpp>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace ritzkit::ising {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

constexpr double quick_entries = 1 << 24;
constexpr double most_exact_entries = 1LL << 32;
constexpr double largest_table = 1 << 25;

/// Kaufman's ln Z of the m × n torus, from the eigenvalues of its transfer matrix:
///
///     Z = ½ (2 sinh 2K)^(mn/2) Σ_{parity} (Π 2 cosh(mγₗ/2) + Π 2 sinh(mγₗ/2))
///
/// over the l < 2n of that parity, with cosh γₗ = cosh 2K coth 2K − cos(πl/n), and γ₀ changing
/// its sign at the critical point.
double torus_log_sum(int m, int n, double coupling) {
  const double s = std::sinh(2 * coupling);
  std::array<double, 2> log_cosh_product{}, tanh_product{1, 1};
  for (int l = 0; l < 2 * n; ++l) {
    // sinh²(γ/2) = (cosh γ − 1)/2, written so that nothing cancels where γ is small.
    const double sine = std::sin(pi * l / (2 * n));
    const double half_gamma = std::asinh(std::sqrt((s - 1) * (s - 1) / (2 * s) + sine * sine));
    const double x = m * half_gamma;
    log_cosh_product[l % 2] +=
        m * (half_gamma + std::log(2 * s) / 2) + std::log1p(std::exp(-2 * x));
    tanh_product[l % 2] *= std::tanh(l == 0 && s < 1 ? -x : x);
  }
  const auto [even, odd] = log_cosh_product;
  return odd - ln2 + std::log(1 + tanh_product[1] + std::exp(even - odd) * (1 + tanh_product[0]));
}

std::optional<double> closed_form(const Problem& problem, const Model& model) {
  if (problem.lattice.size() != 2 || !problem.periodic || (model.bias != 0).any()) return {};
  const int m = problem.lattice[0], n = problem.lattice[1];
  const double coupling = std::abs(problem.beta * problem.coupling);
  // With even sides, flipping every other spin turns an antiferromagnet into a ferromagnet.
  if (m < 3 || n < 3 || (problem.coupling < 0 && (m % 2 == 1 || n % 2 == 1))) return {};
  if (coupling > 20) return 2 * coupling * m * n + ln2;  // One flipped spin has the weight e⁻¹⁶⁰.
  constexpr double uncoupled = 1e-9;  // ln Z changes by K² per spin, which is round-off.
  if (coupling < uncoupled) return ln2 * m * n;
  return torus_log_sum(m, n, coupling);
}

}  // namespace

ExactSum::ExactSum(const Problem& problem, const Model& model)
    : closed_form_(closed_form(problem, model)) {
  if (closed_form_) return;
  const std::vector<std::vector<int>> whole = blocks_of(problem, std::numeric_limits<int>::max());
  transfer_.emplace(model.spins(), std::move(split(model, whole).inside.front()));
  bias_ = model.bias(whole.front());
}

bool ExactSum::quick() const { return closed_form_ || transfer_->entries() <= quick_entries; }

void ExactSum::check(const Location& location) const {
  if (closed_form_) return;
  if (transfer_->entries() > most_exact_entries || transfer_->largest_table() > largest_table) {
    throw InputError(location,
                     "the exact sum has too many states. It reaches 26 spins that are all coupled, "
                     "a periodic lattice of [12, 12] (any size without a field) and an open one of "
                     "[23, 23]. Leave `exact` out: the mean field still bounds F from above.");
  }
  if (4 * sizeof(double) * transfer_->largest_table() > available_memory()) {
    throw InputError(location,
                     "the tables of the exact sum do not fit in this machine's memory. Make the "
                     "shortest side of the lattice smaller, or leave `exact` out.");
  }
}

Transfer::Sums ExactSum::operator()(const std::stop_token& stop) const {
  if (closed_form_) return {.log_sum = *closed_form_};
  // Without a field, up and down are equally likely, and Σ sᵢ has the mean 0.
  const bool has_field = (bias_ != 0).any();
  return transfer_->total(bias_, Array::Constant(bias_.size(), has_field ? 1 : 0), stop);
}

double onsager_functional(double coupling) {
  static const Rule rule = composite_gauss(16, {0, 1e-4, 1e-3, 1e-2, 0.1, 0.5, pi / 2});
  const double kappa = 2 * std::tanh(2 * coupling) / std::cosh(2 * coupling);
  double integral = 0;
  for (Index i = 0; i < rule.size(); ++i) {
    const double c = std::min(1.0, kappa * std::cos(rule.points(i, 0)));
    integral += rule.weights[i] * std::log((1 + std::sqrt(1 - c * c)) / 2);
  }
  return -2 * coupling - std::log1p(std::exp(-4 * coupling)) - integral / pi;
}

double onsager_magnetisation(double coupling) {
  const double s = std::sinh(2 * coupling);
  return s > 1 ? std::pow(1 - std::pow(s, -4), 0.125) : 0;
}

}  // namespace ritzkit::ising
