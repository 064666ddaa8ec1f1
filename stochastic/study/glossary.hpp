#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// Puts the symbols of the statement and of the methods into the glossary, with F and the gap.
void define_symbols(const Model& model, const Comparison& comparison, Section& section);

}  // namespace ritzkit::bayes
