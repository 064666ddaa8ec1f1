#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/fem/mesh/facets.hpp>
#include <ritzkit/deterministic/fem/mesh/fitted.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace ritzkit::dirichlet::fem {
namespace {

/// A zero this near the end of an edge, as a fraction of it, is taken to be at the end.
constexpr double at_end = 1e-7;

constexpr double bisection_precision = 1e-14;  ///< Of an edge: some tens of roundings.

/// One this near draws the end onto itself, where it may move. A cut would leave a sliver.
constexpr double near_end = 0.25;

constexpr double least_volume = 0.2;  ///< That a cell keeps when its corners move.

/// Fits a mesh to one level after another.
class Fitter {
 public:
  Fitter(Simplices& mesh, const Cells& coarse)
      : mesh_(mesh),
        coarse_(coarse),
        held_(mesh.vertices.size()),
        homes_(coarse.warp ? mesh.vertices.size() : 0) {
    for (const Simplices::Simplex& cell : mesh.cells) {
      for (int i = 0; i <= mesh.dimension; ++i) {
        const int vertex = cell.corners[i];
        if (coarse.warp) homes_[vertex].insert(cell.coarse);
        for (int side = 0; side <= mesh.dimension; ++side) {
          if (side != i && cell.parts[side] >= 0) held_[vertex] = true;
        }
      }
    }
  }

  void fit(const Program& level) {
    level_ = &level;
    on_level_.assign(mesh_.vertices.size(), false);
    std::vector<Zero> zeros = find_zeros();
    for (const Zero& zero : zeros) {
      if (zero.t < at_end) on_level_[zero.near] = true;
    }
    draw_vertices(zeros);

    std::unordered_map<Simplices::Edge, int> new_vertices;
    for (const Zero& zero : zeros) {
      if (on_level_[zero.near] || on_level_[zero.far]) continue;
      const Simplices::Edge crossed = Simplices::edge(zero.near, zero.far);
      for (const Simplices::Edge edge : mesh_.add_vertex(crossed, zero.point, new_vertices)) {
        const auto [a, b] = Simplices::ends(edge);
        for (auto& [earlier, on_it] : fitted) on_it.push_back(on_it[a] && on_it[b]);
        on_level_.push_back(false);  // The twin of a crossed edge need not be crossed.
      }
      on_level_[new_vertices.at(crossed)] = true;
    }
    mesh_.split(new_vertices);
    held_.resize(mesh_.vertices.size(), true);
    for (std::size_t v = 0; v < held_.size(); ++v) held_[v] = held_[v] || on_level_[v];
    fitted.push_back({level, on_level_});
  }

  std::vector<FittedLevel> fitted;

 private:
  /// On an edge, a fraction t ≤ ½ of the way from one end to the other.
  struct Zero {
    int near, far;
    double t = 0;
    Eigen::Vector3d point = Eigen::Vector3d::Zero();
  };

  [[nodiscard]] Array level_at(const Points& straight) const {
    return (*level_)(coarse_.warped(straight));
  }

  /// In the order of their nearness to a vertex.
  std::vector<Zero> find_zeros() {
    const Points positions = mesh_.positions();
    const Array values = level_at(positions);
    for (Index v = 0; v < values.size(); ++v) on_level_[v] = values[v] == 0;
    std::set<Simplices::Edge> crossed;
    for (const Simplices::Simplex& cell : mesh_.cells) {
      for (int i = 0; i <= mesh_.dimension; ++i) {
        for (int j = 0; j <= mesh_.dimension; ++j) {
          const int a = cell.corners[i], b = cell.corners[j];
          if (values[a] < 0 && values[b] > 0) crossed.insert(Simplices::edge(a, b));
        }
      }
    }
    std::vector<int> below, above;
    for (const Simplices::Edge edge : crossed) {
      const auto [a, b] = Simplices::ends(edge);
      below.push_back(values[a] < 0 ? a : b);
      above.push_back(values[a] < 0 ? b : a);
    }
    const Points from = positions(below, Eigen::all), span = positions(above, Eigen::all) - from;
    Array t = Array::Constant(from.rows(), 0.5);
    for (double step = 0.25; step > bisection_precision && t.size() > 0; step /= 2) {
      t = (level_at(from + span.colwise() * t) < 0).select(t + step, t - step);
    }
    std::vector<Zero> zeros;
    for (Index i = 0; i < t.size(); ++i) {
      zeros.push_back(t[i] <= 0.5 ? Zero{below[i], above[i], t[i]}
                                  : Zero{above[i], below[i], 1 - t[i]});
      for (Index a = 0; a < from.cols(); ++a)
        zeros.back().point[a] = from(i, a) + t[i] * span(i, a);
    }
    std::ranges::stable_sort(zeros, {}, &Zero::t);
    return zeros;
  }

