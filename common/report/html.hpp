#pragma once

#include <ritzkit/common/report/illustrations.hpp>

#include <string>

namespace ritzkit::html {

/// The report: one page that needs no other file.
[[nodiscard]] std::string page(const Results& results, const Illustrations& drawn);

/// The answers, the notes and the figures, as one element to stand in another's page.
[[nodiscard]] std::string fragment(const Results& results, const Illustrations& drawn);

}  // namespace ritzkit::html
