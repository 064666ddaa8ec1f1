#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/outputs/extreme.hpp>
#include <ritzkit/deterministic/problem/meshed_field.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

/// Equally spaced points that fill [from, to] along each axis. With no axes there is one.
Points lattice(int axes, int count, double from = 0, double to = 1) {
  if (axes == 0) return Points(1, 0);
  const Rule line{Array::LinSpaced(count, from, to), Array::Ones(count)};
  return tensor_product(std::vector(axes, line)).points;
}

/// The atlas of a global solution, whose charts give the coordinates. Those outside are dropped.
Atlas global_atlas(const Potential& phi, const Domain& domain, int order, int charts, int axes,
                   std::function<Array(int chart, const Array& cube)> position) {
  const auto at = [&phi, &domain, order, position = std::move(position)](const std::vector<int>& in,
                                                                         const Points& cube) {
    const int d = dimension(domain);
    Points points(cube.rows(), d);
    for (Index i = 0; i < cube.rows(); ++i) points.row(i) = position(in[i], cube.row(i));
    const std::vector<bool> inside = contains(domain, points, hair(domain));
    std::vector<Index> kept;
    for (Index i = 0; i < points.rows(); ++i) {
      if (inside[i]) kept.push_back(i);
    }
    const Index components = std::ssize(jet_variables(d, order));
    Points found = Points::Constant(points.rows(), d + components, NAN);
    found(kept, Eigen::seqN(0, d)) = points(kept, Eigen::all);
    if (!kept.empty())
      found(kept, Eigen::lastN(components)) = phi.jet(points(kept, Eigen::all), order);
    return found;
  };
  return {charts, axes, at};
}

Array in_box(const Box& box, const Array& cube) {
  Array point(cube.size());
  for (Index a = 0; a < cube.size(); ++a)
    point(a) = std::lerp(box.axes[a][0], box.axes[a][1], cube(a));
  return point;
}

Atlas boundary_atlas(const Potential& phi, const Domain& domain, int order,
                     const std::vector<int>& parts) {
  const int d = dimension(domain);
  if (d == 2) {
    std::vector<Edge> chosen = edges(domain);
    std::erase_if(chosen,
                  [&](const Edge& edge) { return std::ranges::count(parts, edge.part) == 0; });
    return global_atlas(
        phi, domain, order, static_cast<int>(chosen.size()), 1,
        [chosen](int edge, const Array& t) -> Array { return chosen[edge].points(t).row(0); });
  }
  const Box box = bounds(domain);
  if (std::holds_alternative<Box>(domain)) {
    const auto on_face = [box, parts, d](int chart, const Array& face) {
      const int across = parts[chart] / 2;
      Array cube = Array::Constant(d, parts[chart] % 2);
      for (int a = 0; a + 1 < d; ++a) cube(a < across ? a : a + 1) = face(a);
      return in_box(box, cube);
    };
    return global_atlas(phi, domain, order, static_cast<int>(parts.size()), d - 1, on_face);
  }
  const auto on_ellipsoid = [box](int, const Array& angles) {
    const double polar = std::numbers::pi * angles(0), around = 2 * std::numbers::pi * angles(1);
    Array unit(3);
    unit << std::sin(polar) * std::cos(around), std::sin(polar) * std::sin(around), std::cos(polar);
    return in_box(box, (unit + 1) / 2);
  };
  return global_atlas(phi, domain, order, 1, 2, on_ellipsoid);
}

/// A point of an atlas, and the function there.
struct Candidate {
  int chart = 0;
  Array cube, position;
  double value = -HUGE_VAL;
};

class MaximumSearch {
 public:
  MaximumSearch(const Formula& f, int dimension, int order) : dimension_(dimension) {
    std::vector<std::string> names = position_variables(dimension);
    std::ranges::move(jet_variables(dimension, order), std::back_inserter(names));
    f_ = Program({f}, names);
  }

  /// Samples every chart, and the first one also at the `further` points of its cube.
  void search(const Atlas& atlas, const Points& further = {}) {
    constexpr double samples = 10'000;    // In all, unless there are more than 3ᵈ for each chart.
    constexpr std::size_t followed = 12;  // Peaks of nearly one height are told apart by these.
    const double fair_share = std::pow(samples / atlas.charts, 1.0 / std::max(atlas.axes, 1));
    const int per_axis = std::max(3, static_cast<int>(fair_share) / 2 * 2 + 1);
    const double spacing = 1.0 / (per_axis - 1);

    std::vector<Candidate> all = best_samples(atlas, lattice(atlas.axes, per_axis), followed);
    if (further.rows() > 0)
      std::ranges::move(best_samples(atlas, further, 2), std::back_inserter(all));
    for (Candidate& each : all) climb(atlas, each, spacing);
  }

