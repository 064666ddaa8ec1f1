#include <ritzkit/stochastic/model/intermediates.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// Adds to `inputs` the sums that the formulas have, and `first_observable` for any observable.
void add_intermediates(const Model& model, const std::vector<Formula>& formulas,
                       std::set<int>& inputs) {
  for (const Formula& node : nodes(formulas)) {
    if (node.op() != Op::variable || !model.variables.contains(node.name())) continue;
    const Variable& variable = model.variables.at(node.name());
    if (variable.is_data() || variable.inputs[0] < std::ssize(model.coordinates)) continue;
    inputs.insert(std::min(variable.inputs[0], first_observable));
  }
}

}  // namespace

std::shared_ptr<const RowSum> sum_of(const Model& model, const Line& line, bool small_quadratic) {
  Rows rows = prepare(line, model.variables);
  for (std::vector<int>& by_row : rows.inputs) {
    for (int& input : by_row) input = model.place_of(input);
  }
  return std::make_shared<RowSum>(std::move(rows), small_quadratic);
}

Intermediates::Intermediates(const Model& model, std::vector<Formula> formulas, const Adapt& adapt,
                             bool always_solve)
    : coordinates_(std::ssize(model.coordinates)),
      inputs_(model.place_of(first_observable)),
      sums_(model.sums.size()) {
  std::set<int> needed, for_theta;
  add_intermediates(model, formulas, needed);
  if (model.forward) add_intermediates(model, model.forward->theta, for_theta);
  if (!for_theta.empty()) sums_before_node_ = *for_theta.rbegin() - coordinates_ + 1;
  const auto add_sums = [&](Index begin, Index end) {
    for (Index k = end - 1; k >= begin; --k) {
      if (!needed.contains(static_cast<int>(coordinates_ + k))) continue;
      const Line& sum = model.sums[k];
      add_intermediates(model, {sum.term}, needed);
      sums_[k] = sum_of(model, {adapt(sum.term), sum.rows});
    }
  };
  add_sums(sums_before_node_, std::ssize(sums_));
  if (always_solve || needed.contains(first_observable)) {
    std::vector<Formula> theta;
    std::ranges::transform(model.forward->theta, std::back_inserter(theta), adapt);
    node_.emplace(model, theta);
    needed.merge(for_theta);
    inputs_ = model.input_count();
  }
  add_sums(0, sums_before_node_);
}

Intermediates::Trace Intermediates::forward(Points& x, Points& v, int order, Solved& solved) const {
  Trace trace{std::vector<Jet>(sums_.size())};
  const auto through_sums = [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) {
      if (!sums_[k]) continue;
      Jet& sum = trace.sums[k] = Jet(x.rows(), x.cols(), order);
      sums_[k]->add_to(sum, x, v, order);
      x.col(coordinates_ + k) = sum.value;
      if (order == 2) v.col(coordinates_ + k) = (sum.gradient * v).rowwise().sum().eval();
    }
  };
  through_sums(0, sums_before_node_);
  if (node_) trace.theta_rates = node_->forward(x, v, order, solved);
  through_sums(sums_before_node_, std::ssize(sums_));
  return trace;
}

void Intermediates::backward(const Points& x, const Points& v, int order, const Trace& trace,
                             Solved& solved, Jet& jet) const {
  if (order == 0) return;
  const auto through_sums = [&](Index begin, Index end) {
    for (Index k = end - 1; k >= begin; --k) {
      if (!sums_[k]) continue;
      const Jet& sum = trace.sums[k];
      const Array slope = jet.gradient.col(coordinates_ + k);
      jet.gradient += sum.gradient.colwise() * slope;
      if (order < 2) continue;
      const Array change = jet.curvature.col(coordinates_ + k);
      jet.curvature += sum.curvature.colwise() * slope + sum.gradient.colwise() * change;
    }
  };
  through_sums(sums_before_node_, std::ssize(sums_));
  if (node_) node_->backward(x, v, trace.theta_rates, order, solved, jet);
  through_sums(0, sums_before_node_);
}

SparseMatrix Intermediates::jacobian(const Trace& trace, Index free) const {
  std::vector<std::map<int, double>> rows(inputs_);
  for (int j = 0; j < free; ++j) rows[j][j] = 1;
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    if (!sums_[k]) continue;
    std::set<int> inputs;
    for (const std::vector<int>& by_row : sums_[k]->rows().inputs)
      inputs.insert(by_row.begin(), by_row.end());
    for (const int input : inputs) {
      for (const auto& [j, slope] : rows[input])
        rows[coordinates_ + k][j] += trace.sums[k].gradient(0, input) * slope;
    }
  }
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (const auto& [j, slope] : rows[i]) entries.emplace_back(i, j, slope);
  }
  SparseMatrix jacobian(inputs_, free);
  jacobian.setFromTriplets(entries.begin(), entries.end());
  return jacobian;
}

}  // namespace ritzkit::bayes
