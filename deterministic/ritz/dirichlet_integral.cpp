#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/ritz/dirichlet_integral.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Term = DirichletIntegral::Term;
constexpr Index largest_chunk = 1024;

Term interior_term(const PosedProblem& problem, Piece piece, Principle principle) {
  const Rule& rule = piece.rule;
  const auto weighted = [&](const Formula& f, const char* what) -> Array {
    return f.is(0) ? Array() : rule.weights * finite_values(f, what, problem, rule.points);
  };
  Term term;
  if (!problem.conductivity.is(0))
    term.k = positive_conductivity(problem, rule.points) * rule.weights;
  term.c = weighted(problem.reaction, "the reaction");
  if (principle == Principle::ritz && !problem.source.is(0)) {
    term.load = weighted(problem.source, "the source");
  }
  term.piece = std::move(piece);
  return term;
}

Term boundary_term(const PosedProblem& problem, Piece piece) {
  const Condition& condition = problem.conditions[piece.part];
  const auto weighted = [&](const Formula& f) -> Array {
    return piece.rule.weights *
           finite_values(f, "the boundary condition", problem, with_normals(piece));
  };
  Term term;
  if (condition.natural) {
    term.load = weighted(condition.value);
    if (!condition.transfer.is(0)) term.c = weighted(condition.transfer);
  } else {
    term.load = Points::Zero(piece.rule.size(), 1 + piece.normals.cols());
    term.load.rightCols(piece.normals.cols()) =
        piece.normals.colwise() * weighted(condition.value * problem.conductivity);
  }
  term.piece = std::move(piece);
  return term;
}

/// The maps that take a tensor of coefficients to one component of φ on a product rule, or back.
std::vector<Matrix> axis_maps(const Term& term, int component, Index m, bool back) {
  std::vector<Matrix> maps;
  for (int axis = 0; axis < std::ssize(term.tables); ++axis) {
    maps.emplace_back(factor_of(term.tables, axis, component).leftCols(m));
    if (!back) maps.back().transposeInPlace();
  }
  return maps;
}

/// One function's share of the sums, from a chunk of a term's points. `exact` may be empty.
Assessment assess_rows(const Term& term, const Points& sum, const Points& exact, Index begin,
                       bool without_lift) {
  using Chunk = Eigen::Array<double, Eigen::Dynamic, 1, 0, largest_chunk>;
  const Index n = std::min(largest_chunk, sum.rows() - begin);
  const auto rows = [&](const auto& array, Index column = 0) {
    return array.col(column).segment(begin, n);
  };
  Assessment found;
  const auto add = [&](const Chunk& parts) {
    found.functional += parts.sum();
    found.magnitude += parts.abs().sum();
  };
  for (Index a = 0; a < sum.cols(); ++a) {
    const Chunk phi = rows(term.lift, a) + rows(sum, a);
    const Array& weights = a == 0 ? term.c : term.k;
    if (a < term.load.cols()) add(-2 * rows(term.load, a) * phi);
    if (weights.size() > 0 && without_lift) {
      add(rows(weights) * rows(sum, a) * (phi + rows(term.lift, a)));
    } else if (weights.size() > 0) {
      add(rows(weights) * phi.square());
    }
    if (a > 0 && weights.size() > 0) found.energy += (rows(weights) * phi.square()).sum();
    if (exact.size() == 0) continue;
    const Chunk squared = (phi - rows(exact, a)).square();
    if (weights.size() > 0) found.gap += (rows(weights) * squared).sum();
    if (a == 0 && term.k.size() > 0) {
      found.l2_squared += (rows(term.piece.rule.weights) * squared).sum();
    }
  }
  return found;
}

/// Σ AᵢΦᵢ on a term's product rule, written into the columns of `sum`.
void combine(const TrialSpace& space, const Term& term, const Vector& coefficients, Points& sum) {
  const Vector tensor = space.to_tensor(coefficients);
  for (int a = 0; a < sum.cols(); ++a) {
    sum.col(a) = contract(axis_maps(term, a, space.per_axis(tensor.size()), false), tensor);
  }
}

