#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/potential.hpp>
#include <ritzkit/deterministic/problem.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// Finite elements. The work is done in a module that is loaded at the first call that needs it,
/// because loading deal.II takes longer than most other studies.
namespace ritzkit::dirichlet {

enum class CellShape { quadrilateral, triangle };

/// Give one of `refine`, `cells` and `nodes`, or `adapt` with at most one mesh to start from.
struct Fem {
  std::vector<int> degree{2};
  std::vector<int> refine;      ///< Halvings of the coarse mesh.
  std::vector<int> cells;       ///< Per side, on a box.
  std::vector<double> nodes;    ///< In one dimension.
  std::optional<double> adapt;  ///< Refine until the estimated energy error is below this.
  CellShape shape = CellShape::quadrilateral;
  SolverOptions solver;
  std::string label;
  Location location;
};

/// A finite element solution.
class FemPotential : public Potential {
 public:
  /// The edges of the mesh as n × dimension points along them, with a row of NaN between edges.
  [[nodiscard]] virtual Points edges() const = 0;

  /// Writes the solution, and its error if the exact one is known, for ParaView.
  virtual void write_vtu(const std::filesystem::path& file) const = 0;
};

/// Whether this build has finite elements.
[[nodiscard]] bool fem_available();

/// Throws InputError if the method does not suit the problem or would not fit in memory.
/// Loads nothing.
void check(const PosedProblem& problem, const Fem& method);

/// One series per degree, or one in all for several degrees on one mesh. Each row has its gap
/// (against the exact solution, or estimated), `details["l2_error"]` where the exact solution is
/// known, and a FemPotential as its trial function.
[[nodiscard]] std::vector<Series> solve(const PosedProblem& problem, const Fem& method,
                                        const Monitor& monitor = {});

/// Reads a Gmsh file. Throws InputError.
[[nodiscard]] Mesh read_mesh(const std::filesystem::path& file, const Location& named_at = {});

}  // namespace ritzkit::dirichlet
