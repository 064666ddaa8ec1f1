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

std::vector<Formula> slopes(const Formula& f, const std::vector<std::string>& names) {
  const std::set<std::string> wanted(names.begin(), names.end());
  std::map<std::string, Formula> by_name =
      reverse_gradient(f, [&](const std::string& name) { return wanted.contains(name); });
  std::vector<Formula> in_order;
  for (const std::string& name : names) in_order.push_back(by_name[name]);
  return in_order;
}

using Lanes = Eigen::Array<double, Evaluator::period, 1>;

void add_lanes(const double* from, Index n, double* to) {
  Index i = 0;
  for (; i + 8 <= n; i += 8) Lanes::Map(to + i) += Lanes::Map(from + i);
  for (; i < n; ++i) to[i] += from[i];
}

}  // namespace

Jet::Jet(Index points, Index inputs, int order)
    : value(Array::Zero(points)),
      gradient(Points::Zero(points, order >= 1 ? inputs : 0)),
      curvature(Points::Zero(points, order >= 2 ? inputs : 0)) {}

void Jet::operator+=(const Jet& other) {
  value += other.value;
  gradient += other.gradient;
  curvature += other.curvature;
}

void load_data(Evaluator& evaluator, const Rows& rows, Index first, Index n) {
  for (int j = 0; j < rows.data.cols(); ++j) {
    std::copy_n(&rows.data(first, j), n,
                evaluator.varying(static_cast<int>(rows.inputs.size()) + j));
  }
}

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
  Index begin, end;  ///< Rows.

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
    : rows_(std::move(rows)),
      one_program_(small_quadratic),
      indexed_(
          std::ranges::any_of(rows_.inputs, [](const auto& by_row) { return by_row.size() > 1; })) {
  const int first = one_program_ ? 2 : 0;
  programs_[first] = compile(first);
}

Program RowSum::compile(int order) const {
  const std::vector<std::string> unknowns(rows_.names.begin(),
                                          rows_.names.begin() + std::ssize(rows_.inputs));
  std::vector<std::string> inputs = rows_.names;
  std::vector<Formula> outputs{order == gradient_alone ? Formula(0) : rows_.term};
  if (order >= 1) {
    if (gradient_.empty()) gradient_ = slopes(rows_.term, unknowns);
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
    std::ranges::copy(slopes(slope, unknowns), std::back_inserter(outputs));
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
  add_with(one_program_ ? 2 : order, jet, x, v, order);
}

void RowSum::add_gradient_to(Jet& jet, const Points& x) const {
  add_with(one_program_ ? 2 : gradient_alone, jet, x, {}, 1);
}

void RowSum::add_with(int program, Jet& jet, const Points& x, const Points& v, int order) const {
  constexpr Index few_rows = 32;
  // Along the rows, what depends on scalar parameters alone is computed once a block, and the data
  // are read as they lie. But an input that differs from row to row is fetched for one lane only.
  const bool many_rows = rows_.count > std::min<Index>(x.rows(), few_rows);
  const bool in_vectors =
      x.rows() % Evaluator::period == 0 && many_rows && (indexed_ || rows_.count < 2 * few_rows);
  const auto add_rows = [&](Jet& sum, Index begin, Index end) {
    Evaluator evaluator = borrow(program);
    const Pass pass{evaluator,
                    sum,
                    x,
                    v,
                    order,
                    static_cast<int>(rows_.inputs.size()),
                    static_cast<int>(rows_.names.size()),
                    begin,
                    end};
    if (in_vectors) {
      for (Index point = 0; point < x.rows(); point += Evaluator::period) along_both(pass, point);
    } else if (many_rows) {
      along_rows(pass);
    } else {
      along_points(pass);
    }
    give_back(std::move(evaluator), program);
  };
  if (rows_.count <= rows_per_task(rows_.count)) return add_rows(jet, 0, rows_.count);
  jet += sum_chunks<Jet>(rows_.count, rows_per_task(rows_.count), [&](Index begin, Index end) {
    Jet part(x.rows(), x.cols(), order);
    add_rows(part, begin, end);
    return part;
  });
}

/// Each row takes one vector register, whose lanes are the points from `point` on.
void RowSum::along_both(const Pass& pass, Index point) const {
  constexpr int width = Evaluator::period;
  Evaluator& evaluator = pass.evaluator;
  const auto at = [point](auto& points, int input) { return Lanes::Map(&points(point, input)); };
  const auto total = [](const auto& output) {
    Lanes sum = Lanes::Zero();
    for (Index i = 0; i < output.size(); i += width) sum += Lanes::MapAligned(output.data() + i);
    return sum;
  };
  for (int k = 0; k < pass.unknowns; ++k) {
    if (rows_.inputs[k].size() > 1) continue;
    pass.for_inputs(k, [&](int slot, const Points& from) {
      Lanes::MapAligned(evaluator.periodic(slot)) = at(from, rows_.inputs[k][0]);
    });
  }
  for (Index first = pass.begin; first < pass.end; first += Evaluator::block / width) {
    const Index n = std::min<Index>(Evaluator::block / width, pass.end - first);
    for (int k = 0; k < pass.unknowns; ++k) {
      if (rows_.inputs[k].size() == 1) continue;
      const int* inputs = &rows_.inputs[k][first];
      pass.for_inputs(k, [&](int slot, const Points& from) {
        double* lanes = evaluator.varying(slot);
        for (Index r = 0; r < n; ++r) Lanes::MapAligned(lanes + r * width) = at(from, inputs[r]);
      });
    }
    for (int j = 0; j < rows_.data.cols(); ++j) {
      const double* column = &rows_.data(first, j);
      double* lanes = evaluator.varying(pass.unknowns + j);
      for (Index r = 0; r < n; ++r) Lanes::MapAligned(lanes + r * width).setConstant(column[r]);
    }
    evaluator.run(static_cast<int>(n * width));
    Lanes::Map(&pass.jet.value(point)) += total(evaluator.output(0));
    for (int k = 0; k < pass.unknowns; ++k) {
      const std::vector<int>& inputs = rows_.inputs[k];
      pass.for_outputs(k, [&](const auto& output, Points& to) {
        if (inputs.size() == 1) {
          at(to, inputs[0]) += total(output);
          return;
        }
        for (Index r = 0; r < n; ++r)
          at(to, inputs[first + r]) += Lanes::MapAligned(output.data() + r * width);
      });
    }
  }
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
            std::copy_n(&from(first, rows_.input(k, row + r)), n, lanes + r * n);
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
            add_lanes(output.data() + r * n, n, &to(first, rows_.input(k, row + r)));
          });
        }
      }
    }
  }
}

void RowSum::along_rows(const Pass& pass) const {
  Evaluator& evaluator = pass.evaluator;
  for (Index first = pass.begin; first < pass.end; first += Evaluator::block) {
    const Index n = std::min<Index>(Evaluator::block, pass.end - first);
    load_data(evaluator, rows_, first, n);
    for (Index point = 0; point < pass.x.rows(); ++point) {
      for (int k = 0; k < pass.unknowns; ++k) {
        pass.for_inputs(k, [&](int slot, const Points& from) {
          load_unknown(evaluator, slot, rows_.inputs[k], first, n,
                       [&](int j) { return from(point, j); });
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
