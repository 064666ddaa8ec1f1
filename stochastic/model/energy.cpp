#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/energy_terms.hpp>
#include <ritzkit/stochastic/model/sensitivity.hpp>
#include <ritzkit/stochastic/model/structure.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// Operations that are worth a task of their own: about a tenth of a millisecond.
constexpr double task_cost = 4e5;

/// Calls `work(first, n)` for the points, `lanes` at a time, on all threads if that pays.
void by_lanes(Index points, double cost_of_each, const std::function<void(Index, Index)>& work) {
  constexpr Index lanes = ForwardMap::lanes;
  const auto groups = static_cast<Index>(std::ceil(task_cost / (cost_of_each * lanes)));
  for_chunks(points, groups * lanes, [&](Index begin, Index end) {
    for (Index first = begin; first < end; first += lanes)
      work(first, std::min(lanes, end - first));
  });
}

void put_rows(const Jet& part, Index first, Jet& whole) {
  const Index n = part.value.size();
  whole.value.segment(first, n) = part.value;
  whole.gradient.middleRows(first, n) = part.gradient;
  whole.curvature.middleRows(first, n) = part.curvature;
}

/// Row i + j n is the unit vector along the j-th of the coordinates, for each i below n.
Points unit_directions(Index n, std::span<const int> coordinates, Index dimension) {
  Points directions = Points::Zero(n * std::ssize(coordinates), dimension);
  for (Index j = 0; j < std::ssize(coordinates); ++j)
    directions.col(coordinates[j]).segment(j * n, n) = 1;
  return directions;
}

}  // namespace

Energy::Energy(const Model& model, const EnergyForm& form, std::stop_token stop, Progress progress)
    : terms_(std::make_shared<const EnergyTerms>(model, form)),
      stop_(std::move(stop)),
      progress_(std::move(progress)) {}

Energy Energy::at(const Vector& actions) const {
  Energy fixed = *this;
  fixed.actions_ = actions;
  return fixed;
}

int Energy::dimension() const { return terms_->coordinates - static_cast<int>(actions_.size()); }
double Energy::cost() const { return terms_->cost + dimension(); }
bool Energy::has_kinks() const { return terms_->kinks; }
bool Energy::may_jump() const { return terms_->jumps; }
bool Energy::is_quadratic() const { return terms_->quadratic; }
bool Energy::solves() const { return terms_->node() != nullptr; }

bool Energy::has_dear_hessian() const {
  constexpr double dear = 1e6;  // For a value along each axis; the Hessian is a few times that.
  return solves() && cost() * dimension() > dear;
}

bool Energy::is_prohibitive() const {
  constexpr double milliseconds = 1e7;
  return solves() && cost() > milliseconds;
}

void Energy::report(const std::string& progress) const {
  if (progress_) progress_(progress);
}

Jet Energy::serial_jet(const Points& x, const Points& v, int order, Solved& solved) const {
  if (stop_.stop_requested()) throw Cancelled();
  return terms_->jet(x, actions_, v, order, solved);
}

Jet Energy::jet(const Points& x, const Points& v, int order) const {
  const double per_point = cost() * (1 + order);
  const auto part = [&](Index first, Index n) {
    Solved solved;
    return serial_jet(x.middleRows(first, n), order == 2 ? v.middleRows(first, n) : Points(), order,
                      solved);
  };
  if (solves() && x.rows() == 1) {
    Jet jet;
    terms_->at_one_point(x.transpose(), actions_,
                         [&](Solved& solved) { jet = serial_jet(x, v, order, solved); });
    return jet;
  }
  if (solves()) {
    Jet jet(x.rows(), x.cols(), order);
    by_lanes(x.rows(), per_point,
             [&](Index first, Index n) { put_rows(part(first, n), first, jet); });
    return jet;
  }
  if (per_point * static_cast<double>(x.rows()) < 8 * task_cost) {
    Solved none;
    return serial_jet(x, v, order, none);
  }

  Index chunk = static_cast<Index>(std::ceil(task_cost / per_point));
  chunk =
      std::max(chunk, std::min<Index>(x.rows() / 8, 16));  // A block of data serves many points.
  if (chunk > Evaluator::period) chunk -= chunk % Evaluator::period;
  if (x.rows() <= Evaluator::period) chunk = x.rows();  // Then the threads share the rows.
  if (chunk > Evaluator::block) chunk -= chunk % Evaluator::block;
  Jet jet(x.rows(), x.cols(), order);
  for_chunks(x.rows(), chunk,
             [&](Index begin, Index end) { put_rows(part(begin, end - begin), begin, jet); });
  return jet;
}

