#pragma once

#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/fem/mesh/element.hpp>

namespace ritzkit::dirichlet::fem {

/// Cells with a greater ratio of edges get a sturdier preconditioner, which takes more memory.
inline constexpr double most_stretch = 6;

/// One solve: a degree on a coarse mesh that is halved some times.
struct Stage {
  int degree = 1;
  int per_side = 0;  ///< The coarse mesh's cells a side on a box; 0 for the domain's own mesh.
  int halvings = 0;
  int size = 0;  ///< As the user gave it.

  bool operator==(const Stage&) const = default;
};

/// The solves of one series. An adaptive series has only the stage that it starts from.
struct SeriesPlan {
  Series series;
  std::vector<Stage> stages;
};

/// What a method will do, worked out before any mesh is refined.
struct Plan {
  Element shape;
  double coarse_cells = 1;   ///< Of the domain's own mesh.
  bool uniform_data = true;  ///< Whether the operator is the same throughout each cell.
  bool stretched = false;
  bool general = false;    ///< Whether the problem is more than k, c, f and ρ.
  bool plain_data = true;  ///< Whether they have neither jumps nor narrow features.
  int modes = 0;           ///< Of an eigenvalue problem.
  int ranks = 1;           ///< That share the mesh; p4est has only quadrilaterals and hexahedra.
  std::vector<SeriesPlan> series_plans;
  std::optional<Goal> goal;  ///< Of a reference solution, in place of the tolerance of `adapt`.

  [[nodiscard]] double cells(const Stage& stage) const;

  /// Against the fast path. The general one takes a few of Newton's steps, and
  /// a mode, which starts from a coarser mesh, takes about a third of a solve.
  [[nodiscard]] double cost_of_unknown() const { return (general ? 5 : 1) + modes / 3.0; }

  /// Estimates, the second of them rather high.
  [[nodiscard]] double unknowns(double cells, int degree) const;
  [[nodiscard]] double unknowns(const Stage& stage) const {
    return unknowns(cells(stage), stage.degree);
  }
  [[nodiscard]] double bytes(double cells, int degree) const;

  /// Whether the memory of the ranks suffices, and the unknowns can be counted in 31 bits.
  [[nodiscard]] bool fits(double cells, int degree) const;
};

/// Throws InputError if the method does not suit the problem or would not fit in memory.
[[nodiscard]] Plan make_plan(const PosedProblem& problem, const Fem& method);

struct ReferencePlan {
  Fem method;
  Plan plan;
};
[[nodiscard]] ReferencePlan plan_reference(const PosedProblem& problem, const Goal& goal);

}  // namespace ritzkit::dirichlet::fem
