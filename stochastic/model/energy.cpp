#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using RowSums = std::vector<std::shared_ptr<const RowSum>>;

/// Operations that are worth a task of their own: about a tenth of a millisecond.
constexpr double task_cost = 4e5;

/// The model's sums that the formulas need, each in the form that `adapt` gives it; null for the
/// others.
RowSums needed_sums(const Model& model, std::vector<Formula> formulas,
                    const std::function<Formula(const Formula&)>& adapt) {
  RowSums sums(model.sums.size());
  for (Index k = std::ssize(sums) - 1; k >= 0; --k) {
    const std::vector<int> input{static_cast<int>(std::ssize(model.coordinates) + k)};
    const auto is_this = [&](const Formula& f) {
      return f.op() == Op::variable && model.variables.at(f.name()).inputs == input;
    };
    if (std::ranges::none_of(nodes(formulas), is_this)) continue;
    const Line& sum = model.sums[k];
    formulas.push_back(sum.term);
    sums[k] = std::make_shared<RowSum>(prepare({adapt(sum.term), sum.rows}, model.variables));
  }
  return sums;
}

/// Fills the last columns of `x` with the sums, and those of `v` with their rates of change.
std::vector<Jet> forward(const RowSums& sums, Points& x, Points& v, int order) {
  std::vector<Jet> jets(sums.size());
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (!sums[k]) continue;
    const Index column = x.cols() - static_cast<Index>(sums.size() - k);
    jets[k] = Jet(x.rows(), x.cols(), order);
    sums[k]->add_to(jets[k], x, v, order);
    x.col(column) = jets[k].value;
    if (order == 2) v.col(column) = (jets[k].gradient * v).rowwise().sum().eval();
  }
  return jets;
}

/// The chain rule: passes the derivatives in each sum on to what that sum depends on.
void backward(const std::vector<Jet>& sums, Jet& jet, int order) {
  for (Index k = std::ssize(sums) - 1; k >= 0 && order > 0; --k) {
    if (sums[k].value.size() == 0) continue;
    const Index column = jet.gradient.cols() - std::ssize(sums) + k;
    const Array slope = jet.gradient.col(column);
    jet.gradient += sums[k].gradient.colwise() * slope;
    if (order < 2) continue;
    const Array change = jet.curvature.col(column);
    jet.curvature += sums[k].curvature.colwise() * slope + sums[k].gradient.colwise() * change;
  }
}

/// ∂(inputs)/∂(the first `free` of them), with an entry wherever one can be other than zero.
SparseMatrix input_jacobian(const RowSums& sums, const std::vector<Jet>& jets, Index coordinates,
                            Index free) {
  std::vector<std::map<int, double>> rows(coordinates + sums.size());
  for (int j = 0; j < free; ++j) rows[j][j] = 1;
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (!sums[k]) continue;
    std::set<int> inputs;
    for (const std::vector<int>& by_row : sums[k]->rows().inputs)
      inputs.insert(by_row.begin(), by_row.end());
    for (const int input : inputs) {
      for (const auto& [j, slope] : rows[input])
        rows[coordinates + k][j] += jets[k].gradient(0, input) * slope;
    }
  }
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (const auto& [j, slope] : rows[i]) entries.emplace_back(i, j, slope);
  }
  SparseMatrix jacobian(std::ssize(rows), free);
  jacobian.setFromTriplets(entries.begin(), entries.end());
  return jacobian;
}

Points widened(const Points& x, Index columns) {
  Points wide = Points::Zero(x.rows(), columns);
  wide.leftCols(x.cols()) = x;
  return wide;
}

}  // namespace

struct Energy::Sums {
  int coordinates = 0;
  RowSums inner;  ///< The model's sums.
  RowSums lines;
  double cost = 0;
  bool kinks = false;
  bool jumps = false;
  bool quadratic = true;

  /// Of the lines and then of the inner sums that are needed; compiled on first use.
  const RowHessians& hessians() const {
    std::call_once(compiled_, [&] {
      std::vector<const Rows*> rows;
      for (const RowSums* group : {&lines, &inner}) {
        for (const auto& sum : *group) {
          if (sum) rows.push_back(&sum->rows());
        }
      }
      hessians_.emplace(std::move(rows), coordinates + std::ssize(inner));
    });
    return *hessians_;
  }

 private:
  mutable std::once_flag compiled_;
  mutable std::optional<RowHessians> hessians_;
};

