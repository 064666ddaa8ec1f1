#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/ising/study/arrays.hpp>
#include <ritzkit/stochastic/ising/study/figures.hpp>
#include <ritzkit/stochastic/ising/study/present.hpp>
#include <ritzkit/stochastic/ising/study/side.hpp>

#include <numeric>
#include <utility>

namespace ritzkit::ising {
namespace {

constexpr int most_spins_with_iterates = 64 * 64;

/// What one swept value leaves to the next, and to the conclusion.
struct Memory {
  Array magnetisations;
  std::optional<Problem> problem;
  bool only_beta_swept = true;

  void add(const Problem& next, const Comparison& comparison) {
    for (const Series& series : comparison.series) {
      const Array* m = series.rows.empty() ? nullptr : ising::magnetisations(series.rows.back());
      if (m) magnetisations = *m;
    }
    const auto setting = [](const Problem& p) { return std::tie(p.lattice, p.coupling, p.field); };
    only_beta_swept = only_beta_swept && (!problem || setting(*problem) == setting(next));
    problem = next;
  }
};

Case case_of(Setup given, const Request& request, const std::shared_ptr<Memory>& memory) {
  if (given.methods.empty()) given.methods = {MeanField{}};
  check(given.problem, given.methods);
  const std::vector<int>& sides = given.problem.lattice;
  const int spins = std::reduce(sides.begin(), sides.end(), 1, std::multiplies());
  for (Method& method : given.methods) {
    auto* mean_field = std::get_if<MeanField>(&method);
    if (!mean_field) continue;
    if (mean_field->start.size() == 0) mean_field->start = memory->magnetisations;
    if (spins > most_spins_with_iterates) mean_field->solver.keep_iterates = false;
  }
  const auto setup = std::make_shared<const Setup>(std::move(given));
  return {
      .solve =
          [=](const Monitor& monitor) { return solve(setup->problem, setup->methods, monitor); },
      .present =
          [=](const Comparison& comparison) {
            Section section = present(setup->problem, comparison, setup->typed);
            if (request.figures) add_figures(setup->problem, comparison, section);
            return section;
          },
      .remember = [=](const Comparison& comparison,
                      const std::string&) { memory->add(setup->problem, comparison); },
      .arrays = arrays_of};
}

}  // namespace

Side side(Problem problem, std::vector<Method> methods) {
  return side([setup = Setup{std::move(problem), std::move(methods)}](double) { return setup; });
}

Side side(std::function<Setup(double)> setup) {
  const auto memory = std::make_shared<Memory>();
  const auto pose_at = [memory, setup = std::move(setup)](double at, const Request& request) {
    return case_of(setup(at), request, memory);
  };
  const auto conclude = [memory](Section& section, const std::optional<Sweep>& sweep,
                                 const Request& request) {
    const Memory last = std::exchange(*memory, {});
    if (!sweep || !request.figures) return;
    add_sweep_figures(section, *sweep, last.only_beta_swept ? &*last.problem : nullptr);
    choose_picture(section, {"magnetisation"});
  };
  return {"ising", pose_at, conclude};
}

}  // namespace ritzkit::ising
