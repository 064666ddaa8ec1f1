#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/model/row_sum.hpp>

#include <algorithm>
#include <atomic>

namespace ritzkit::bayes {

namespace {

std::size_t thread_number() {
  static std::atomic<std::size_t> count;
  thread_local const std::size_t number = count++;
  return number;
}

/// Gives a slot the values of an unknown in n rows: one for all, or that of each row's own input.
template <class ValueOf>
void load(Evaluator& evaluator, int slot, const std::vector<int>& inputs, Index first, Index n,
          const ValueOf& value) {
  if (inputs.size() == 1) return evaluator.set(slot, value(inputs[0]));
  double* lanes = evaluator.varying(slot);
  for (Index i = 0; i < n; ++i) lanes[i] = value(inputs[first + i]);
}

void add_lanes(const double* from, Index n, double* to) {
  using Lanes = Eigen::Array<double, 8, 1>;
  Index i = 0;
  for (; i + 8 <= n; i += 8) Lanes::Map(to + i) += Lanes::Map(from + i);
  for (; i < n; ++i) to[i] += from[i];
}

}  // namespace

Jet::Jet(Index points, Index inputs, int order)
    : value(Array::Zero(points)),
      gradient(Points::Zero(points, order >= 1 ? inputs : 0)),
      curvature(Points::Zero(points, order >= 2 ? inputs : 0)) {}

/// One call of `add_to`. With m unknowns, the program reads them, the data and then their m
/// directions. It writes the value, the m first derivatives and the m second.
struct RowSum::Pass {
  Evaluator& evaluator;
  Jet& jet;
  const Points& x;
  const Points& v;
  int order;
  int unknowns;
  int first_direction;

  /// Calls `work(the program's input, the array that it comes from)` for an unknown.
  template <class Work>
  void for_inputs(int unknown, const Work& work) const {
    work(unknown, x);
    if (order == 2) work(first_direction + unknown, v);
  }

