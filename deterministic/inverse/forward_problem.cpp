#include <ritzkit/deterministic/dirichlet.hpp>

namespace ritzkit::dirichlet {

std::shared_ptr<const ForwardProblem> forward_problem(const Problem& problem,
                                                      std::vector<std::string>,
                                                      std::vector<Method>) {
  throw InputError(problem.location, "a problem with parameters cannot be solved yet.");
}

}  // namespace ritzkit::dirichlet
