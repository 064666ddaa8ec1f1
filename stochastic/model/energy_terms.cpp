#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy_terms.hpp>
#include <ritzkit/stochastic/model/forward.hpp>

#include <algorithm>
#include <utility>

namespace ritzkit::bayes {
namespace {

Points widened(const Points& x, Index columns) {
  Points wide = Points::Zero(x.rows(), columns);
  wide.leftCols(x.cols()) = x;
  return wide;
}

}  // namespace

EnergyTerms::EnergyTerms(const Model& model, const EnergyForm& form)
    : coordinates(static_cast<int>(model.coordinates.size())) {
  std::map<std::string, Formula> own;
  for (const auto& [name, variable] : model.variables) {
    if (!form.free || variable.is_data() || variable.inputs[0] >= coordinates) continue;
    const Bounds& bounds = model.coordinates[variable.inputs[0]].bounds;
    if (bounds.any()) own[name] = bounds.own(Formula::variable(name));
  }
  const std::set<std::string> unknowns = model.unknowns();
  const auto adapt = [&](Formula f) {
    if (own.empty() && degree(f, unknowns) <= 2) return f;
    jumps = jumps || may_jump(f, unknowns);
    if (has_kinks(f, unknowns)) {
      kinks = true;
      if (form.rounding > 0) f = round_kinks(f, unknowns, form.rounding);
    }
    f = stabilise(own.empty() ? f : substitute(f, own));
    quadratic = quadratic && degree(f, unknowns) <= 2;
    return f;
  };

  std::vector<Line> lines = model.prior;
  if (form.likelihood) lines.insert(lines.end(), model.likelihood.begin(), model.likelihood.end());
  std::vector<Formula> terms;
  Formula scalar;  // All lines without rows share one program.
  for (const Line& line : lines) {
    if (line.is_jacobian && !form.jacobian) continue;
    terms.push_back(line.term);
    if (line.rows == 1) {
      scalar = scalar + line.term;
    } else {
      lines_.push_back(sum_of(model, {adapt(line.term), line.rows}));
    }
  }
  scalar = adapt(scalar);
  for (int j = 0; form.free && form.jacobian && j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    scalar = scalar - c.bounds.log_slope(Formula::variable(c.name));
    quadratic = quadratic && !c.bounds.any();
  }
  if (!scalar.is(0)) lines_.push_back(sum_of(model, {scalar}, quadratic && coordinates <= 3));
  inner_.emplace(model, terms, adapt, form.likelihood && may_lack_a_solution(model));

  for (const auto& line : lines_) cost += line->cost();
  for (const auto& sum : inner_->sums()) {
    if (sum) cost += sum->cost();
    if (sum) quadratic = false;
  }
  if (!node()) return;
  cost += node()->cost();
  fed = coordinates_behind(model, model.forward->theta);
  quadratic = quadratic && degree(substitute(stand_in_for_observables(model), own), unknowns) <= 1;
}

Points EnergyTerms::inputs(const Points& x, const Vector& actions) const {
  Points all = widened(x, inner_->inputs());
  all.middleCols(x.cols(), actions.size()).rowwise() = actions.transpose().array();
  return all;
}

Jet EnergyTerms::jet(const Points& x, const Vector& actions, const Points& v, int order,
                     Solved& solved) const {
  Jet jet(x.rows(), inner_->inputs(), order);
  if (inner_->inputs() == x.cols()) {
    for (const auto& line : lines_) line->add_to(jet, x, v, order);
  } else {
    Points all = inputs(x, actions), directions = order == 2 ? widened(v, all.cols()) : Points();
    const Intermediates::Trace trace = inner_->forward(all, directions, order, solved);
    for (const auto& line : lines_) line->add_to(jet, all, directions, order);
    inner_->backward(all, directions, order, trace, solved, jet);
    if (order >= 1) jet.gradient.conservativeResize(Eigen::NoChange, x.cols());
    if (order == 2) jet.curvature.conservativeResize(Eigen::NoChange, x.cols());
    // Without a solution the density is zero, even if no line uses an observable.
    if (node()) jet.value = all.rightCols(1).isNaN().select(infinity, jet.value);
  }
  for (double& value : jet.value) {
    if (std::isnan(value)) value = infinity;
  }
  return jet;
}

std::optional<Points> EnergyTerms::gradient_alone(const Points& x) const {
  if (inner_->inputs() > x.cols()) return std::nullopt;
  Jet jet(x.rows(), x.cols(), 1);
  for (const auto& line : lines_) line->add_gradient_to(jet, x);
  return std::move(jet.gradient);
}

const RowHessians& EnergyTerms::hessians() const {
  std::call_once(compiled_, [&] {
    std::vector<const Rows*> rows;
    for (const RowSums* group : {&lines_, &inner_->sums()}) {
      for (const auto& sum : *group) {
        if (sum) rows.push_back(&sum->rows());
      }
    }
    hessians_.emplace(std::move(rows), inner_->inputs());
  });
  return *hessians_;
}

/// With the model's sums s(x) as further inputs, ∇²E = Jᵀ (∇²lines + Σ ∂E/∂sₖ ∇²sₖ) J.
SparseMatrix EnergyTerms::hessian(const Vector& x, const Vector& actions, Solved& solved) const {
  if (inner_->inputs() == x.size()) return hessians()(x, Vector::Ones(std::ssize(lines_)));

  Points all = inputs(x.transpose(), actions), none;
  const Intermediates::Trace trace = inner_->forward(all, none, 1, solved);
  Jet jet(1, all.cols(), 1);
  for (const auto& line : lines_) line->add_to(jet, all, none, 1);
  inner_->backward(all, none, 1, trace, solved, jet);
  std::vector<double> weights(lines_.size(), 1);
  for (Index k = 0; k < std::ssize(inner_->sums()); ++k) {
    if (inner_->sums()[k]) weights.push_back(jet.gradient(0, coordinates + k));
  }
  SparseMatrix coupled =
      hessians()(all.transpose(), Vector::Map(weights.data(), std::ssize(weights)))
          .selfadjointView<Eigen::Lower>();
  const SparseMatrix jacobian = inner_->jacobian(trace, x.size());
  // The diagonal entry of a sum is there for form's sake where the sum enters linearly.
  coupled.prune([&](Index i, Index j, double) {
    return i != j || i < coordinates || hessians().bends_along(i);
  });
  const SparseMatrix whole = SparseMatrix(jacobian.transpose()) * SparseMatrix(coupled * jacobian);
  return whole.triangularView<Eigen::Lower>();
}

void EnergyTerms::at_one_point(const Vector& x, const Vector& actions,
                               const std::function<void(Solved&)>& work) const {
  Vector point = inputs(x.transpose(), actions).leftCols(coordinates).transpose();
  Solved solved;
  {
    const std::scoped_lock lock(keeping_);
    if (last_point_.size() > 0 && last_point_ == point) solved = std::move(last_solved_);
    last_solved_ = {};  // Two factorisations are not held at once.
  }
  work(solved);
  const std::scoped_lock lock(keeping_);
  last_point_ = std::move(point);
  last_solved_ = std::move(solved);
}

}  // namespace ritzkit::bayes
