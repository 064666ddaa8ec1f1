#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/inverse/discretise.hpp>
#include <ritzkit/deterministic/inverse/ladders.hpp>
#include <ritzkit/deterministic/inverse/reference.hpp>
#include <ritzkit/deterministic/problem/quotient.hpp>

namespace ritzkit::dirichlet {
namespace {

ForwardBasis basis_of(const std::shared_ptr<const inverse::ParametricProblem>& problem,
                      const inverse::LabelledChoice& labelled) {
  const inverse::Choice& choice = labelled.choice;
  return {labelled.series, labelled.label,
          [=](const std::vector<Observable>& observables, const Points& typical) {
            return forward::forward_map(discretised(*problem, choice, observables, typical));
          },
          [=](const std::vector<Observable>& observables, const Vector& theta,
              const std::stop_token& stop) {
            return reference_values(*problem, choice, observables, theta, stop);
          }};
}

/// Rayleigh's quotient has one unless it is asked for more.
int modes_of(const PosedProblem& stated) {
  if (stated.eigenproblem) return stated.eigenproblem->modes;
  return stated.typed && split_quotient(stated.typed->functional) ? 1 : 0;
}

}  // namespace

std::shared_ptr<const ForwardProblem> forward_problem(const Problem& problem,
                                                      std::vector<std::string> parameters,
                                                      std::vector<Method> methods) {
  const auto parametric =
      std::make_shared<const inverse::ParametricProblem>(problem, parameters, methods);
  const PosedProblem& stated = parametric->stated;
  ForwardProblem found{.parameters = parametric->names,
                       .unknown = stated.unknown,
                       .dimension = dimension(stated.domain),
                       .modes = modes_of(stated),
                       .location = problem.location};
  for (const Output& output : problem.outputs) found.outputs.push_back(output.name);
  for (const Method& method : methods) {
    for (const inverse::LabelledChoice& each : named_ladder(*parametric, method))
      found.named.push_back(basis_of(parametric, each));
  }
  if (methods.empty()) {
    found.automatic = [parametric, ladder = automatic_ladder(*parametric)](int level) {
      if (level < 0 || level >= std::ssize(ladder)) return std::optional<ForwardBasis>();
      return std::optional(basis_of(parametric, ladder[level]));
    };
  }
  return std::make_shared<const ForwardProblem>(std::move(found));
}

}  // namespace ritzkit::dirichlet
