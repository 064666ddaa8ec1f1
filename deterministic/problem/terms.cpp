#include <ritzkit/deterministic/problem/terms.hpp>

#include <map>

namespace ritzkit::dirichlet {

Formula at_zero_terms(const Formula& outer, const Functional& functional) {
  std::map<std::string, Formula> zeros;
  for (int k = 0; k < functional.terms(); ++k) zeros[term_variable(k)] = 0;
  return substitute(outer, zeros);
}

std::vector<Formula> term_weights(const Functional& functional) {
  std::vector<Formula> weights;
  for (int k = 0; k < functional.terms(); ++k)
    weights.push_back(at_zero_terms(derivative(functional.outer, term_variable(k)), functional));
  return weights;
}

Formula weighted_integrand(const Functional& functional, std::optional<int> part) {
  Formula sum;
  for (int k = 0; const Integral& integral : functional.integrals) {
    const std::string term = term_variable(k++);
    if (integral.part != part) continue;
    sum = sum + at_zero_terms(derivative(functional.outer, term), functional) * integral.integrand;
  }
  return sum;
}

}  // namespace ritzkit::dirichlet
