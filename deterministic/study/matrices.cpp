#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/study/matrices.hpp>
#include <ritzkit/deterministic/study/rows.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

namespace ritzkit::dirichlet {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

/// A row of up to the first size shows its single entries. Past the second, none is drawn.
constexpr Index legible_unknowns = 300, most_drawn_unknowns = 20'000;
constexpr std::size_t most_sparsity_panels = 4;

/// A panel has room for so many dots along a side.
constexpr Index dots_per_side = 50;

/// Of √(KᵢᵢKⱼⱼ). An entry below this is zero but for round-off, as where functions are orthogonal.
constexpr double zero_entry_share = 1e-12;

/// The last row that has a solution and at most so many unknowns, or else the first that has one.
const Row* last_row_up_to(const Series& series, Index unknowns) {
  const Row* found = nullptr;
  for (const Row* row : kept(series)) {
    if (!found || row->unknowns <= unknowns) found = row;
  }
  return found;
}

void for_entries(const SparseMatrix& matrix, const auto& visit) {
  for (Index column = 0; column < matrix.outerSize(); ++column) {
    for (SparseMatrix::InnerIterator entry(matrix, column); entry; ++entry) {
      visit(entry.row(), entry.col(), entry.value());
    }
  }
}

Panel sparsity_panel(const std::string& name, SparseMatrix matrix) {
  const Array roots = Vector(matrix.diagonal()).array().abs().sqrt();
  matrix.prune([&](Index i, Index j, double value) {
    return std::abs(value) > zero_entry_share * roots(i) * roots(j);
  });
  const Index n = matrix.rows();
  const bool crowded = matrix.nonZeros() > dots_per_side * dots_per_side;
  const Index block = crowded ? (n + dots_per_side - 1) / dots_per_side : 1;
  std::set<std::pair<Index, Index>> filled;
  for_entries(matrix, [&](Index i, Index j, double) { filled.emplace(i / block, j / block); });

  const auto middle = [&](Index place) {
    return static_cast<double>(place * block + 1 + std::min(n, (place + 1) * block)) / 2;
  };
  Curve dots{"", Array(filled.size()), Array(filled.size()), Curve::Style::points};
  for (Index k = 0; const auto& [i, j] : filled) {
    dots.x(k) = middle(j);
    dots.y(k++) = -middle(i);
  }
  const auto size = static_cast<double>(n);
  const double percent = 100 * static_cast<double>(matrix.nonZeros()) / (size * size);
  return {.title = fmt::format("{}: {} × {}, {:.3g}% full", name, n, n, percent),
          .x = {.label = "column", .range = Range{0, size + 1}},
          .y = {.label = "row", .range = Range{-size - 1, 0}, .negated = true},
          .curves = {dots},
          .true_shape = true};
}

/// Only the lower triangle of a symmetric matrix is listed.
std::string matrix_market(const SparseMatrix& matrix) {
  constexpr double round_off = 1e-12;
  const bool symmetric = matrix.isApprox(SparseMatrix(matrix.transpose()), round_off);
  const SparseMatrix listed = symmetric ? matrix.triangularView<Eigen::Lower>() : matrix;
  std::string text = fmt::format("%%MatrixMarket matrix coordinate real {}\n{} {} {}\n",
                                 symmetric ? "symmetric" : "general", listed.rows(), listed.cols(),
                                 listed.nonZeros());
  for_entries(listed, [&](Index i, Index j, double value) {
    fmt::format_to(std::back_inserter(text), "{} {} {}\n", i + 1, j + 1, value);
  });
  return text;
}

std::string matrix_market(const Vector& vector) {
  return fmt::format("%%MatrixMarket matrix array real general\n{} 1\n{}\n", vector.size(),
                     fmt::join(vector.begin(), vector.end(), "\n"));
}

}  // namespace

void add_sparsity_figure(const Comparison& comparison, Section& section) {
  Figure figure{"sparsity",
                "Where the matrix K of the free unknowns is not zero. Two functions are coupled "
                "only where both live: an element's with its neighbours, and a global one with all "
                "that are not orthogonal to it. In a crowded panel a dot stands for a block."};
  for (const Series& series : comparison.series) {
    const Row* row = last_row_up_to(series, legible_unknowns);
    if (!row || row->unknowns > most_drawn_unknowns) continue;
    const std::optional<Matrices> matrices = potential(*row).matrices();
    if (!matrices || matrices->stiffness.rows() < 2) continue;
    figure.panels.push_back(sparsity_panel(series_title(series), matrices->stiffness));
    if (figure.panels.size() == most_sparsity_panels) break;
  }
  if (!figure.panels.empty()) section.figures.push_back(std::move(figure));
}

void add_matrix_files(const Comparison& comparison, Section& section) {
  constexpr Index most_written_unknowns = 300'000;  // Their files have about 100 MB.
  for (int number = 0; const Series& series : comparison.series) {
    ++number;
    if (kept(series).empty()) continue;
    const Row* row = kept(series).back();
    if (row->unknowns > most_written_unknowns) {
      section.findings.push_back(
          fmt::format("The matrices of {} are not written: it has more than {}.", series.label,
                      counted(most_written_unknowns, "unknown")));
      continue;
    }
    std::optional<Matrices> found = potential(*row).matrices();
    if (!found || found->stiffness.rows() == 0) continue;
    const auto all = std::make_shared<const Matrices>(*std::move(found));
    const auto attach = [&](const char* letter, auto member) {
      if (((*all).*member).size() == 0) return;
      section.attachments.push_back(
          {fmt::format("fields/{}-{}-{}.mtx", series.method, number, letter),
           [all, member](const std::filesystem::path& file) {
             write_text(file, matrix_market((*all).*member));
           }});
    };
    attach("K", &Matrices::stiffness);
    attach("M", &Matrices::mass);
    attach("b", &Matrices::load);
  }
}

}  // namespace ritzkit::dirichlet