  /// Calls `work(the program's output, the array that it goes to)` for an unknown.
  template <class Work>
  void for_outputs(int unknown, const Work& work) const {
    if (order >= 1) work(evaluator.output(1 + unknown), jet.gradient);
    if (order == 2) work(evaluator.output(1 + unknowns + unknown), jet.curvature);
  }
};

RowSum::RowSum(Rows rows, bool small_quadratic)
    : rows_(std::move(rows)), one_program_(small_quadratic) {
  const int first = one_program_ ? 2 : 0;
  programs_[first] = compile(first);
}

Program RowSum::compile(int order) const {
  const std::vector<std::string> unknowns(rows_.names.begin(),
                                          rows_.names.begin() + std::ssize(rows_.inputs));
  std::vector<std::string> inputs = rows_.names;
  std::vector<Formula> outputs{rows_.term};
  if (order >= 1) {
    if (gradient_.empty()) gradient_ = gradient(rows_.term, unknowns);
    outputs.insert(outputs.end(), gradient_.begin(), gradient_.end());
  }
  if (order == 2) {  // ∇²f v is the gradient of the slope of f along v.
    Formula slope;
    std::map<std::string, Formula> moved;
    for (std::size_t k = 0; k < unknowns.size(); ++k) {
      const Formula v = Formula::variable(inputs.emplace_back("direction # " + unknowns[k]));
      if (unknowns.size() <= 3) {
        slope = slope + gradient_[k] * v;
      } else {  // As d/dt f(x + t v) at t = 0, its gradient takes m operations rather than m².
        moved[unknowns[k]] = Formula::variable(unknowns[k]) + Formula::variable("#") * v;
      }
    }
    if (!moved.empty())
      slope = substitute(derivative(substitute(rows_.term, moved), "#"), {{"#", 0}});
    std::ranges::copy(gradient(slope, unknowns), std::back_inserter(outputs));
  }
  return {outputs, inputs};
}

double RowSum::cost() const {
  const int operations = one_program_ ? programs_[2]->operations() : programs_[0]->operations();
  return static_cast<double>(rows_.count) * (operations + 4);
}

Evaluator RowSum::borrow(int order) const {
  Shelf& shelf = shelves_[thread_number() % shelves_.size()];
  if (const std::scoped_lock lock(shelf.mutex); !shelf.idle[order].empty()) {
    Evaluator evaluator = std::move(shelf.idle[order].back());
    shelf.idle[order].pop_back();
    return evaluator;
  }
  const std::scoped_lock lock(compiling_);
  if (!programs_[order]) programs_[order] = compile(order);
  return Evaluator(*programs_[order]);
}

void RowSum::give_back(Evaluator evaluator, int order) const {
  Shelf& shelf = shelves_[thread_number() % shelves_.size()];
  const std::scoped_lock lock(shelf.mutex);
  shelf.idle[order].push_back(std::move(evaluator));
}

void RowSum::add_to(Jet& jet, const Points& x, const Points& v, int order) const {
  const int compiled = one_program_ ? 2 : order;
  Evaluator evaluator = borrow(compiled);
  const Pass pass{evaluator,
                  jet,
                  x,
                  v,
                  order,
                  static_cast<int>(rows_.inputs.size()),
                  static_cast<int>(rows_.names.size())};
  // Along the rows, what depends on scalar parameters alone is computed once a block.
  rows_.count > std::min<Index>(x.rows(), 32) ? along_rows(pass) : along_points(pass);
  give_back(std::move(evaluator), compiled);
}

Matrix RowSum::hessian(const Vector& x) const {
  const Index unknowns = std::ssize(rows_.inputs);
  if (unknowns == 0) return Matrix::Zero(x.size(), x.size());
  return sum_chunks<Matrix>(
      unknowns, cost() < 2e4 ? unknowns : (unknowns + 7) / 8, [&](Index begin, Index end) {
        return hessian_columns(x, static_cast<int>(begin), static_cast<int>(end));
      });
}

/// In every row at once, the direction is that of the row's l-th unknown.
Matrix RowSum::hessian_columns(const Vector& x, int first_unknown, int end) const {
  const int m = static_cast<int>(rows_.inputs.size()),
            directions = static_cast<int>(rows_.names.size());
  Evaluator evaluator = borrow(2);
  Matrix sum = Matrix::Zero(x.size(), x.size());
  for (Index first = 0; first < rows_.count; first += Evaluator::block) {
    const Index n = std::min<Index>(Evaluator::block, rows_.count - first);
    load_data(evaluator, first, n);
    for (int k = 0; k < m; ++k)
      load(evaluator, k, rows_.inputs[k], first, n, [&](int j) { return x(j); });
    for (int l = first_unknown; l < end; ++l) {
      for (int k = 0; k < m; ++k) evaluator.set(directions + k, k == l);
      evaluator.run(static_cast<int>(n));
      for (int k = 0; k < m; ++k) {
        const auto output = evaluator.output(1 + m + k);
        if (rows_.inputs[k].size() == 1 && rows_.inputs[l].size() == 1) {
          sum(input(k, 0), input(l, 0)) += output.sum();
          continue;
        }
        for (Index i = 0; i < n; ++i) sum(input(k, first + i), input(l, first + i)) += output(i);
      }
    }
  }
  give_back(std::move(evaluator), 2);
  return sum;
}

int RowSum::input(int unknown, Index row) const {
  const std::vector<int>& inputs = rows_.inputs[unknown];
  return inputs[inputs.size() == 1 ? 0 : row];
}

void RowSum::load_data(Evaluator& evaluator, Index first, Index n) const {
  for (int j = 0; j < rows_.data.cols(); ++j)
    std::copy_n(&rows_.data(first, j), n,
                evaluator.varying(static_cast<int>(rows_.inputs.size()) + j));
}

/// The lanes run over the points. If there are few, several rows share a block.
void RowSum::along_points(const Pass& pass) const {
  Evaluator& evaluator = pass.evaluator;
  for (Index first = 0; first < pass.x.rows(); first += Evaluator::block) {
    const Index n = std::min<Index>(Evaluator::block, pass.x.rows() - first);
    for (Index row = 0, count = 0; row < rows_.count; row += count) {
      count = std::min(Evaluator::block / n, rows_.count - row);
      for (int k = 0; k < pass.unknowns; ++k) {
        if (row > 0 && rows_.inputs[k].size() == 1) continue;
        pass.for_inputs(k, [&](int slot, const Points& from) {
          double* lanes = evaluator.varying(slot);
          for (Index r = 0; r < count; ++r)
            std::copy_n(&from(first, input(k, row + r)), n, lanes + r * n);
        });
      }
      for (int j = 0; j < rows_.data.cols(); ++j) {
        if (count == 1) evaluator.set(pass.unknowns + j, rows_.data(row, j));
        for (Index r = 0; r < count && count > 1; ++r) {
          std::fill_n(evaluator.varying(pass.unknowns + j) + r * n, n, rows_.data(row + r, j));
        }
      }
      evaluator.run(static_cast<int>(count * n));
      for (Index r = 0; r < count; ++r) {
        add_lanes(evaluator.output(0).data() + r * n, n, &pass.jet.value(first));
        for (int k = 0; k < pass.unknowns; ++k) {
          pass.for_outputs(k, [&](const auto& output, Points& to) {
            add_lanes(output.data() + r * n, n, &to(first, input(k, row + r)));
          });
        }
      }
    }
  }
}

void RowSum::along_rows(const Pass& pass) const {
  Evaluator& evaluator = pass.evaluator;
  for (Index first = 0; first < rows_.count; first += Evaluator::block) {
    const Index n = std::min<Index>(Evaluator::block, rows_.count - first);
    load_data(evaluator, first, n);
    for (Index point = 0; point < pass.x.rows(); ++point) {
      for (int k = 0; k < pass.unknowns; ++k) {
        pass.for_inputs(k, [&](int slot, const Points& from) {
          load(evaluator, slot, rows_.inputs[k], first, n, [&](int j) { return from(point, j); });
        });
      }
      evaluator.run(static_cast<int>(n));
      pass.jet.value(point) += evaluator.output(0).sum();
      for (int k = 0; k < pass.unknowns; ++k) {
        const std::vector<int>& inputs = rows_.inputs[k];
        pass.for_outputs(k, [&](const auto& output, Points& to) {
          if (inputs.size() == 1) return void(to(point, inputs[0]) += output.sum());
          for (Index i = 0; i < n; ++i) to(point, inputs[first + i]) += output(i);
        });
      }
    }
  }
}

}  // namespace ritzkit::bayes
