#pragma once

#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/stochastic/plan.hpp>

namespace ritzkit::bayes {

/// What the table `[bayes]` asks for.
struct Study {
  Problem problem;
  std::vector<Task> tasks;
  std::optional<Array> grid;  ///< Values of the one parameter at which to tabulate the densities.
};

/// The data files read so far, which a sweep would otherwise read at each value.
using DataFiles = std::map<std::filesystem::path, DataFile>;

[[nodiscard]] Study read_study(const Entry& table, const Scope& scope, DataFiles& files);

/// The study that does what the paper's program does with this input file.
[[nodiscard]] std::string translate_paper_input(const std::shared_ptr<const Source>& source,
                                                std::vector<std::string>& notes);

}  // namespace ritzkit::bayes
