#pragma once

#include <ritzkit/common/report/series_table.hpp>

#include <string>
#include <string_view>
#include <vector>

/// A section's answer, as the page, the terminal and the notebook all give it.
namespace ritzkit {

/// The values with their errors. It has no columns if the answer has no values.
[[nodiscard]] TablePair answer_table(const Section& section, const Appearance& appearance);

struct TrustWords {
  const char* name;      ///< In results.json and in the style sheet: "checked".
  const char* headline;  ///< Before the verdict: "Checked."
};
[[nodiscard]] TrustWords words_for(SectionAnswer::Trust trust);

/// A sentence for each method that failed, or has rows that did not converge.
[[nodiscard]] std::vector<std::string> shortfalls(const Section& section, const Results& results);

/// Whether there is any text to give: values, a verdict or a shortfall.
[[nodiscard]] bool has_answer(const Section& section);

/// Whether it is one of the sections that another compares.
[[nodiscard]] bool is_member(const Section& section, const Results& results);

}  // namespace ritzkit