Points Energy::gradient_alone(const Points& x) const {
  if (stop_.stop_requested()) throw Cancelled();
  if (std::optional<Points> alone = terms_->gradient_alone(x)) return std::move(*alone);
  return gradient(x).gradient;
}

Jet Energy::columns_at(const Vector& x, std::span<const int> coordinates, Solved& solved) const {
  static_cast<void>(serial_jet(x.transpose(), {}, 0, solved));  // Once, for all directions.
  Jet jet(std::ssize(coordinates), x.size(), 2);
  for (Index first = 0; first < std::ssize(coordinates); first += directions_at_once) {
    const Index n = std::min(directions_at_once, std::ssize(coordinates) - first);
    const Points directions = unit_directions(1, coordinates.subspan(first, n), x.size());
    put_rows(serial_jet(x.transpose().replicate(n, 1), directions, 2, solved), first, jet);
  }
  return jet;
}

Jet Energy::hessian_columns(const Points& x, const std::vector<int>& coordinates) const {
  const Index n = x.rows(), k = std::ssize(coordinates);
  if (!solves()) return curvature(x.replicate(k, 1), unit_directions(n, coordinates, x.cols()));

  Jet jet(n * k, x.cols(), 2);
  if (n == 1) {
    terms_->at_one_point(x.transpose(), actions_, [&](Solved& solved) {
      jet = columns_at(x.transpose(), coordinates, solved);
    });
  } else if (k >= ForwardMap::lanes) {  // The lanes run over the directions.
    for_chunks(n, 1, [&](Index i, Index /*end*/) {
      Solved solved;
      const Jet part = columns_at(x.row(i).transpose(), coordinates, solved);
      const auto rows = Eigen::seqN(i, k, n);
      jet.value(rows) = part.value;
      jet.gradient(rows, Eigen::all) = part.gradient;
      jet.curvature(rows, Eigen::all) = part.curvature;
    });
  } else {
    by_lanes(n, 3 * cost() * static_cast<double>(k), [&](Index first, Index count) {
      Solved solved;
      for (Index j = 0; j < k; ++j) {
        const Points direction =
            unit_directions(count, std::span(coordinates).subspan(j, 1), x.cols());
        put_rows(serial_jet(x.middleRows(first, count), direction, 2, solved), first + j * n, jet);
      }
    });
  }
  return jet;
}

Points Energy::hessians(const Points& x) const {
  constexpr Index few = 8;  // Products with so few directions are quicker than a new program.
  const bool all_fed = std::ssize(fed()) == x.cols();
  if (x.rows() == 1 && x.cols() > few && !all_fed)
    return Matrix(sparse_hessian(x.transpose())).selfadjointView<Eigen::Lower>().toDenseMatrix();
  return hessian_columns(x, all_but({}, static_cast<int>(x.cols()))).curvature;
}

std::span<const int> Energy::fed() const {
  return {terms_->fed.begin(), std::ranges::lower_bound(terms_->fed, dimension())};
}

