#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/common/variational/functional.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace ritzkit {
namespace {

constexpr double not_polynomial = std::numeric_limits<double>::infinity();

/// The degree of f as a polynomial, given that of each variable. The others count as numbers.
double polynomial_degree(const Formula& f, const std::map<std::string, double>& degrees) {
  return fold<double>(f, [&](const Formula& node, std::span<const double> of) -> double {
    if (node.op() == Op::variable)
      return degrees.contains(node.name()) ? degrees.at(node.name()) : 0;
    if (std::ranges::all_of(of, [](double degree) { return degree == 0; })) return 0;
    switch (node.op()) {
      case Op::add:
      case Op::subtract:
      case Op::negate:
        return std::ranges::max(of);
      case Op::multiply:
        return of[0] + of[1];
      case Op::divide:
        return of[1] == 0 ? of[0] : not_polynomial;
      case Op::select:
        return of[0] == 0 ? std::max(of[1], of[2]) : not_polynomial;
      case Op::power: {
        const double exponent = node.arguments()[1].constant().value_or(-1);
        return exponent > 0 && exponent == std::floor(exponent) ? exponent * of[0] : not_polynomial;
      }
      default:
        return not_polynomial;
    }
  });
}

std::vector<std::string> term_variables(const Functional& functional) {
  std::vector<std::string> names;
  for (int k = 0; k < functional.terms(); ++k) names.push_back(term_variable(k));
  return names;
}

std::map<std::string, double> of_degree_one(const std::vector<std::string>& names) {
  std::map<std::string, double> degrees;
  for (const std::string& name : names) degrees[name] = 1;
  return degrees;
}

/// The degree in u of a formula in the terms.
double degree_in_unknown(const Formula& f, const Functional& functional) {
  const std::map<std::string, double> jet = of_degree_one(functional.jet());
  std::map<std::string, double> terms = of_degree_one(term_variables(functional));
  for (int k = 0; const Integral& integral : functional.integrals) {
    // An integral without u counts too, so that G itself is a polynomial of no higher degree.
    terms[term_variable(k++)] = std::max(1.0, polynomial_degree(integral.integrand, jet));
  }
  return polynomial_degree(f, terms);
}

std::string jet_variable(const std::string& axes) { return axes.empty() ? "u" : "u_" + axes; }

/// "xy" for u_xy; nothing for a name that is not of the jet.
std::optional<std::string> jet_axes(const std::string& name) {
  if (name == "u") return "";
  if (!name.starts_with("u_") || name.find_first_not_of("xyz", 2) != std::string::npos) return {};
  return name.substr(2);
}

}  // namespace

std::vector<std::string> position_variables(int dimension, bool with_normal) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension);
  for (int a = 0; with_normal && a < dimension; ++a) names.push_back("n" + names[a]);
  return names;
}

std::vector<std::string> jet_variables(int dimension, int order) {
  std::vector<std::string> all{""};  // The axes of each derivative, in ascending order.
  for (std::size_t i = 0; i < all.size() && std::ssize(all[i]) < order; ++i) {
    const std::string axes = all[i];
    for (char a = axes.empty() ? 'x' : axes.back(); a < 'x' + dimension; ++a)
      all.push_back(axes + a);
  }
  std::ranges::transform(all, all.begin(), jet_variable);
  return all;
}

int jet_order(const Formula& f) {
  int order = -1;
  for (const std::string& name : variables(f)) {
    if (const auto axes = jet_axes(name)) order = std::max(order, static_cast<int>(axes->size()));
  }
  return order;
}

Formula total_derivative(const Formula& f, int axis) {
  const std::string along = position_variables(3)[axis];
  Formula sum = derivative(f, along);
  for (const std::string& name : variables(f)) {
    std::optional<std::string> axes = jet_axes(name);
    if (!axes) continue;
    *axes += along;
    std::ranges::sort(*axes);
    sum = sum + derivative(f, name) * Formula::variable(jet_variable(*axes));
  }
  return sum;
}

std::string term_variable(int k) { return "term " + std::to_string(k); }

std::vector<Formula> with_two_derivatives(const Formula& f,
                                          const std::vector<std::string>& variables) {
  const std::size_t m = variables.size();
  const std::vector<Formula> slopes = gradient(f, variables);
  std::vector<Formula> all(1 + m + m * m);
  all[0] = f;
  for (std::size_t i = 0; i < m; ++i) {
    all[1 + i] = slopes[i];
    for (std::size_t j = 0; j <= i; ++j) {
      all[1 + m * (1 + i) + j] = all[1 + m * (1 + j) + i] = derivative(slopes[i], variables[j]);
    }
  }
  return all;
}

bool depends_on(const Formula& f, const std::vector<std::string>& names) {
  const std::set<std::string> used = variables(f);
  return std::ranges::any_of(names, [&](const std::string& name) { return used.contains(name); });
}

OuterFormula::OuterFormula(const Functional& functional) {
  const std::vector<std::string> terms = term_variables(functional);
  program_ = Program(with_two_derivatives(functional.outer, terms), terms);
  linear_ = polynomial_degree(functional.outer, of_degree_one(terms)) <= 1;
}

Expansion OuterFormula::operator()(const Vector& terms) const {
  const Index n = terms.size();
  const Vector all = program_(terms.transpose().array()).row(0).transpose();
  return {all(0), all.segment(1, n), all.tail(n * n).reshaped(n, n)};
}

Integrand::Integrand(const Formula& integrand, std::vector<std::string> position,
                     const std::vector<std::string>& jet)
    : components_(static_cast<int>(jet.size())) {
  std::vector<std::string> inputs = std::move(position);
  inputs.insert(inputs.end(), jet.begin(), jet.end());
  const std::vector<Formula> outputs = with_two_derivatives(integrand, jet);
  value_ = Program({integrand}, inputs);
  Formula magnitude = without_cancellation(integrand);
  for (int i = 0; i < components_; ++i) {  // The round-off of the jet itself.
    const Formula component = Formula::variable(jet[i]);
    magnitude = magnitude + select(component, call("abs", {component * outputs[first(i)]}), 0);
  }
  with_magnitude_ = Program({integrand, magnitude}, inputs);
  expansion_ = Program(outputs, inputs);
  for (const Formula& output : outputs) vanishes_.push_back(output.is(0));
}

double degree_in(const Formula& f, const std::vector<std::string>& variables) {
  return polynomial_degree(f, of_degree_one(variables));
}

bool is_quadratic(const Functional& functional) {
  return degree_in_unknown(functional.outer, functional) <= 2;
}

bool is_quotient_of_quadratics(const Functional& functional) {
  const Formula& outer = functional.outer;
  const auto quadratic = [&](const Formula& f) { return degree_in_unknown(f, functional) == 2; };
  return outer.op() == Op::divide && std::ranges::all_of(outer.arguments(), quadratic);
}

Formula at_jet(const Formula& f, const std::vector<std::string>& jet,
               const std::vector<Formula>& components) {
  std::map<std::string, Formula> values;
  for (std::size_t i = 0; i < jet.size(); ++i) values[jet[i]] = components[i];
  return substitute(f, values);
}

Formula combined_integrand(const Functional& functional, const Vector& weights,
                           std::optional<int> part) {
  Formula sum;
  for (int k = 0; k < std::ssize(functional.integrals); ++k) {
    const Integral& integral = functional.integrals[k];
    if (integral.part == part) sum = sum + weights[k] * integral.integrand;
  }
  return sum;
}

}  // namespace ritzkit
