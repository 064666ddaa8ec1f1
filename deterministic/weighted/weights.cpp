#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>
#include <ritzkit/deterministic/weighted/weights.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Stretch = std::array<double, 2>;

Box point_cell(std::span<const double> at) {
  Box cell;
  for (const double x : at) cell.axes.push_back({x, x});
  return cell;
}

Box point_cell(double x) { return {{{x, x}}}; }

/// Gauss's points, or equal parts.
std::vector<Stretch> divided(const Stretch& whole, Index count, Weighting weighting) {
  std::vector<Stretch> all;
  if (count == 0) return all;
  if (weighting == Weighting::collocation) {
    const Rule rule = gauss_legendre(static_cast<int>(count), whole[0], whole[1]);
    for (const double x : rule.points.col(0)) all.push_back({x, x});
    return all;
  }
  const Array ends = Array::LinSpaced(count + 1, whole[0], whole[1]);
  for (Index i = 0; i < count; ++i) all.push_back({ends[i], ends[i + 1]});
  return all;
}

std::vector<Box> grid_of(const std::vector<std::vector<Stretch>>& along) {
  std::vector<Box> cells{{}};
  for (const std::vector<Stretch>& stretches : along) {
    std::vector<Box> longer;
    for (const Stretch& stretch : stretches) {
      for (Box cell : cells) {
        cell.axes.push_back(stretch);
        longer.push_back(std::move(cell));
      }
    }
    cells = std::move(longer);
  }
  return cells;
}

class Weights {
 public:
  Weights(const PosedProblem& problem, const ResidualForm& form, const WeightedResidual& method,
          const WeightedTrial& trial)
      : problem_(problem),
        form_(form),
        method_(method),
        trial_(trial),
        whole_(bounds(problem.domain)),
        dimension_(dimension(whole_)) {}

  std::vector<WeightedTerm> terms() {
    if (method_.weighting == Weighting::galerkin) {
      galerkin();
    } else if (method_.weighting == Weighting::least_squares) {
      least_squares();
    } else if (trial_.per_axis > 0 && method_.points.empty()) {
      on_grid();
    } else {
      on_cells();
    }
    std::erase_if(terms_, [](const WeightedTerm& term) {
      return term.formula.is(0) || (term.kind == WeightedTerm::summed && term.cells.empty());
    });
    return terms_;
  }

 private:
  void galerkin() {
    const auto test = [&](const std::vector<Formula>& factors, WeightedTerm where) {
      for (where.component = 0; where.component < std::ssize(factors); ++where.component) {
        where.formula = factors[where.component];
        terms_.push_back(where);
      }
    };
    test(form_.weak ? form_.weak->inside : std::vector{form_.residual}, {});
    for (const PointTerm& point : form_.points)
      test(point.factors, {.cells = {point_cell(point.at)}});
    for (int part = 0; form_.weak && part < std::ssize(form_.weak->boundary); ++part)
      test(form_.weak->boundary[part], {.part = part});
  }

  /// A condition with k derivatives fewer than R is weighted by L^(1 − 2k), for the units to agree.
  void least_squares() {
    const double length = diameter(whole_) / std::sqrt(dimension_);
    terms_.push_back({WeightedTerm::squared, form_.residual});
    for (const PointCondition& each : trial_.open) {
      terms_.push_back({.kind = WeightedTerm::squared,
                        .formula = each.terms[0].formula,
                        .weight = std::pow(length, 1 - 2 * (form_.order - each.order)),
                        .cells = {point_cell(each.terms[0].at)}});
    }
    for (int part = 0; dimension_ > 1 && part < std::ssize(problem_.conditions); ++part) {
      if (!is_open(part)) continue;
      terms_.push_back({.kind = WeightedTerm::squared,
                        .formula = natural_residuals(*form_.weak, part, dimension_)[0],
                        .weight = 1 / length,
                        .part = part});
    }
  }

  [[nodiscard]] bool is_open(int part) const {
    return problem_.conditions[part].natural && !problem_.conditions[part].periodic;
  }