  Extreme found;

 private:
  struct Sampled {
    Points positions;
    Array values;  ///< −∞ where there is none.
  };

  [[nodiscard]] Sampled sample(const Atlas& atlas, const std::vector<int>& charts,
                               const Points& cube) const {
    const Points inputs = atlas.at(charts, cube);
    const Array values = f_(inputs).col(0);
    return {inputs.leftCols(dimension_),
            (values.isNaN() || inputs.col(0).isNaN()).select(-HUGE_VAL, values)};
  }

  /// The highest, with the same points taken in each chart.
  std::vector<Candidate> best_samples(const Atlas& atlas, const Points& cube, std::size_t count) {
    constexpr Index at_once = 2048;
    const Index per_chart = cube.rows(), total = per_chart * atlas.charts;
    Array values(total);
    for_chunks(total, at_once, [&](Index begin, Index end) {
      std::vector<int> charts;
      std::vector<Index> rows;
      for (Index i = begin; i < end; ++i) {
        charts.push_back(static_cast<int>(i / per_chart));
        rows.push_back(i % per_chart);
      }
      values.segment(begin, end - begin) = sample(atlas, charts, cube(rows, Eigen::all)).values;
    });
    if (total > 0)
      found.largest = std::max(found.largest, values.isFinite().select(values.abs(), 0).maxCoeff());

    std::vector<Index> order(total);
    std::iota(order.begin(), order.end(), 0);
    const auto last = order.begin() + std::min(total, static_cast<Index>(count));
    std::partial_sort(order.begin(), last, order.end(),
                      [&](Index a, Index b) { return values(a) > values(b); });
    std::vector<Candidate> best;
    for (const Index i : std::span(order.begin(), last)) {
      if (values(i) > -HUGE_VAL)
        best.push_back({static_cast<int>(i / per_chart), cube.row(i % per_chart)});
    }
    return best;
  }

  /// A pattern search, whose pattern shrinks by a third each time.
  void climb(const Atlas& atlas, Candidate& best, double reach) {
    constexpr int steps = 18,
                  last_steps = 4;  // To 10⁻⁸ of the start, which at a smooth peak is all digits.
    constexpr double still_growing = 1e-3;  // Of the values, over the last steps.
    const Points pattern = lattice(atlas.axes, atlas.axes < 3 ? 7 : 5, -1, 1);
    const std::vector<int> charts(pattern.rows(), best.chart);
    double earlier = 0;
    for (int step = 0; step < steps; ++step, reach /= 3) {
      const Points cube = ((reach * pattern).rowwise() + best.cube.transpose()).max(0).min(1);
      const Sampled tried = sample(atlas, charts, cube);
      Index i = 0;
      if (const double value = tried.values.maxCoeff(&i); value > best.value) {
        best = {best.chart, cube.row(i), tried.positions.row(i), value};
      }
      if (step == steps - last_steps) earlier = best.value;
    }
    if (best.value <= found.value) return;
    found.value = best.value;
    found.at = best.position.transpose();
    found.settled = best.value - earlier <= still_growing * found.largest;
  }

  int dimension_;
  Program f_;
};

/// The samples that crowd about the problem's features, in the cube of its bounding box.
Points samples_in_cube(const PosedProblem& problem) {
  if (!std::isfinite(problem.features.finest())) return {};
  Points points = Samples(problem).interior;
  for (Index a = 0; const auto& [from, to] : bounds(problem.domain).axes) {
    points.col(a) = (points.col(a) - from) / (to - from);
    ++a;
  }
  return points;
}

}  // namespace

Extreme greatest(const Formula& f, const Potential& phi, const PosedProblem& problem,
                 const std::vector<int>& parts, double typical_size) {
  const Domain& domain = problem.domain;
  const int d = dimension(domain), order = std::max(1, jet_order(f));
  MaximumSearch search(f, d, order);
  search.found.largest = typical_size;
  if (const MeshedField* field = phi.field()) {
    if (order == 1) search.search(field->atlas(parts));
    return search.found;
  }
  std::vector<int> searched = parts;
  if (parts.empty()) {
    const auto inside = [box = bounds(domain)](int, const Array& cube) {
      return in_box(box, cube);
    };
    search.search(global_atlas(phi, domain, order, 1, d, inside), samples_in_cube(problem));
    searched.resize(problem.conditions.size());
    std::iota(searched.begin(), searched.end(), 0);
  }
  search.search(boundary_atlas(phi, domain, order, searched));
  return search.found;
}

}  // namespace ritzkit::dirichlet