Energy::Energy(const Model& model, const EnergyForm& form, std::stop_token stop)
    : stop_(std::move(stop)) {
  auto sums = std::make_shared<Sums>();
  sums->coordinates = static_cast<int>(model.coordinates.size());

  std::map<std::string, Formula> own;
  for (const auto& [name, variable] : model.variables) {
    if (!form.free || variable.is_data() || variable.inputs[0] >= sums->coordinates) continue;
    const Bounds& bounds = model.coordinates[variable.inputs[0]].bounds;
    if (bounds.any()) own[name] = bounds.own(Formula::variable(name));
  }
  const std::set<std::string> unknowns = model.unknowns();
  const auto adapt = [&](Formula f) {
    if (own.empty() && degree(f, unknowns) <= 2) return f;
    sums->jumps = sums->jumps || bayes::may_jump(f, unknowns);
    if (bayes::has_kinks(f, unknowns)) {
      sums->kinks = true;
      if (form.rounding > 0) f = round_kinks(f, unknowns, form.rounding);
    }
    f = stabilise(own.empty() ? f : substitute(f, own));
    sums->quadratic = sums->quadratic && degree(f, unknowns) <= 2;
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
      sums->lines.push_back(
          std::make_shared<RowSum>(prepare({adapt(line.term), line.rows}, model.variables)));
    }
  }
  scalar = adapt(scalar);
  for (int j = 0; form.free && form.jacobian && j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    scalar = scalar - c.bounds.log_slope(Formula::variable(c.name));
    sums->quadratic = sums->quadratic && !c.bounds.any();
  }
  if (!scalar.is(0))
    sums->lines.push_back(std::make_shared<RowSum>(prepare({scalar}, model.variables),
                                                   sums->quadratic && sums->coordinates <= 3));
  sums->inner = needed_sums(model, terms, adapt);

  for (const auto& line : sums->lines) sums->cost += line->cost();
  for (const auto& sum : sums->inner) {
    if (sum) sums->cost += sum->cost();
    if (sum) sums->quadratic = false;
  }
  sums_ = std::move(sums);
}

Energy Energy::at(const Vector& actions) const {
  Energy fixed = *this;
  fixed.actions_ = actions;
  return fixed;
}

int Energy::dimension() const { return sums_->coordinates - static_cast<int>(actions_.size()); }
double Energy::cost() const { return sums_->cost + dimension(); }
bool Energy::has_kinks() const { return sums_->kinks; }
bool Energy::may_jump() const { return sums_->jumps; }
bool Energy::is_quadratic() const { return sums_->quadratic; }

Jet Energy::serial_jet(const Points& x, const Points& v, int order) const {
  if (stop_.stop_requested()) throw Cancelled();
  const Index inputs = sums_->coordinates + std::ssize(sums_->inner);
  Jet jet(x.rows(), inputs, order);
  if (inputs == x.cols()) {
    for (const auto& line : sums_->lines) line->add_to(jet, x, v, order);
  } else {
    Points all = widened(x, inputs), directions = order == 2 ? widened(v, inputs) : Points();
    all.middleCols(x.cols(), actions_.size()).rowwise() = actions_.transpose().array();
    const std::vector<Jet> inner = forward(sums_->inner, all, directions, order);
    for (const auto& line : sums_->lines) line->add_to(jet, all, directions, order);
    backward(inner, jet, order);
    if (order >= 1) jet.gradient.conservativeResize(Eigen::NoChange, x.cols());
    if (order == 2) jet.curvature.conservativeResize(Eigen::NoChange, x.cols());
  }
  for (double& value : jet.value) {
    if (std::isnan(value)) value = infinity;
  }
  return jet;
}

Jet Energy::jet(const Points& x, const Points& v, int order) const {
  const double per_point = cost() * (1 + order);
  if (per_point * static_cast<double>(x.rows()) < 8 * task_cost) return serial_jet(x, v, order);

  Index chunk = static_cast<Index>(std::ceil(task_cost / per_point));
  chunk =
      std::max(chunk, std::min<Index>(x.rows() / 8, 16));  // A block of data serves many points.
  if (chunk > Evaluator::period) chunk -= chunk % Evaluator::period;
  if (x.rows() <= Evaluator::period) chunk = x.rows();  // Then the threads share the rows.
  if (chunk > Evaluator::block) chunk -= chunk % Evaluator::block;
  Jet jet(x.rows(), x.cols(), order);
  for_chunks(x.rows(), chunk, [&](Index begin, Index end) {
    const Index n = end - begin;
    const Jet part =
        serial_jet(x.middleRows(begin, n), order == 2 ? v.middleRows(begin, n) : Points(), order);
    jet.value.segment(begin, n) = part.value;
    jet.gradient.middleRows(begin, n) = part.gradient;
    jet.curvature.middleRows(begin, n) = part.curvature;
  });
  return jet;
}