  /// The boundary and earlier levels must stay where they are. A warp has kinks between the coarse
  /// cells, so a vertex must also stay in all those that it is in.
  [[nodiscard]] bool may_move(const Zero& zero) const {
    if (held_[zero.near]) return false;
    if (!coarse_.warp) return true;
    return zero.far < std::ssize(homes_) &&
           std::ranges::includes(homes_[zero.far], homes_[zero.near]);
  }

  /// Moves vertices onto the zeros near them, and back again where that flattens a cell.
  void draw_vertices(const std::vector<Zero>& zeros) {
    const Simplices before = mesh_;
    std::vector<bool> moved(mesh_.vertices.size());
    for (const Zero& zero : zeros) {
      if (zero.t > near_end || on_level_[zero.near] || !may_move(zero)) continue;
      mesh_.vertices[zero.near] = zero.point;
      on_level_[zero.near] = moved[zero.near] = true;
    }
    for (bool again = true; std::exchange(again, false);) {
      for (const Simplices::Simplex& cell : mesh_.cells) {
        const auto corners = std::span(cell.corners).first(mesh_.dimension + 1);
        const auto culprit = std::ranges::find_if(corners, [&](int v) { return moved[v]; });
        if (culprit == corners.end() || mesh_.volume(cell) / before.volume(cell) >= least_volume)
          continue;
        mesh_.vertices[*culprit] = before.vertices[*culprit];
        on_level_[*culprit] = moved[*culprit] = false;
        again = true;
      }
    }
  }

  Simplices& mesh_;
  const Cells& coarse_;
  std::vector<bool> held_, on_level_;
  std::vector<std::set<int>> homes_;  ///< Under a warp, the coarse cells at each vertex.
  const Program* level_ = nullptr;
};

}  // namespace

std::vector<Formula> smooth_branches(const std::vector<Formula>& levels) {
  constexpr std::size_t most_branches = 64;  // Of one level.
  const auto compares = [](const Formula& node) {
    return node.op() == Op::less || node.op() == Op::less_equal;
  };
  std::vector<Formula> all;
  for (const Formula& level : levels) {
    std::vector<Formula> branches{level};
    for (std::size_t i = 0; i < branches.size() && branches.size() < most_branches;) {
      const std::vector<Formula> inner = nodes({&branches[i], 1});
      const auto comparison = std::ranges::find_if(inner, compares);
      if (comparison == inner.end()) {
        ++i;
        continue;
      }
      const auto with_outcome = [&, branch = branches[i]](int outcome) {
        return rewrite(branch, [&](const Formula& old, const Formula& now) {
          return old.id() == comparison->id() ? Formula(outcome) : now;
        });
      };
      branches[i] = with_outcome(0);
      branches.push_back(with_outcome(1));
    }
    std::ranges::copy_if(branches, std::back_inserter(all),
                         [](const Formula& f) { return !f.constant(); });
  }
  return all;
}

FittedMesh fit_to(const std::vector<Program>& levels, Simplices mesh, const Cells& coarse) {
  for (int c = 0; c < std::ssize(mesh.cells); ++c) mesh.cells[c].parent = c;
  Fitter fitter(mesh, coarse);
  for (const Program& level : levels) fitter.fit(level);

  FittedMesh fitted{mesh.to_cells(coarse), {}, Vector::Zero(std::ssize(mesh.cells))};
  for (const Simplices::Simplex& cell : mesh.cells) fitted.parents.push_back(cell.parent);
  if (!levels.empty()) fitted.misfit = bend_facets(fitter.fitted, fitted.cells);
  fitted.cells.fitted = !levels.empty();
  return fitted;
}

}  // namespace ritzkit::dirichlet::fem