void add_to(Assessment& sum, const Assessment& part) {
  sum.functional += part.functional;
  sum.magnitude += part.magnitude;
  sum.energy += part.energy;
  sum.gap += part.gap;
  sum.l2_squared += part.l2_squared;
}

struct Assessments {
  std::vector<Assessment> each;

  Assessments& operator+=(const Assessments& other) {
    for (std::size_t i = 0; i < each.size(); ++i) add_to(each[i], other.each[i]);
    return *this;
  }
};

}  // namespace

DirichletIntegral::DirichletIntegral(const PosedProblem& problem, const TrialSpace& space,
                                     Principle principle, int level, std::stop_token stop)
    : problem_(problem), space_(space), stop_(std::move(stop)) {
  Resolution resolution =
      resolution_for(problem, {space.basis().resolution, space.lift().resolution}, level);
  for (Piece& piece : interior_rule(problem.domain, resolution)) {
    add(interior_term(problem, std::move(piece), principle));
  }
  const auto counts = [&](const Condition& c) {
    return c.natural ? !c.value.is(0) || !c.transfer.is(0) : principle == Principle::trefftz;
  };
  if (std::ranges::any_of(problem.conditions, counts)) {
    for (const Condition& c : problem.conditions) {
      for (const Formula& level_set : all_switches({c.value, c.transfer})) {
        const auto is_normal = [](const std::string& name) { return name.size() > 1; };
        if (counts(c) && std::ranges::none_of(variables(level_set), is_normal)) {
          resolution.switches.push_back(level_set);
        }
      }
    }
    for (Piece& piece : boundary_rule(problem.domain, resolution)) {
      if (counts(problem.conditions[piece.part])) add(boundary_term(problem, std::move(piece)));
    }
  }
  if (principle == Principle::trefftz) return;
  for (const PointLoad& load : problem.loads) {
    add({.piece = {{Points::Constant(1, 1, load.at), Array::Ones(1)}},
         .load = Points::Constant(1, 1, load.value)});
  }
}

/// Keeps a term on a product rule whole, and cuts any other into chunks.
void DirichletIntegral::add(Term term) {
  if (stop_.stop_requested()) throw Cancelled();
  complete_ = complete_ && term.piece.complete;
  const Rule& rule = term.piece.rule;
  term.lift = space_.lift_at(rule.points);
  if (term.k.size() == 0 && term.load.cols() == 1) term.lift.conservativeResize(Eigen::NoChange, 1);
  if (space_.basis().is_product() && !term.piece.axes.empty()) {
    for (int axis = 0; const Rule& factor : term.piece.axes) {
      term.tables.push_back(space_.axis_tables(axis++, factor.points.col(0)));
    }
    terms_.push_back(std::move(term));
    return;
  }
  // The table of a small basis should stay in the cache, and a large K be passed over seldom.
  const Index n = space_.size();
  const bool tabulated = !(regrids() && space_.separates());
  Index chunk = 512;
  if (n > 60 && tabulated) chunk = 128;
  if (n > 800 && !regrids()) chunk = largest_chunk;
  for (Index begin = 0; begin < rule.size(); begin += chunk) {
    const auto cut = [&]<class Numbers>(const Numbers& all) {
      return all.size() == 0 ? all
                             : Numbers(all.middleRows(begin, std::min(chunk, all.rows() - begin)));
    };
    terms_.push_back({{{cut(rule.points), cut(rule.weights)}},
                      cut(term.k),
                      cut(term.c),
                      cut(term.load),
                      cut(term.lift)});
  }
}

std::unique_ptr<NestedSystems> DirichletIntegral::systems(const SolverOptions& /*solver*/) const {
  return std::make_unique<Factorisation>(*this);
}

Vector DirichletIntegral::load() const {
  return sum_over_terms<Vector>(8, [&](const Term& term) -> Vector {
    Points pull = Points::Zero(term.lift.rows(), term.lift.cols());
    if (term.load.size() > 0) pull.leftCols(term.load.cols()) = term.load;
    for (Index a = 0; a < pull.cols(); ++a) {
      const Array& weights = a == 0 ? term.c : term.k;
      if (weights.size() > 0) pull.col(a) -= weights * term.lift.col(a);
    }
    return integrate(term, pull);
  });
}

