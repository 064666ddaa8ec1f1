#pragma once

#include <ritzkit/stochastic/factors/piece.hpp>

#include <deque>

namespace ritzkit::bayes {

/// A model's energy averaged over independent factors. Each row of each term touches few
/// parameters, so the average given one parameter needs only the rows that it is in.
class ExpectedEnergy {
 public:
  /// `model` must outlive it. Throws SolveError.
  explicit ExpectedEnergy(const Model& model, const std::stop_token& stop = {});
  ExpectedEnergy(const ExpectedEnergy&) = delete;

  [[nodiscard]] double operator()(const Factors& factors, Accuracy accuracy) const;

  /// As a function of one coordinate, up to a constant. `factors` must outlive it.
  [[nodiscard]] Factor::Function given(int coordinate, const Factors& factors) const;

  /// Roughly the operations for one value of that function.
  [[nodiscard]] double cost_given(int coordinate) const;

  /// Whether all terms are products of polynomials and functions of one parameter, as those of a
  /// conjugate model are. The only error is then that of the factors' grids.
  [[nodiscard]] bool is_exact() const;

 private:
  struct Term {
    std::span<const int> rows;
    std::vector<Piece> pieces;
  };
  /// The rows in which an unknown of a piece is one coordinate.
  struct Occurrence {
    const Term* term;
    const Piece* piece;
    int axis;
    std::span<const int> rows;
  };

  void add(const Rows& line);
  void add_forward_lines(const std::stop_token& stop);

  const Model& model_;
  std::vector<Rows> lines_;
  Rows forward_line_;  ///< All that use the forward problem, as one.
  std::deque<Term> terms_;
  std::deque<std::vector<int>> row_lists_;
  std::vector<std::vector<Occurrence>> occurrences_;  ///< By coordinate.
};

}  // namespace ritzkit::bayes
