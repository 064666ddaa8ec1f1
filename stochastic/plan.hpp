#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/stochastic/methods.hpp>
#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// The work for one series: a method with no size left to its default.
struct Task {
  Method method;
  std::string label;  ///< Empty for ours.
  Location location;
  bool asked = true;  ///< If not, its failure is no failure of the run while another succeeds.
};

/// The methods as a study names them, in the order of `Method`.
[[nodiscard]] const std::vector<std::string>& method_names();

/// Fills in the defaults, splits elements by degree, adds the reference and gives each task a
/// label of its own. Throws InputError for what is past a limit.
[[nodiscard]] std::vector<Task> plan(const Model& model, std::vector<Task> requested);

/// Runs planned tasks and picks the summary.
/// `seed` is for MCMC, should the default set need it.
[[nodiscard]] Comparison run(Model model, const std::vector<Task>& tasks, const Monitor& monitor,
                             std::uint64_t seed = 1);

}  // namespace ritzkit::bayes
