#pragma once

#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// Whether the coordinate has a prior with fixed arguments and no heavy tail, such as normal(4, 2).
/// That gives it all moments, whatever the data add.
[[nodiscard]] bool has_light_prior(const Model& model, int coordinate);

}  // namespace ritzkit::bayes
