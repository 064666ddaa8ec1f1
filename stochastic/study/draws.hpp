#pragma once

#include <ritzkit/common/report/results.hpp>

namespace ritzkit::bayes {

/// A CSV file in CmdStan's layout for each chain of a row of MCMC, and none for any other row. They
/// are named draws/STEM-1.csv and so on.
[[nodiscard]] std::vector<Attachment> draw_files(const Row& row, const std::string& stem);

}  // namespace ritzkit::bayes
