#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/prediction/predictor.hpp>

namespace ritzkit::bayes {

/// The summary's predictions beside their predictors.
[[nodiscard]] Table prediction_table(const Predictor& predictor, const Value& predicted);

/// The data, the fit and its bands against the one predictor that varies, with a panel for each
/// setting of the others. An outcome with no predictors is shown over a histogram of the data.
/// Otherwise it shows the interval of each new row, and has no panels if none was asked for.
[[nodiscard]] Figure prediction_figure(Predictor& predictor, const Comparison& comparison);

}  // namespace ritzkit::bayes