Vector DirichletIntegral::volumes() const {
  return sum_over_terms<Vector>(8, [&](const Term& term) -> Vector {
    const bool inside = term.k.size() > 0;
    return inside ? integrate(term, term.piece.rule.weights) : Vector::Zero(space_.size());
  });
}

Vector DirichletIntegral::integrate(const Term& term, const Points& weights) const {
  if (term.tables.empty()) return space_.integrate(term.piece.rule.points, weights.reshaped());
  const int per_axis = space_.basis().axes.count;  // The space may have only the first products.
  Vector sum = Vector::Zero(std::lround(std::pow(per_axis, dimension(problem_.domain))));
  for (int a = 0; a < weights.cols(); ++a) {
    if ((weights.col(a) != 0).any())
      sum += contract(axis_maps(term, a, per_axis, true), weights.col(a));
  }
  return space_.from_tensor(sum);
}

std::vector<Assessment> DirichletIntegral::assess(const std::vector<Vector>& coefficients,
                                                  bool errors) const {
  const Domain& domain = problem_.domain;
  errors = errors && problem_.exact;
  const Program truth =
      errors ? Program(with_gradient(*problem_.exact, domain), coordinates(domain)) : Program();
  const Index count = std::ssize(coefficients);
  Matrix columns;
  if (std::ranges::any_of(terms_, [](const Term& term) { return term.tables.empty(); })) {
    columns = as_columns(coefficients);
  }
  const auto assess_term = [&](const Term& term) {
    const Points& points = term.piece.rule.points;
    const Points exact = errors ? truth(points) : Points();
    const bool scattered = term.tables.empty();
    const Matrix sums = scattered ? space_.combine(points, columns) : Matrix();
    Assessments found{std::vector<Assessment>(count)};
    for_chunks(count, points.rows() > 20'000 ? 1 : count, [&](Index j, Index end) {
      for (Points sum(points.rows(), term.lift.cols()); j < end; ++j) {
        if (stop_.stop_requested()) throw Cancelled();
        if (scattered) {
          std::copy_n(sums.col(j).data(), sum.size(), sum.data());
        } else {
          combine(space_, term, coefficients[j], sum);
        }
        for (Index begin = 0; begin < points.rows(); begin += largest_chunk) {
          add_to(found.each[j], assess_rows(term, sum, exact, begin, problem_.infinite_energy));
        }
      }
    });
    return found;
  };
  return sum_over_terms<Assessments>(16, assess_term).each;
}

bool DirichletIntegral::separable() const {
  return !terms_[0].tables.empty() && space_.basis().axes.orthogonal &&
         has_separable_coefficients(problem_);
}

Index DirichletIntegral::points() const {
  Index count = 0;
  for (const Term& term : terms_) count += term.piece.rule.size();
  return count;
}

double DirichletIntegral::cost() const {
  const auto n = static_cast<double>(space_.size()), q = static_cast<double>(points());
  if (terms_[0].tables.empty() || dimension(problem_.domain) == 1) {
    const auto corners = static_cast<double>(space_.basis().resolution.singularities.size());
    return q * (2 * n * n + 200 * n + 4000 * (1 + corners));
  }
  return q * (4000 + 20 * space_.basis().axes.count) + (separable() ? 0 : n * n * n / 3);
}

bool has_separable_coefficients(const PosedProblem& problem) {
  const auto constant = [](const Condition& c) { return c.transfer.constant().has_value(); };
  const auto aligned = [](const Formula& level) { return variables(level).size() <= 1; };
  const auto& modes = problem.eigenproblem;
  if (modes && (modes->mass || !modes->density.constant())) return false;
  return !problem.functional && std::holds_alternative<Box>(problem.domain) &&
         dimension(problem.domain) > 1 && problem.conductivity.constant() &&
         problem.reaction.constant() && std::ranges::all_of(problem.conditions, constant) &&
         std::ranges::all_of(interfaces(problem), aligned);
}

}  // namespace ritzkit::dirichlet
