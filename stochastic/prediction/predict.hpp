#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/stochastic/prediction/predictor.hpp>

#include <memory>

namespace ritzkit::bayes {

/// Null if the problem asks for no prediction. Throws InputError if it cannot be met.
[[nodiscard]] std::shared_ptr<Predictor> predictor_for(const Problem& problem);

/// Adds to the summary what it says about the data: the names of the `groups` of each vector, the
/// `rows_left_out`, and with a predictor `predicted.NAME` = {mean, sd, quantiles}, each a list over
/// the new rows.
void relate_to_data(const Model& model, const Predictor* predictor, Comparison& comparison);

}  // namespace ritzkit::bayes
