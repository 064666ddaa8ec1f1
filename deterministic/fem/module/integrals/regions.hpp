#pragma once

#include <ritzkit/deterministic/fem/module/integrals/basis.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <map>

namespace ritzkit::dirichlet::fem {

/// Cells, or like sides of cells, that are integrated by one rule.
struct Region {
  CellRule rule;
  std::vector<int> cells;
  int part = -1;  ///< Of the boundary, if these are sides.
};

/// Sorts the cells of a mesh by the rule that they need. Throughout, n is the number of Gauss
/// points along an axis, for a rule that is exact to degree 2n − 1.
class Regions {
 public:
  Regions(const PosedProblem& problem, std::shared_ptr<const Cells> cells, const Ranks& ranks);

  /// The n for data that are not constant: degree + 1 keeps the order of convergence, but a mesh
  /// of few cells is far from that limit and can afford many more.
  [[nodiscard]] int points_for(int degree) const;

  /// A larger n, on which a solution is measured and its quadrature checked.
  [[nodiscard]] int points_to_check(int degree) const;

  /// All cells, with Gauss's rule.
  [[nodiscard]] Region whole(int n) const;

  /// All cells: first those in which the data are plain, then those with a jump or a feature.
  [[nodiscard]] std::vector<Region> following_data(int n) const;

  /// A rule graded towards the corners of these cells, where a solution can be singular.
  [[nodiscard]] Region graded(int n, std::vector<int> cells) const;

  /// The sides on the boundary, likewise.
  [[nodiscard]] std::vector<Region> boundary(int n) const;

  /// Whether these rules see all the data, on all ranks.
  [[nodiscard]] bool complete() const { return complete_; }

  /// The cells in which, or on whose sides, a jump runs between the points of the rule.
  [[nodiscard]] std::vector<int> cut_cells() const;

 private:
  /// How the cells or sides of a group are integrated.
  struct Treatment {
    int part = -1, side = -1;
    bool cut = false;  ///< By a jump that the breaks do not follow, so the rule needs many pieces.
    std::vector<std::vector<double>> breaks;  ///< Inside each axis; no axes if the data are plain.

    auto operator<=>(const Treatment&) const = default;
  };

  void sort(const PosedProblem& problem, const Region& region, const std::vector<Formula>& levels,
            const Ranks& ranks);
  [[nodiscard]] Region region_of(const Treatment& treatment, int n) const;

  std::shared_ptr<const Cells> cells_;
  Features features_;
  std::map<Treatment, std::vector<int>> groups_;
  double all_cells_, all_cut_ = 0;  ///< On all ranks.
  bool complete_ = true;
};

/// The boundary by part and side, with rules that have no points yet.
[[nodiscard]] std::vector<Region> faces_by_part(const Cells& cells);

/// The nodes of an element as the points of a rule, for interpolation.
[[nodiscard]] CellRule nodal_rule(const Element& element);

}  // namespace ritzkit::dirichlet::fem