/// The observables do not depend on the other coordinates, so among those it is as sparse as ever.
SparseMatrix Energy::with_fed_columns(const Vector& x, const Points& columns,
                                      Solved& solved) const {
  std::vector<bool> is_fed(x.size());
  for (const int j : fed()) is_fed[j] = true;
  std::vector<Eigen::Triplet<double>> entries;
  for (Index k = 0; const int j : fed()) {
    for (int i = 0; i < x.size(); ++i) {
      if (i >= j || !is_fed[i]) entries.emplace_back(std::max(i, j), std::min(i, j), columns(k, i));
    }
    ++k;
  }
  if (std::ssize(fed()) < x.size()) {
    const SparseMatrix others = terms_->hessian(x, actions_, solved);
    for (int j = 0; j < x.size(); ++j) {
      for (SparseMatrix::InnerIterator entry(others, j); entry && !is_fed[j]; ++entry) {
        if (!is_fed[entry.row()]) entries.emplace_back(entry.index(), j, entry.value());
      }
    }
  }
  SparseMatrix hessian(x.size(), x.size());
  hessian.setFromTriplets(entries.begin(), entries.end());
  return hessian;
}

SparseMatrix Energy::sparse_hessian(const Vector& x) const {
  if (stop_.stop_requested()) throw Cancelled();
  if (Solved none; !solves()) return terms_->hessian(x, actions_, none);
  SparseMatrix hessian;
  terms_->at_one_point(x, actions_, [&](Solved& solved) {
    hessian = with_fed_columns(x, columns_at(x, fed(), solved).curvature, solved);
  });
  return hessian;
}

SparseMatrix Energy::gauss_newton(const Vector& x) const {
  if (!solves() || terms_->node()->is_linear()) return sparse_hessian(x);
  SparseMatrix hessian;
  terms_->at_one_point(x, actions_, [&](Solved& solved) {
    static_cast<void>(serial_jet(x.transpose(), {}, 0, solved));
    // With ∂E/∂θ taken for zero, the curvature of θ(x) is left out too.
    const Index parameters = terms_->node()->parameters();
    Solved linear{linearised(solved.solution, parameters), Points::Zero(1, parameters)};
    hessian = with_fed_columns(x, columns_at(x, fed(), linear).curvature, solved);
  });
  return hessian;
}

SparseMatrix Energy::mean_hessian(const Points& x) const {
  SparseMatrix sum = gauss_newton(x.row(0).transpose());
  for (Index i = 1; i < x.rows(); ++i) sum.coeffs() += gauss_newton(x.row(i).transpose()).coeffs();
  return sum / static_cast<double>(x.rows());
}

SparseMatrix Energy::pattern() const {
  const Vector origin = Vector::Zero(dimension());
  Solved solved;
  SparseMatrix entries =
      solves() ? with_fed_columns(origin, Points::Zero(std::ssize(fed()), dimension()), solved)
               : sparse_hessian(origin);
  entries.coeffs() = 1;
  return entries;
}

Quantities::Quantities(const Model& model, const std::vector<Formula>& formulas)
    : inner_(std::make_shared<const Intermediates>(model, formulas, stabilise)) {
  std::set<std::string> names;
  for (const Formula& f : formulas) names.merge(variables(f));
  std::erase_if(names, [&](const std::string& name) {  // The program reports these.
    return !model.variables.contains(name) || model.variables.at(name).inputs.size() != 1;
  });
  for (const std::string& name : names)
    used_.push_back(model.place_of(model.variables.at(name).inputs[0]));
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
  Points used(own.rows(), std::ssize(used_));
  const auto fill = [&](Index first, Index n) {
    Points all = Points::Zero(n, inner_->inputs()), none;
    all.leftCols(own.cols()) = own.middleRows(first, n);
    Solved solved;
    inner_->forward(all, none, 0, solved);
    used.middleRows(first, n) = all(Eigen::all, used_);
  };
  if (inner_->node()) {
    by_lanes(own.rows(), inner_->node()->cost(), fill);
  } else {
    fill(0, own.rows());
  }
  return program_(used);
}

}  // namespace ritzkit::bayes
