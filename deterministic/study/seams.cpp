#include <ritzkit/common/report/drawing/contour.hpp>
#include <ritzkit/common/report/drawing/scale.hpp>
#include <ritzkit/deterministic/domain/groups.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>
#include <ritzkit/deterministic/study/seams.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

/// Of the grid that is searched, along each axis. It is prime, so that no seam at a simple fraction
/// of the domain runs along a line of the grid.
constexpr Index seam_steps = 127;

/// After so many halvings of a step, smooth data change by far less than `least_jump` over it.
constexpr int seam_halvings = 24;
constexpr double least_jump = 1e-4;  ///< Of the values on its two sides.

/// The integrand and its derivatives by φ and ∇φ, so that a large load hides no jump in a
/// stiffness. Each is taken at a fixed φ and fixed derivatives, which leaves a function of the
/// place.
void add_data_of(const Functional& functional, std::vector<Formula>& data) {
  const Formula integrand = combined_integrand(functional, Vector::Ones(functional.terms()));
  const std::vector<std::string> position = position_variables(functional.dimension);
  std::map<std::string, Formula> jet;
  for (const std::string& name : variables(integrand)) {
    if (std::ranges::find(position, name) != position.end()) continue;
    const double unrelated = 1 / std::sqrt(2.5 + static_cast<double>(jet.size()));
    jet.emplace(name, unrelated);
  }
  data.push_back(substitute(integrand, jet));
  for (const auto& [name, value] : jet)
    data.push_back(substitute(derivative(integrand, name), jet));
}

/// Those of the problem's data that are pieced together.
std::vector<Formula> piecewise_data(const PosedProblem& problem) {
  if (interfaces(problem).empty() && !std::holds_alternative<Mesh>(problem.domain)) return {};
  std::vector<Formula> data{problem.conductivity, problem.reaction, problem.source};
  if (!problem.has_functional) {
    add_data_of(residual_integral(problem), data);
  } else if (problem.functional) {
    add_data_of(*problem.functional, data);
  }
  if (const std::optional<Eigenproblem>& modes = problem.eigenproblem) {
    data.push_back(modes->density);
    if (modes->mass) add_data_of(*modes->mass, data);
  }
  std::erase_if(data, [](const Formula& f) { return switches(f).empty() && !has_groups(f); });
  return data;
}

/// Steps of a grid, from each row of `from` to that of `to`.
struct GridSteps {
  Points from, to;
};

/// Halves each step again and again, and keeps the half over which f changes more. Where a change
/// is left, f jumps, and the place goes into that row of `jumps`. The zeros of f's conditions would
/// not do: `x < 1 and y < 1` has two whole lines of them, and a jump on a part of each.
void find_jumps(const Formula& f, const Domain& domain, GridSteps steps, Points& jumps) {
  Array before = evaluate(f, domain, steps.from), after = evaluate(f, domain, steps.to);
  const Array sizes = before.abs().max(after.abs());
  std::vector<Index> open(steps.from.rows());
  std::iota(open.begin(), open.end(), 0);
  const auto is_smooth = [&](Index i) {
    return !(std::abs(after(i) - before(i)) > least_jump * sizes(i));
  };
  std::erase_if(open, is_smooth);
  for (int halving = 0; halving < seam_halvings && !open.empty(); ++halving) {
    const Points middles = (steps.from(open, Eigen::all) + steps.to(open, Eigen::all)) / 2;
    const Array values = evaluate(f, domain, middles);
    for (Index k = 0; k < values.size(); ++k) {
      const Index i = open[k];
      const bool in_first_half = std::abs(values(k) - before(i)) > std::abs(after(i) - values(k));
      (in_first_half ? after : before)(i) = values(k);
      (in_first_half ? steps.to : steps.from).row(i) = middles.row(k);
    }
    std::erase_if(open, is_smooth);
  }
  for (const Index i : open) jumps.row(i) = steps.from.row(i);
}

/// For each step, the place of a jump on it, or else NaN.
Points jumps_on(const GridSteps& steps, const std::vector<Formula>& data, const Domain& domain) {
  Points jumps = Points::Constant(steps.from.rows(), steps.from.cols(), NAN);
  for (const Formula& f : data) find_jumps(f, domain, steps, jumps);
  return jumps;
}

