#pragma once

#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/report/report.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ritzkit {

/// Text that means something in each of gnuplot, HTML, LaTeX, a spreadsheet and a terminal.
inline const std::string awkward =
    "=1+1 <b>&#x \"q\" `echo no` @m \\end{x} 50% $_^~ é 中 \x1b[31m\nθ²";

/// Elements in two dimensions whose gap is exactly h⁴.
inline Series sample_series(const std::string& label) {
  Series series{
      .method = "fem", .label = label, .size_name = "cells", .uniform = true, .title = "FEM"};
  for (const int cells : {2, 4, 8, 16}) {
    const double gap = std::pow(cells, -4);
    series.rows.push_back({.unknowns = cells * cells,
                           .size = cells,
                           .h = 1.0 / cells,
                           .functional = gap - 1,
                           .gap = gap,
                           .upper_bound = true,
                           .converged = true,
                           .seconds = 1e-3 * cells});
  }
  return series;
}

/// A section with one of everything, and `text` wherever a user's words can go.
inline Section sample_section(const std::string& key, const std::string& text, int frames) {
  const Array x = Array::LinSpaced(9, 0, 1);
  const Panel panel{.title = text, .x = {text}, .y = {text}, .curves = {{text, x, x.square()}}};
  Section section{
      .key = key,
      .title = key,
      .gap_meaning = "KL(q ‖ p)",
      .statement = {notation("F = ∫_Ω k|∇φ|^2 − 2fφ,  Σᵢ Aᵢ ln q ≥ 0 on ∂Ω") + words(text),
                    typeset(parse("if(x < 1/2, sqrt(abs(theta_1)), -2.5e-7 * z[3]^2^x) / `a b`"))},
      .derivations = {{"Ritz", {notation("φ = Φ₀ + Σ AᵢΦᵢ")}, {notation("∂F/∂A = 0")}, text}},
      .series = {sample_series(text)},
      .minimum = -1,
      .findings = {text},
      .tables = {{"own", text, {{text}, {"x"}}, {{text, 1.5e-9}, {"[1]", Value()}}}},
      .worked = {{"worked",
                  text,
                  {notation("φ = A₁x")},
                  {{"56/9", "-53/18"}, {"-53/18", "1.2e-05"}},
                  {"1/3", "1"},
                  {"6/59", "-0.25"},
                  {notation("Π = F/2")}}},
      .figures = {{"own", text, {panel}}}};
  for (int i = 0; i < frames; ++i) section.frames.push_back({key + std::to_string(i), panel});
  return section;
}

inline Results sample_results(const std::string& text) {
  return {.title = text,
          .description = text,
          .sections = {sample_section("left", text, 5), sample_section("right", text, 3)},
          .notes = {text}};
}

inline std::string contents(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

/// Whether the shell command succeeds in `folder`.
inline bool run_in(const std::filesystem::path& folder, const std::string& command) {
  return std::system(("cd '" + folder.string() + "' && " + command).c_str()) == 0;
}

/// Whether to skip a test for want of a program. Continuous integration skips none.
inline bool lacks(const std::string& program) {
  return !std::getenv("CI") && !run_in(".", "command -v " + program + " >/dev/null");
}

}  // namespace ritzkit
