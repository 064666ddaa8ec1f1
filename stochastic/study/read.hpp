#pragma once

#include <ritzkit/common/study/study.hpp>

namespace ritzkit::bayes {

/// Reads a study's table [bayes].
[[nodiscard]] ProblemKind kind();

/// The study that does what the paper's program does with this input file.
[[nodiscard]] std::string translate_paper_input(const std::shared_ptr<const Source>& source,
                                                std::vector<std::string>& notes);

}  // namespace ritzkit::bayes
