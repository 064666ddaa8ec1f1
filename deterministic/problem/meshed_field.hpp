#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <functional>
#include <vector>

namespace ritzkit::dirichlet {

/// A set that is covered by images of the unit cube, its *charts*, and a solution on it.
struct Atlas {
  int charts = 1;
  int axes = 1;  ///< Of the cube.

  /// For a chart and a point of the cube in each row: the coordinates, and then the jet.
  std::function<Points(const std::vector<int>& charts, const Points& cube)> at;
};

/// A function v that is 1 on the `chosen` parts of the boundary and 0 on the `others`.
struct Indicator {
  std::vector<int> chosen, others;

  /// The names of v and of its gradient in an integrand.
  static inline const std::vector<std::string> jet{"v", "v_x", "v_y", "v_z"};
};

/// A finite element solution, cell by cell.
class MeshedField {
 public:
  virtual ~MeshedField() = default;

  /// The integrands are in the position and the first-order jets of the solution and of v, which
  /// is made of the shape functions of the parts' nodes. If it has any, each integrand over the
  /// domain must vanish with it. The rules follow the data of `rules`.
  [[nodiscard]] virtual Vector integrate(const std::vector<Integral>& integrals, const Indicator& v,
                                         const PosedProblem& rules) const = 0;

  /// A chart for each cell or, if any parts are given, for each of their faces.
  [[nodiscard]] virtual Atlas atlas(const std::vector<int>& parts) const = 0;
};

}  // namespace ritzkit::dirichlet
