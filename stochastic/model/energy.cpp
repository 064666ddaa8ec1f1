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

Points Energy::hessians(const Points& x) const {
  const Index n = x.rows(), d = x.cols();
  if (n == 1 && d > 8 && d == sums_->coordinates && sums_->inner.empty()) {
    if (stop_.stop_requested()) throw Cancelled();
    Matrix sum = Matrix::Zero(d, d);
    for (const auto& line : sums_->lines) sum += line->hessian(x.transpose());
    return sum;
  }
  Points repeated(n * d, d), directions = Points::Zero(n * d, d);
  for (Index j = 0; j < d; ++j) {
    repeated.middleRows(j * n, n) = x;
    directions.col(j).segment(j * n, n) = 1;
  }
  return curvature(repeated, directions).curvature;
}

Quantities::Quantities(const Model& model, const std::vector<Formula>& formulas)
    : sums_(needed_sums(model, formulas, stabilise)) {
  std::vector<std::string> inputs;
  for (const Coordinate& c : model.coordinates) inputs.push_back(c.name);
  while (inputs.size() < model.coordinates.size() + sums_.size()) {
    inputs.push_back(sum_name(static_cast<int>(inputs.size())));
  }
  program_ = Program(formulas, inputs);
}

Points Quantities::operator()(const Points& own) const {
  Points all = widened(own, program_.inputs()), none;
  forward(sums_, all, none, 0);
  return program_(all);
}

}  // namespace ritzkit::bayes
