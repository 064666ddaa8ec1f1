#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/light_prior.hpp>

#include <algorithm>

namespace ritzkit::bayes {

bool has_light_prior(const Model& model, int coordinate) {
  return std::ranges::any_of(model.prior, [&](const Line& line) {
    if (!line.distribution || !line.distribution->one_peak || line.outcome.op() != Op::variable)
      return false;
    return std::ranges::count(model.variables.at(line.outcome.name()).inputs, coordinate) > 0 &&
           coordinates_behind(model, line.arguments).empty();
  });
}

}  // namespace ritzkit::bayes