  /// The product of the cells along each axis, among which a natural face counts as one.
  void on_grid() {
    std::vector<std::vector<Stretch>> along;
    terms_.assign(1 + 2 * dimension_, {WeightedTerm::summed, form_.residual});
    for (int a = 0; a < dimension_; ++a) {
      std::vector<Stretch> faces;
      for (const int part : {2 * a, 2 * a + 1}) {
        if (!is_open(part)) continue;
        faces.push_back({whole_.axes[a][part % 2], whole_.axes[a][part % 2]});
        std::map<std::string, Formula> normal{{"nx", 0}, {"ny", 0}, {"nz", 0}};
        normal["n" + coordinates(whole_)[a]] = part % 2 == 0 ? -1 : 1;
        terms_[1 + part].formula =
            substitute(natural_residuals(*form_.weak, part, dimension_)[0], normal);
      }
      along.push_back(
          divided(whole_.axes[a], trial_.per_axis - std::ssize(faces), method_.weighting));
      std::ranges::copy(faces, std::back_inserter(along.back()));
    }
    for (Index row = 0; const Box& cell : grid_of(along)) {
      const auto enter = [&](WeightedTerm& term) {
        term.cells.push_back(cell);
        term.rows.push_back(row);
      };
      bool inside = true;
      for (int part = 0; part < 2 * dimension_; ++part) {  // A corner gets the sum of its faces.
        const double face = whole_.axes[part / 2][part % 2];
        if (cell.axes[part / 2] != Stretch{face, face}) continue;
        enter(terms_[1 + part]);
        inside = false;
      }
      if (inside) enter(terms_[0]);
      ++row;
    }
  }

  void on_cells() {
    Index row = 0;
    const auto add = [&](const Formula& formula, double at) {
      terms_.push_back({WeightedTerm::summed, formula, 0, 1, {point_cell(at)}, {}, {row}});
    };
    for (const PointCondition& each : trial_.open) {
      for (const auto& [at, formula] : each.terms) add(formula, at);
      ++row;
    }
    // Between two pieces the flux falls by the load.
    for (std::size_t i = 1; i + 1 < trial_.breaks.size(); ++i, ++row) {
      const double at = trial_.breaks[i], step = hair(whole_) / 10;
      add(form_.weak->inside[1], at - step);
      add(-form_.weak->inside[1], at + step);
      for (const PointTerm& point : form_.points) {
        if (std::abs(point.at - at) < hair(whole_)) add(point.factors[0], at);
      }
    }
    if (row > trial_.size()) throw SolveError("there are fewer functions than open conditions.");
    WeightedTerm inside{.kind = WeightedTerm::summed,
                        .formula = form_.residual,
                        .cells = inner_cells(trial_.size() - row)};
    while (row < trial_.size()) inside.rows.push_back(row++);
    terms_.insert(terms_.begin(), std::move(inside));
  }

  [[nodiscard]] std::vector<Box> inner_cells(Index count) const {
    std::vector<Box> cells;
    if (!method_.points.empty()) {
      for (Index i = 0; i < count; ++i) cells.push_back(point_cell(method_.points.at(i)));
      return cells;
    }
    for (std::size_t i = 1; i < trial_.breaks.size(); ++i) {
      const Index each = count / (std::ssize(trial_.breaks) - 1);
      for (const Stretch& stretch :
           divided({trial_.breaks[i - 1], trial_.breaks[i]}, each, method_.weighting))
        cells.push_back({{stretch}});
    }
    if (!cells.empty()) return cells;

    const Index per_axis = std::lround(std::pow(count, 1.0 / dimension_));
    const bool fills_grid = std::lround(std::pow(per_axis, dimension_)) == count;
    if (!fills_grid && method_.weighting == Weighting::collocation) {
      const Points scattered = sobol_points(dimension_, count);
      for (Index i = 0; i < count; ++i) {
        Box& cell = cells.emplace_back(whole_);
        for (int a = 0; a < dimension_; ++a)
          cell.axes[a].fill(std::lerp(whole_.axes[a][0], whole_.axes[a][1], scattered(i, a)));
      }
      return cells;
    }
    std::vector<std::vector<Stretch>> along;  // Strips along x, if they fill no grid.
    for (const Stretch& axis : whole_.axes) {
      const Index strips = along.empty() ? count : 1;
      along.push_back(divided(axis, fills_grid ? per_axis : strips, method_.weighting));
    }
    return grid_of(along);
  }

  const PosedProblem& problem_;
  const ResidualForm& form_;
  const WeightedResidual& method_;
  const WeightedTrial& trial_;
  Box whole_;
  int dimension_;
  std::vector<WeightedTerm> terms_;
};

}  // namespace

std::vector<WeightedTerm> weighted_terms(const PosedProblem& problem, const ResidualForm& form,
                                         const WeightedResidual& method,
                                         const WeightedTrial& trial) {
  return Weights(problem, form, method, trial).terms();
}

}  // namespace ritzkit::dirichlet
