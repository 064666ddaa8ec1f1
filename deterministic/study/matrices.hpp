#pragma once

#include <ritzkit/common/report/results.hpp>

/// The matrices of the stationarity system, for every method that has them.
namespace ritzkit::dirichlet {

/// Adds a picture of where K is not zero, for a small row of each series.
void add_sparsity_figure(const Comparison& comparison, Section& section);

/// Adds K, and M or b, of the last row of each series as Matrix Market files.
void add_matrix_files(const Comparison& comparison, Section& section);

}  // namespace ritzkit::dirichlet
