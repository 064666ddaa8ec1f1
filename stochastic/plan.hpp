#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/stochastic/families/methods.hpp>
#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// The work for one series: a method with its label, and no size left to its default.
struct Task {
  Method method;
  bool asked = true;  ///< If not, its failure is no failure of the run while another succeeds.

  [[nodiscard]] const std::string& label() const {
    return std::visit([](const auto& m) -> const std::string& { return m.label; }, method);
  }
};

/// The methods, or if there are none a quick set that suits the model, and the reference. Elements
/// are split by degree. Throws InputError for what is past a limit.
[[nodiscard]] std::vector<Task> plan(const Model& model, std::vector<Method> requested);

/// Runs planned tasks and picks the summary. `seed` is for MCMC, should the default set need it.
[[nodiscard]] Comparison compare(std::shared_ptr<const Model> model, const std::vector<Task>& tasks,
                                 const Monitor& monitor, std::uint64_t seed = 1);

}  // namespace ritzkit::bayes
