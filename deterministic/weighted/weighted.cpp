#include <ritzkit/deterministic/weighted/weighted.hpp>

namespace ritzkit::dirichlet {

void check(const PosedProblem& /*problem*/, const WeightedResidual& method) {
  throw InputError(method.location, "weighted residuals are not solved. Use [dirichlet.ritz].");
}

std::vector<Fit> fit(const PosedProblem& problem, const WeightedResidual& method,
                     const Monitor& /*monitor*/) {
  check(problem, method);
  return {};
}

}  // namespace ritzkit::dirichlet