Points Energy::gradient_alone(const Points& x) const {
  if (!sums_->inner.empty() || actions_.size() > 0) return gradient(x).gradient;
  if (stop_.stop_requested()) throw Cancelled();
  Jet jet(x.rows(), x.cols(), 1);
  for (const auto& line : sums_->lines) line->add_gradient_to(jet, x);
  return std::move(jet.gradient);
}

/// With the model's sums s(x) as further inputs, ∇²E = Jᵀ (∇²lines + Σ ∂E/∂sₖ ∇²sₖ) J.
SparseMatrix Energy::sparse_hessian(const Vector& x) const {
  if (stop_.stop_requested()) throw Cancelled();
  const Index lines = std::ssize(sums_->lines),
              inputs = sums_->coordinates + std::ssize(sums_->inner);
  if (inputs == x.size()) return sums_->hessians()(x, Vector::Ones(lines));

  Points all = widened(x.transpose(), inputs), none;
  all.middleCols(x.size(), actions_.size()) = actions_.transpose().array();
  const std::vector<Jet> inner = forward(sums_->inner, all, none, 1);
  Jet jet(1, inputs, 1);
  for (const auto& line : sums_->lines) line->add_to(jet, all, none, 1);
  backward(inner, jet, 1);
  std::vector<double> weights(lines, 1);
  for (Index k = 0; k < std::ssize(inner); ++k) {
    if (sums_->inner[k]) weights.push_back(jet.gradient(0, sums_->coordinates + k));
  }
  SparseMatrix coupled =
      sums_->hessians()(all.transpose(), Vector::Map(weights.data(), std::ssize(weights)))
          .selfadjointView<Eigen::Lower>();
  const SparseMatrix jacobian = input_jacobian(sums_->inner, inner, sums_->coordinates, x.size());
  // The diagonal entry of a sum is there for form's sake where the sum enters linearly.
  coupled.prune([&](Index i, Index j, double) {
    return i != j || i < sums_->coordinates || sums_->hessians().bends_along(i);
  });
  const SparseMatrix whole = SparseMatrix(jacobian.transpose()) * SparseMatrix(coupled * jacobian);
  return whole.triangularView<Eigen::Lower>();
}

SparseMatrix Energy::mean_hessian(const Points& x) const {
  SparseMatrix sum = sparse_hessian(x.row(0).transpose());
  for (Index i = 1; i < x.rows(); ++i)
    sum.coeffs() += sparse_hessian(x.row(i).transpose()).coeffs();
  return sum / static_cast<double>(x.rows());
}

SparseMatrix Energy::pattern() const {
  SparseMatrix entries = sparse_hessian(Vector::Zero(dimension()));
  entries.coeffs() = 1;
  return entries;
}

Points Energy::hessians(const Points& x) const {
  const Index n = x.rows(), d = x.cols();
  constexpr Index few = 8;  // Products with so few directions are quicker than a new program.
  if (n == 1 && d > few)
    return Matrix(sparse_hessian(x.transpose())).selfadjointView<Eigen::Lower>().toDenseMatrix();
  Points repeated(n * d, d), directions = Points::Zero(n * d, d);
  for (Index j = 0; j < d; ++j) {
    repeated.middleRows(j * n, n) = x;
    directions.col(j).segment(j * n, n) = 1;
  }
  return curvature(repeated, directions).curvature;
}

Quantities::Quantities(const Model& model, const std::vector<Formula>& formulas)
    : sums_(needed_sums(model, formulas, stabilise)),
      inputs_(std::ssize(model.coordinates) + std::ssize(sums_)) {
  std::set<std::string> names;
  for (const Formula& f : formulas) names.merge(variables(f));
  std::erase_if(names, [&](const std::string& name) {  // The program reports these.
    return !model.variables.contains(name) || model.variables.at(name).inputs.size() != 1;
  });
  for (const std::string& name : names) used_.push_back(model.variables.at(name).inputs[0]);
  program_ = Program(formulas, {names.begin(), names.end()});
}

Points Quantities::at_free(const Model& model, const Points& u) const {
  if (std::ranges::any_of(used_, [&](int input) { return input >= u.cols(); }))
    return (*this)(model.own(u));
  Points own(u.rows(), std::ssize(used_));
  for (Index k = 0; const int j : used_)
    own.col(k++) = model.coordinates[j].bounds.own(Array(u.col(j)));
  return program_(own);
}

Points Quantities::operator()(const Points& own) const {
  if (std::ranges::all_of(used_, [&](int input) { return input < own.cols(); }))
    return program_(Points(own(Eigen::all, used_)));
  Points all = widened(own, inputs_), none;
  forward(sums_, all, none, 0);
  return program_(Points(all(Eigen::all, used_)));
}

}  // namespace ritzkit::bayes
