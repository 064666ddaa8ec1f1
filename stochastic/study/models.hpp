#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/choice/choice.hpp>

#include <map>

namespace ritzkit::bayes {

/// For results.json: a record for each model.
[[nodiscard]] Value standings_record(const std::vector<Standing>& standings);

/// The table, the figure and the finding of a comparison of models.
[[nodiscard]] Section present(const std::vector<Standing>& standings, bool figures);

/// Adds the evidence and the probabilities against the swept value.
void add_sweep_of_models(const Sweep& sweep,
                         const std::map<double, std::vector<Standing>>& standings, bool figures,
                         Section& section);

/// Gives a model's own answer the ln Z that is compared, if that differs from its own.
void add_compared_evidence(const Standing& standing, SectionAnswer& stated);

}  // namespace ritzkit::bayes
