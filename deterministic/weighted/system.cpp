#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/weighted/system.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr double most_table_entries = 1e8;  ///< With their copies, about two gigabytes.

Rule cell_rule(const Box& cell, const Box& whole, Resolution resolution) {
  constexpr int least_points = 6;
  const auto is_flat = [](const std::array<double, 2>& axis) { return axis[0] == axis[1]; };
  if (dimension(cell) > 1) {
    const double share = diameter(cell) / diameter(whole);
    resolution.points = least_points + static_cast<int>(share * resolution.points);
  }
  if (std::ranges::none_of(cell.axes, is_flat)) return interior_rule(cell, resolution)[0].rule;
  std::vector<Rule> factors;
  for (const auto& [from, to] : cell.axes) {
    factors.push_back(from == to ? Rule{Points::Constant(1, 1, from), Array::Ones(1)}
                                 : gauss_legendre(resolution.points, from, to));
  }
  return tensor_product(factors);
}

/// Each point has its normal, which is 0 unless the term is on a part.
Rule rule_of(const WeightedTerm& term, const Domain& domain, const Resolution& resolution,
             std::vector<Index>& rows) {
  std::vector<Rule> rules;
  const auto add = [&](const Piece& piece) {
    rules.push_back({with_normals(piece), piece.rule.weights});
  };
  for (std::size_t i = 0; i < term.cells.size(); ++i) {
    add({cell_rule(term.cells[i], bounds(domain), resolution)});
    if (!term.rows.empty()) rows.insert(rows.end(), rules.back().size(), term.rows[i]);
  }
  if (term.part) {
    for (const Piece& piece : boundary_rule(domain, resolution)) {
      if (piece.part == term.part) add(piece);
    }
  } else if (term.cells.empty()) {
    add(interior_rule(domain, resolution)[0]);
  }
  return join(rules);
}

}  // namespace

WeightedSystem::WeightedSystem(const PosedProblem& problem, const WeightedTrial& trial,
                               const std::vector<WeightedTerm>& terms, const Resolution& resolution,
                               bool linear, const Matrix& mixing)
    : unknowns_(mixing.size() > 0 ? mixing.cols() : trial.size()), linear_(linear) {
  const auto mixed = [&](Matrix table) {
    return mixing.size() > 0 ? product(table, mixing) : table;
  };
  const int d = dimension(problem.domain);
  const std::vector<std::string> axes = coordinates(problem.domain);
  int order = 0;
  for (const WeightedTerm& term : terms) {
    const Formula tested = Formula::variable(jet_variables(d, 2)[term.component]);
    order = std::max({order, jet_order(term.formula), jet_order(tested)});
  }
  const std::vector<std::string> jet = jet_variables(d, order);
  const FormulaSpace space(trial.functions, axes, order);
  const Program lift(with_gradients({trial.lift}, axes, order), axes);
  std::vector<std::string> inputs = boundary_variables(problem.domain);
  inputs.insert(inputs.end(), jet.begin(), jet.end());

  std::shared_ptr<Site> site;
  for (const WeightedTerm& term : terms) {
    const bool same_region = site && term.cells.empty() && blocks_.back().term.cells.empty() &&
                             term.part == blocks_.back().term.part;
    if (!same_region) {
      site = std::make_shared<Site>();
      site->rule = rule_of(term, problem.domain, resolution, site->rows);
      if (static_cast<double>(site->rule.size() * space.components() * unknowns_) >
          most_table_entries)
        throw SolveError("so many functions on so fine a rule would not fit. Ask for fewer.");
      site->lift = lift(site->rule.points.leftCols(d));
      site->table = mixed(space.table(site->rule.points.leftCols(d), trial.size()));
    }
    std::vector<Formula> expansion = gradient(term.formula, jet);
    expansion.insert(expansion.begin(), term.formula);
    blocks_.push_back({term, site, Program(expansion, inputs)});
    if (term.kind == WeightedTerm::squared) squares_ += site->rule.size();
  }
  if (linear) return;
  const Points points = Samples(problem).interior;
  samples_.resize(points.rows(), 1 + unknowns_);
  samples_ << lift(points).col(0), mixed(Program(trial.functions, axes)(points));
}

Points WeightedSystem::expansion_at(const Block& block, const Vector& coefficients) {
  const Site& site = *block.site;
  const Vector sum = site.table * coefficients;
  Points inputs(site.rule.size(), site.rule.points.cols() + site.lift.cols());
  inputs << site.rule.points,
      site.lift + Points::Map(sum.data(), site.lift.rows(), site.lift.cols());
  return block.expansion(inputs);
}

Matrix WeightedSystem::weighted(const std::function<Matrix(const Block&)>& values) const {
  Matrix equations;
  Index next_square = 0;
  for (const Block& block : blocks_) {
    const Site& site = *block.site;
    const Index n = site.rule.size();
    Matrix at_points = values(block);
    if (equations.size() == 0)
      equations.setZero(squares_ > 0 ? squares_ : unknowns_, at_points.cols());
    if (block.term.kind == WeightedTerm::squared) {
      equations.middleRows(next_square, n) =
          at_points.array().colwise() * (block.term.weight * site.rule.weights).sqrt();
      next_square += n;
      continue;
    }
    at_points.array().colwise() *= site.rule.weights;
    if (block.term.kind == WeightedTerm::tested) {
      equations += inner(site.table.middleRows(block.term.component * n, n), at_points);
    } else {
      for (Index i = 0; i < n; ++i) equations.row(site.rows[i]) += at_points.row(i);
    }
  }
  return equations;
}

Vector WeightedSystem::residuals(const Vector& coefficients) const {
  return weighted(
      [&](const Block& block) -> Matrix { return expansion_at(block, coefficients).col(0); });
}

Matrix WeightedSystem::jacobian(const Vector& coefficients) const {
  return weighted([&](const Block& block) {
    const Points expansion = expansion_at(block, coefficients);
    const Index n = expansion.rows();
    Matrix slopes = Matrix::Zero(n, unknowns_);
    for (Index c = 0; c + 1 < expansion.cols(); ++c) {
      if ((expansion.col(1 + c) == 0).all()) continue;
      slopes.array() +=
          block.site->table.middleRows(c * n, n).array().colwise() * expansion.col(1 + c);
    }
    return slopes;
  });
}

double WeightedSystem::size(const Vector& coefficients) const {
  return (samples_.col(0) + samples_.rightCols(unknowns_) * coefficients).norm();
}

double WeightedSystem::length(const Vector& step) const {
  return (samples_.rightCols(unknowns_) * step).norm();
}

}  // namespace ritzkit::dirichlet