/// The jumps on the steps of a view's grid, in the view's two coordinates.
class SeamGrid {
 public:
  SeamGrid(const std::vector<Formula>& data, const Domain& domain, const View& view) {
    // Data may change on the boundary itself, as `x < 1` does at x = 1. That is no seam.
    const Points rim = grid(domain, side, view.normal);
    const auto centre = rim.colwise().mean().eval();
    constexpr double inset = 1e-6;
    const Points nodes = ((1 - inset) * rim).rowwise() + inset * centre;
    const std::vector<bool> inside = contains(domain, nodes, hair(domain));

    std::vector<Index> starts, ends;
    for (Index node = 0; node < nodes.rows(); ++node) {
      for (const Index next : {node + 1, node + side}) {
        const bool leaves = next >= nodes.rows() || (next == node + 1 && next % side == 0);
        if (leaves || !inside[node] || !inside[next]) continue;
        starts.push_back(node);
        ends.push_back(next);
      }
    }
    if (starts.empty()) return;
    const Points found =
        jumps_on({nodes(starts, Eigen::all), nodes(ends, Eigen::all)}, data, domain);
    const auto [across, up] = axes_of(view);
    for (Index i = 0; i < found.rows(); ++i) {
      if (!std::isnan(found(i, 0))) jumps_[{starts[i], ends[i]}] = {found(i, across), found(i, up)};
    }
  }

  /// In each cell, the jumps on two sides are joined. Three or four meet where seams along the axes
  /// would, as at the corner of a tile.
  [[nodiscard]] std::vector<drawing::Path> pieces() const {
    std::vector<drawing::Path> all;
    for (Index corner = 0; corner < side * seam_steps; ++corner) {
      const drawing::Path level = jumps_from({corner, corner + side}, 1);
      const drawing::Path upright = jumps_from({corner, corner + 1}, side);
      drawing::Path ends = level;
      ends.insert(ends.end(), upright.begin(), upright.end());
      if (ends.size() < 2 || corner % side == seam_steps) continue;
      if (ends.size() == 2) {
        all.push_back(ends);
        continue;
      }
      for (const drawing::Point& end : ends) all.push_back({end, {level[0].x, upright[0].y}});
    }
    return all;
  }

 private:
  static constexpr Index side = seam_steps + 1;  ///< In nodes.

  [[nodiscard]] drawing::Path jumps_from(std::array<Index, 2> nodes, Index step) const {
    drawing::Path found;
    for (const Index node : nodes) {
      const auto jump = jumps_.find({node, node + step});
      if (jump != jumps_.end()) found.push_back(jump->second);
    }
    return found;
  }

  std::map<std::pair<Index, Index>, drawing::Point> jumps_;  ///< By the two nodes of the step.
};

Curve seam_curve(const std::vector<drawing::Path>& paths) {
  std::vector<double> x, y;
  for (drawing::Path path : paths) {
    path.push_back({NAN, NAN});
    for (const drawing::Point& point : path) {
      x.push_back(point.x);
      y.push_back(point.y);
    }
  }
  return {"", Array::Map(x.data(), std::ssize(x)), Array::Map(y.data(), std::ssize(y)),
          Curve::Style::seam};
}

}  // namespace

Curve seam_lines(const PosedProblem& problem, const View& view) {
  const std::vector<Formula> data = piecewise_data(problem);
  if (data.empty()) return seam_curve({});
  constexpr double same_point = 1e-9;  // Of the domain.
  return seam_curve(drawing::joined(SeamGrid(data, problem.domain, view).pieces(),
                                    same_point * diameter(problem.domain)));
}

void add_seam_lines(const PosedProblem& problem, Panel& graph) {
  const std::vector<Formula> data = piecewise_data(problem);
  if (data.empty()) return;
  const std::vector<double> breaks = break_points(problem);
  const Index inner = std::ssize(breaks) - 2;
  if (inner < 1) return;
  const Points places = Array::Map(breaks.data() + 1, inner);
  const double step = diameter(problem.domain) / seam_steps;
  const Points jumps =
      jumps_on({(places - step).max(breaks.front()), (places + step).min(breaks.back())}, data,
               problem.domain);

  drawing::Extent heights;
  for (const Curve& curve : graph.curves) {
    for (const double y : curve.y) heights.add(y);
  }
  const auto [low, high] = heights.range(0);
  std::vector<drawing::Path> lines;
  for (Index i = 0; i < inner; ++i) {
    if (!std::isnan(jumps(i, 0))) lines.push_back({{places(i, 0), low}, {places(i, 0), high}});
  }
  if (!lines.empty()) graph.curves.push_back(seam_curve(lines));
}

}  // namespace ritzkit::dirichlet
