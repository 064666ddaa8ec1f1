#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/fem/mesh/fitted.hpp>
#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>
#include <ritzkit/deterministic/fem/module/space/grid.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

#include <algorithm>
#include <set>

namespace ritzkit::dirichlet::fem {
namespace {

/// The points that the rules for features may have in all, and in one cell.
constexpr double feature_points = 4e6, feature_points_in_cell = 1e5;

/// The points that a rule gains on each piece of a feature.
constexpr int feature_gain = 3;

int axes_of(const Element& shape, int side) {
  return side < 0 ? shape.dimension : shape.dimension - 1;
}

/// Puts a rule on the unit simplex onto a side of the next one.
Rule onto_side(const Rule& flat, int dimension, int side) {
  const int across = std::max(side - 1, 0);  // The axis that the others determine.
  Rule rule{Points::Zero(flat.size(), dimension), flat.weights};
  for (int a = 0; a + 1 < dimension; ++a)
    rule.points.col(a < across ? a : a + 1) = flat.points.col(a);
  if (side == 0) rule.points.col(0) = 1 - flat.points.rowwise().sum();
  return rule;
}

CellRule on_simplex(const Element& shape, int side, const Rule& rule) {
  return {{side < 0 ? rule : onto_side(rule, shape.dimension, side)}, side};
}

/// The rule on a cell or a side, from one on [0, 1] for each of its axes.
CellRule from_lines(const Element& shape, int side, std::vector<Rule> lines) {
  if (shape.simplex) return on_simplex(shape, side, collapsed(lines));
  if (side >= 0)
    lines.insert(lines.begin() + side / 2, {Points::Constant(1, 1, side % 2), Array::Ones(1)});
  return {std::move(lines), side};
}

CellRule gauss(const Element& shape, int side, int n) {
  const int axes = axes_of(shape, side);
  if (shape.simplex && axes > 1 && n <= 4)
    return on_simplex(shape, side, symmetric_simplex_rule(axes, n));
  return from_lines(shape, side, std::vector(axes, gauss_legendre(n, 0, 1)));
}

Points images(const Cells& cells, std::span<const int> some, int side,
              const std::vector<Rule>& lines) {
  return cells.warped(
      cells.straight(some, tensor_product(from_lines(cells.shape, side, lines).factors).points));
}

/// Whether one of the `levels` changes sign among some points just inside each cell or side.
std::vector<bool> find_cuts(const Cells& cells, const Region& region, const Program& levels,
                            int samples) {
  constexpr double inset = 1e-6;
  const Rule line{Array::LinSpaced(samples, inset, 1 - inset), Array::Ones(samples)};
  const std::vector lines(axes_of(cells.shape, region.rule.side), line);
  std::vector<bool> cut;
  constexpr std::size_t at_once = 4096;
  for (std::size_t begin = 0; begin < region.cells.size(); begin += at_once) {
    const auto some =
        std::span(region.cells).subspan(begin, std::min(at_once, region.cells.size() - begin));
    const Points level = levels(images(cells, some, region.rule.side, lines));
    const Index count = level.rows() / std::ssize(some);
    for (Index first = 0; first < level.rows(); first += count) {
      const auto inside = level.middleRows(first, count);
      cut.push_back((inside.colwise().minCoeff() < 0 && inside.colwise().maxCoeff() > 0).any());
    }
  }
  return cut;
}

/// The jumps of the data on a part of the boundary, but for those that go by its normal.
std::vector<Formula> levels_on(const PosedProblem& problem, int part) {
  const Condition& condition = problem.conditions[part];
  std::vector<Formula> levels = all_switches({condition.value, condition.transfer});
  if (problem.functional)
    std::ranges::copy(data_switches(*problem.functional, true), std::back_inserter(levels));
  std::erase_if(levels, [](const Formula& level) {
    return std::ranges::any_of(variables(level),
                               [](const std::string& name) { return name.size() > 1; });
  });
  return levels;
}

}  // namespace

Regions::Regions(const PosedProblem& problem, std::shared_ptr<const Cells> mesh, const Ranks& ranks)
    : cells_(std::move(mesh)), all_cells_(ranks.sum(cells_->size())) {
  groups_[{}];
  std::vector<Formula> levels;
  if (!cells_->fitted) {
    levels = interfaces(problem);
    std::ranges::copy(switches(problem.exact.value_or(0)), std::back_inserter(levels));
  }
  features_ = cells_->fitted ? problem.features.between_jumps() : problem.features;
  sort(problem, {.cells = cells_->all()}, levels, ranks);
  for (const Region& faces : faces_by_part(*cells_)) {
    sort(problem, faces, levels_on(problem, faces.part), ranks);
  }
  all_cut_ = ranks.sum(static_cast<double>(cut_cells().size()));
  complete_ = ranks.all(complete_);
}

void Regions::sort(const PosedProblem& problem, const Region& region,
                   const std::vector<Formula>& levels, const Ranks& ranks) {
  const Cells& cells = *cells_;
  const Features& features = features_;
  const int side = region.rule.side, axes = axes_of(cells.shape, side), n = points_for(2);
  const Treatment plain{region.part, side};
  if (axes == 0 || (levels.empty() && !std::isfinite(features.finest()))) {
    groups_[plain] = region.cells;
    return;
  }
  const Program jumps(smooth_branches(levels), coordinates(problem.domain));
  const std::vector<bool> cut =
      levels.empty() ? std::vector<bool>(region.cells.size()) : find_cuts(cells, region, jumps, n);
  std::vector<bool> featured(region.cells.size());
  int in_pieces = 1;
  if (std::isfinite(features.finest())) {
    for (std::size_t i = 0; const Extent& box : cells.extents(region.cells)) {
      const bool large = box.size().maxCoeff() > Features::reach(n) * features.finest();
      const double excess = large ? (box.size() / features.finest(box)).maxCoeff() : 0;
      featured[i++] = excess > Features::reach(n);
      if (excess > Features::reach(n + feature_gain)) ++in_pieces;
    }
  }
  const double sharing = static_cast<double>(in_pieces) * ranks.count;
  const double most_pieces =
      std::min(feature_points_in_cell, feature_points / sharing) / std::pow(n + feature_gain, axes);

  for (std::size_t i = 0; i < region.cells.size(); ++i) {
    const int cell = region.cells[i];
    const auto map = [&](const std::vector<Rule>& lines) {
      return images(cells, {&cell, 1}, side, lines);
    };
    Treatment treatment = plain;
    treatment.cut = cut[i] && axes > 1;
    if (featured[i]) {
      Cuts cuts =
          features.cuts(map, axes, [&](int, double) { return n + feature_gain; }, most_pieces);
      treatment.breaks = std::move(cuts.along);
      complete_ = complete_ && cuts.complete;
    }
    if (cut[i] && axes == 1) {
      treatment.breaks.resize(1);
      const Path path = [&](const Array& t) { return map({{t, Array::Ones(t.size())}}); };
      for (const Crossing& crossing : crossings(jumps, path))
        treatment.breaks[0].push_back(crossing.t);
    }
    groups_[treatment].push_back(cell);
  }
}

std::vector<int> Regions::cut_cells() const {
  std::vector<int> cut;
  for (const auto& [treatment, cells] : groups_) {
    if (treatment.cut) cut.insert(cut.end(), cells.begin(), cells.end());
  }
  return cut;
}

int Regions::points_for(int degree) const {
  const int dimension = cells_->dimension();
  const double budget = dimension == 3 ? 60'000 : 10'000;
  const int affordable = static_cast<int>(std::pow(budget / all_cells_, 1.0 / dimension));
  // An even number keeps off the centre of a cell, where a source like 1/r may be undefined.
  return std::max(degree + 1, std::min(degree + 10, affordable) / 2 * 2);
}

int Regions::points_to_check(int degree) const {
  const int solved_with = points_for(degree);
  return solved_with + (solved_with > degree + 1 ? 2 : 1);
}

Region Regions::whole(int n) const { return {gauss(cells_->shape, -1, n), cells_->all()}; }

Region Regions::region_of(const Treatment& treatment, int n) const {
  const Element& shape = cells_->shape;
  const auto& [part, side, cut, breaks] = treatment;
  const std::vector<int>& cells = groups_.at(treatment);
  if (!cut && breaks.empty()) return {gauss(shape, side, n), cells, part};

  const int axes = axes_of(shape, side);
  int even_pieces = 1;
  if (cut) {
    const double in_cell = std::min(30'000.0, std::max(4e5, 4 * all_cells_ * n * n) / all_cut_);
    even_pieces = std::clamp(static_cast<int>(std::pow(in_cell, 1.0 / axes) / n), 1, 12);
  }
  std::vector<Rule> lines;
  for (int a = 0; a < axes; ++a) {
    std::set<double> ticks;
    for (int i = 0; i <= even_pieces; ++i) ticks.insert(1.0 * i / even_pieces);
    if (!breaks.empty()) ticks.insert(breaks[a].begin(), breaks[a].end());
    const int folded = shape.simplex ? n + 1 : n;
    lines.push_back(
        composite_gauss(breaks.empty() ? folded : n + feature_gain, {ticks.begin(), ticks.end()}));
  }
  return {from_lines(shape, side, std::move(lines)), cells, part};
}

std::vector<Region> Regions::following_data(int n) const {
  std::vector<Region> regions;
  for (const auto& [treatment, cells] : groups_) {
    if (treatment.side < 0) regions.push_back(region_of(treatment, n));
  }
  return regions;
}

Region Regions::graded(int n, std::vector<int> cells) const {
  const int layers = std::array{12, 3, 1}[cells_->dimension() - 1];
  std::vector<double> breaks{0, 1};
  for (int layer = 1; layer <= layers; ++layer) {
    breaks.insert(breaks.end(), {std::pow(0.2, layer), 1 - std::pow(0.2, layer)});
  }
  std::ranges::sort(breaks);
  const std::vector lines(cells_->dimension(), composite_gauss(n, breaks));
  return {from_lines(cells_->shape, -1, lines), std::move(cells)};
}

std::vector<Region> Regions::boundary(int n) const {
  std::vector<Region> regions;
  for (const auto& [treatment, cells] : groups_) {
    if (treatment.side >= 0) regions.push_back(region_of(treatment, n));
  }
  return regions;
}

std::vector<Region> faces_by_part(const Cells& cells) {
  std::map<std::pair<int, int>, std::vector<int>> groups;
  for (const Face& face : cells.boundary) groups[{face.part, face.side}].push_back(face.cell);
  std::vector<Region> regions;
  for (auto& [key, list] : groups)
    regions.push_back({{.side = key.second}, std::move(list), key.first});
  return regions;
}

CellRule nodal_rule(const Element& element) {
  const Points nodes = (element.simplex ? element : Element{1, false, element.degree}).nodes();
  const Rule rule{nodes, Array::Zero(nodes.rows())};
  return {std::vector(element.simplex ? 1 : element.dimension, rule)};
}

}  // namespace ritzkit::dirichlet::fem
