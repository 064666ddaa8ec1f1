#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet::fem {
namespace {

CellRule from_line(const Element& shape, const Rule& line) {
  if (shape.simplex) return {{collapsed(line, shape.dimension)}};
  return {std::vector(shape.dimension, line)};
}

CellRule gauss(const Element& shape, int n) {
  if (shape.simplex && shape.dimension > 1 && n <= 4) {
    return {{symmetric_simplex_rule(shape.dimension, n)}};
  }
  return from_line(shape, gauss_legendre(n, 0, 1));
}

CellRule gauss_on_side(const Element& shape, int side, int n) {
  if (!shape.simplex) {
    CellRule rule{gauss(shape, n).factors, side};
    rule.factors[side / 2] = {Points::Constant(1, 1, side % 2), Array::Ones(1)};
    return rule;
  }
  const Rule flat = gauss({shape.dimension - 1, true}, n).factors[0];
  const int across = std::max(side - 1, 0);  // The axis that the others determine.
  Rule rule{Points::Zero(flat.size(), shape.dimension), flat.weights};
  for (int a = 0; a + 1 < shape.dimension; ++a)
    rule.points.col(a + (a >= across)) = flat.points.col(a);
  if (side == 0) rule.points.col(0) = 1 - flat.points.rowwise().sum();
  return {{rule}, side};
}

/// Whether one of the `levels` changes sign among some points just inside each cell.
std::vector<bool> find_cuts(const Cells& cells, const Program& levels, int samples) {
  const Element& shape = cells.shape;
  const double centre = 1.0 / (shape.simplex ? shape.dimension + 1 : 2);
  const Points reference = centre + (1 - 1e-6) * (shape.of_degree(samples - 1).nodes() - centre);
  const std::vector<int> all = cells.all();
  std::vector<bool> cut(all.size());
  constexpr std::size_t at_once = 4096;
  for (std::size_t begin = 0; begin < all.size(); begin += at_once) {
    const auto some = std::span(all).subspan(begin, std::min(at_once, all.size() - begin));
    const Points level = levels(cells.warped(cells.straight(some, reference)));
    for (Index i = 0; const int cell : some) {
      const auto inside = level.middleRows(i++ * reference.rows(), reference.rows());
      cut[cell] = (inside.colwise().minCoeff() < 0 && inside.colwise().maxCoeff() > 0).any();
    }
  }
  return cut;
}

/// The jumps within a cell of a line, in its own coordinate, between 0 and 1.
std::vector<double> breaks_in(const Cells& cells, int cell, const std::vector<double>& jumps) {
  const double from = cells.vertices(cells[cell][0], 0), to = cells.vertices(cells[cell][1], 0);
  const double close = 1e-12 * (to - from);
  std::vector<double> breaks{0};
  for (auto x = std::ranges::upper_bound(jumps, from + close); x != jumps.end() && *x < to - close;
       ++x) {
    breaks.push_back((*x - from) / (to - from));
  }
  breaks.push_back(1);
  return breaks;
}

}  // namespace

Regions::Regions(const PosedProblem& problem, std::shared_ptr<const Cells> mesh, const Ranks& ranks)
    : cells_(std::move(mesh)), all_cells_(ranks.sum(cells_->size())) {
  const Cells& cells = *cells_;
  const std::vector<Formula> levels = all_switches(
      {problem.conductivity, problem.reaction, problem.source, problem.exact.value_or(0)});
  std::vector<bool> cut(cells.size());
  if (!levels.empty() && cells.dimension() == 1) {
    jumps_ = zeros(levels, cells.vertices.minCoeff(), cells.vertices.maxCoeff());
    for (int c = 0; c < cells.size(); ++c) cut[c] = breaks_in(cells, c, jumps_).size() > 2;
  } else if (!levels.empty()) {
    cut = find_cuts(cells, Program(levels, coordinates(problem.domain)), points_for(2));
  }
  for (int c = 0; c < std::ssize(cut); ++c) (cut[c] ? cut_ : smooth_).push_back(c);
  all_cut_ = ranks.sum(static_cast<double>(cut_.size()));
}

int Regions::points_for(int degree) const {
  const int dimension = cells_->dimension();
  const double budget = dimension == 3 ? 60'000 : 10'000;
  const int affordable = static_cast<int>(std::pow(budget / all_cells_, 1.0 / dimension));
  // An even number keeps off the centre of a cell, where a source like 1/r may be undefined.
  return std::max(degree + 1, std::min(degree + 10, affordable) / 2 * 2);
}

Region Regions::whole(int n) const { return {gauss(cells_->shape, n), cells_->all()}; }

std::vector<Region> Regions::following_jumps(int n) const {
  const Element& shape = cells_->shape;
  std::vector<Region> regions{{gauss(shape, n), smooth_}};
  if (shape.dimension == 1) {
    for (const int c : cut_)
      regions.push_back({{{composite_gauss(n, breaks_in(*cells_, c, jumps_))}}, {c}});
  } else if (!cut_.empty()) {
    const double in_cell = std::min(30'000.0, std::max(4e5, 4 * all_cells_ * n * n) / all_cut_);
    const int pieces =
        std::clamp(static_cast<int>(std::pow(in_cell, 1.0 / shape.dimension) / n), 1, 12);
    const Array ticks = Array::LinSpaced(pieces + 1, 0, 1);
    regions.push_back(
        {from_line(shape, composite_gauss(n + shape.simplex, {ticks.begin(), ticks.end()})), cut_});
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
  return {from_line(cells_->shape, composite_gauss(n, breaks)), std::move(cells)};
}

std::vector<Region> Regions::boundary(int n) const {
  std::vector<Region> regions = faces_by_part(*cells_);
  for (Region& region : regions) region.rule = gauss_on_side(cells_->shape, region.rule.side, n);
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
