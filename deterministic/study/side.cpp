#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/study/arrays.hpp>
#include <ritzkit/deterministic/study/figures.hpp>
#include <ritzkit/deterministic/study/matrices.hpp>
#include <ritzkit/deterministic/study/mode_figures.hpp>
#include <ritzkit/deterministic/study/outputs.hpp>
#include <ritzkit/deterministic/study/present.hpp>
#include <ritzkit/deterministic/study/side.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// No solve here starts from another's result, so only the memory matters.
bool is_light(const PosedProblem& problem, const Method& method) {
  const Ritz* ritz = std::get_if<Ritz>(&method);
  if (!ritz || (problem.functional && dimension(problem.domain) > 1)) return false;
  const int most = std::array{400, 32, 8}[dimension(problem.domain) - 1];
  const auto small = [&](int size) { return size <= most; };
  return std::ranges::all_of(ritz->degree, small) && std::ranges::all_of(ritz->terms, small);
}

bool are_light(const PosedProblem& problem, const std::vector<Method>& methods) {
  const auto light = [&](const Method& method) { return is_light(problem, method); };
  return !methods.empty() && std::ranges::all_of(methods, light);
}

}  // namespace

Side side(Problem problem, std::vector<Method> methods) {
  return side([setup = Setup{std::move(problem), std::move(methods)}](double) { return setup; });
}

Side side(std::function<Setup(double)> setup) {
  const auto latest = std::make_shared<std::shared_ptr<const PosedProblem>>();
  const auto pose_at = [latest, setup = one_at_a_time(std::move(setup))](
                           double at, const Request& request) -> Case {
    Setup given = setup(at);
    const auto problem = std::make_shared<const PosedProblem>(pose(given.problem));
    const std::vector<Method> methods = std::move(given.methods);
    check(*problem, methods);
    return {.solve = [=](const Monitor& monitor) { return compare(*problem, methods, monitor); },
            .present =
                [=, typed = std::move(given.typed)](const Comparison& comparison) {
                  Section section = present(*problem, comparison, typed);
                  if (request.figures) add_figures(*problem, comparison, section);
                  if (request.fields) add_fields(*problem, comparison, section);
                  if (request.figures) add_sparsity_figure(comparison, section);
                  if (request.fields) add_matrix_files(comparison, section);
                  return section;
                },
            .remember = [=](const Comparison&, const std::string&) { *latest = problem; },
            .light = are_light(*problem, methods.empty() ? first_choice(*problem) : methods),
            .arrays = [=](const Row& row) { return arrays_of(problem, row); }};
  };
  const auto conclude = [latest](Section& section, const std::optional<Sweep>& sweep,
                                 const Request& request) {
    if (!sweep || !request.figures || !*latest) return;
    add_eigenvalue_sweep(*sweep, section);
    add_sweep_figures(**latest, *sweep, section);
    choose_picture(section, {"outputs-swept", "eigenvalues", "probes"});
  };
  return {"dirichlet", pose_at, conclude};
}

}  // namespace ritzkit::dirichlet
