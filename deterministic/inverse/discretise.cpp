#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/inverse/discretise.hpp>
#include <ritzkit/deterministic/inverse/lifts.hpp>
#include <ritzkit/deterministic/inverse/start.hpp>
#include <ritzkit/deterministic/inverse/trials.hpp>
#include <ritzkit/deterministic/outputs/flux.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace ritzkit::dirichlet::inverse {
namespace {

using SharedPoints = std::shared_ptr<const forward::PointSet>;

/// The points among which an extreme is taken. A smooth one is missed by the square of their
/// spacing. The counts have many divisors, so that the nodes of most meshes are among them.
Points extreme_candidates(const PosedProblem& problem, const std::vector<int>& parts) {
  const Domain& domain = problem.domain;
  const int d = dimension(domain);
  const int steps = std::array{1680, 192, 32}[d - 1];
  std::vector<Rule> all;
  const auto add = [&](const Points& points) {
    all.push_back({points, Array::Ones(points.rows())});
  };
  const auto grid_in = [&](const Box& box) {
    std::vector<Rule> axes;
    for (const auto& [from, to] : box.axes) {
      const int count = from == to ? 1 : steps + 1;
      axes.push_back({Array::LinSpaced(count, from, to), Array::Ones(count)});
    }
    return tensor_product(axes).points;
  };
  const auto is_wanted = [&](int part) {
    return parts.empty() || std::ranges::count(parts, part) > 0;
  };
  if (const auto* box = std::get_if<Box>(&domain)) {
    for (const int part : parts) {
      Box face = *box;
      face.axes[part / 2].fill(box->axes[part / 2][part % 2]);
      add(grid_in(face));
    }
    return parts.empty() ? grid_in(*box) : join(all).points;
  }
  if (parts.empty()) {
    const Points grid = grid_in(bounds(domain));
    const std::vector<bool> inside = contains(domain, grid);
    std::vector<Index> rows(grid.rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::erase_if(rows, [&](Index row) { return !inside[row]; });
    add(grid(rows, Eigen::all));
  }
  for (const Edge& edge : edges(domain)) {
    if (is_wanted(edge.part))
      add(edge.points(Array::LinSpaced(edge.curve ? 4 * steps + 1 : steps + 1, 0, 1)));
  }
  for (const Piece& piece : Samples(problem).boundary) {
    if (is_wanted(piece.part) && edges(domain).empty()) add(piece.rule.points);
  }
  return join(all).points;
}

enum class KeptCells { all, where_not_zero };

/// The set with the jet of the function that has these values at the fixed nodes, and is 0 at the
/// `free` ones.
forward::PointSet with_indicator(const forward::PointSet& set, int dimension, int free,
                                 const Vector& values, KeptCells wanted) {
  forward::PointSet found{set.names};
  found.names.insert(found.names.end(), Indicator::jet.begin(),
                     Indicator::jet.begin() + 1 + dimension);
  std::vector<Rule> pieces;
  for (Index next = 0; const forward::Cell& cell : set.cells) {
    const Index first = std::exchange(next, next + cell.points);
    Vector v(cell.functions.size());
    for (Index j = 0; const int function : cell.functions)
      v[j++] = function < free ? 0 : values[function - free];
    if (wanted == KeptCells::where_not_zero && v.isZero(0)) continue;
    Points data(cell.points, found.names.size());
    data.leftCols(set.data.cols()) = set.data.middleRows(first, cell.points);
    for (int c = 0; c <= dimension; ++c) data.col(set.data.cols() + c) = (*cell.shapes)[c] * v;
    pieces.push_back({data, set.weights.segment(first, cell.points)});
    found.cells.push_back(cell);
  }
  Rule joined = join(pieces);
  found.data = std::move(joined.points);
  found.weights = std::move(joined.weights);
  return found;
}

/// ∫ weight · φᵢ for the free functions.
Vector integrals_against(const TabulatedBasis& basis, const Array& weight) {
  const forward::PointSet& set = *basis.inside;
  Vector sums = Vector::Zero(basis.free);
  for (Index first = 0; const forward::Cell& cell : set.cells) {
    const Array weights =
        set.weights.segment(first, cell.points) * weight.segment(first, cell.points);
    const Vector local = inner((*cell.shapes)[0], weights.matrix());
    for (Index j = 0; j < local.size(); ++j) {
      if (cell.functions[j] < basis.free) sums[cell.functions[j]] += local[j];
    }
    first += cell.points;
  }
  return sums;
}

/// Gives each term of a form its points.
class FormPlacer {
 public:
  FormPlacer(const PosedProblem& typical, const Trial& trial)
      : typical_(typical),
        trial_(trial),
        basis_(trial.basis),
        dimension_(dimension(typical.domain)) {}

  forward::Form operator()(const StatedForm& form, const Location& location) {
    forward::Form placed{.outer = form.outer};
    for (const StatedTerm& term : form.terms) {
      const int order = std::max(order_of(term.f, dimension_), 0);
      if (order > basis_.highest_derivative) {
        throw InputError(location,
                         fmt::format("this takes a derivative of order {} of {}, and these "
                                     "elements have only the first. Use [dirichlet.ritz].",
                                     order, typical_.unknown));
      }
      highest_ = std::max(highest_, order);
      placed.terms.push_back({term.kind, {}, shifted(term.f, trial_.lift, dimension_), term.mode});
      if (term.kind != forward::Term::eigenvalue) place(term, order, location, placed.terms.back());
    }
    return placed;
  }

  [[nodiscard]] int highest() const { return highest_; }

 private:
  void place(const StatedTerm& term, int order, const Location& location, forward::Term& placed) {
    if (!term.at.empty()) {
      placed.points = at_point(term.at, order, location);
    } else if (term.kind != forward::Term::sum) {
      place_extreme(term, order, placed);
    } else if (term.parts.empty()) {
      placed.points = basis_.inside;
    } else if (basis_.parts.contains(term.parts[0])) {
      placed.points = basis_.parts.at(term.parts[0]);
    } else {  // The part has no faces.
      placed = {.points = basis_.inside};
      return;
    }
    if (!term.v.chosen.empty()) give_indicator(term, placed);
  }

  /// Over a group of a mesh, f is a choice that is not a number outside the group.
  void place_extreme(const StatedTerm& term, int order, forward::Term& placed) {
    const std::span choice = placed.f.arguments();
    if (placed.f.op() == Op::select && std::isnan(choice[2].constant().value_or(0))) {
      const Points all = extreme_candidates(typical_, term.parts);
      const Array in_group = evaluate(choice[0], typical_.domain, all);
      std::vector<Index> rows;
      for (Index i = 0; i < all.rows(); ++i) {
        if (in_group[i] != 0) rows.push_back(i);
      }
      placed = {term.kind, shared(basis_.at(all(rows, Eigen::all), order)), choice[1]};
      return;
    }
    SharedPoints& set = candidates_[{term.parts, order}];
    if (!set) set = shared(basis_.at(extreme_candidates(typical_, term.parts), order));
    placed.points = set;
  }

  static SharedPoints shared(forward::PointSet set) {
    return std::make_shared<const forward::PointSet>(std::move(set));
  }

  SharedPoints at_point(const std::vector<Formula>& at, int order, const Location& location) {
    std::vector<double> place;
    for (const Formula& x : at) place.push_back(*x.constant());
    SharedPoints& set = points_[{place, order}];
    if (set) return set;
    const Points point = Points::Map(place.data(), 1, dimension_);
    set = shared(basis_.at(point, order));
    if (!set->cells.empty()) return set;
    throw InputError(
        location,
        fmt::format("the point {} is in no cell of the mesh. Move it inside.", point_text(point)));
  }

  /// Elements make v of their own functions, which gives a flux the accuracy of F.
  void give_indicator(const StatedTerm& term, forward::Term& placed) const {
    if (!basis_.boundary_values) {
      const std::vector<std::string> names(Indicator::jet.begin(),
                                           Indicator::jet.begin() + 1 + dimension_);
      placed.f = at_jet(placed.f, names,
                        with_gradient(indicator_formula(typical_.domain, term.v), typical_.domain));
      return;
    }
    std::vector<Formula> ones(typical_.conditions.size());
    for (const int part : term.v.chosen) ones[part] = 1;
    const Vector values = basis_.boundary_values(with_values(typical_, ones));
    const KeptCells wanted =
        term.parts.empty() && !values.isZero(0) ? KeptCells::where_not_zero : KeptCells::all;
    placed.points = shared(with_indicator(*placed.points, dimension_, basis_.free, values, wanted));
  }

  const PosedProblem& typical_;
  const Trial& trial_;
  const TabulatedBasis& basis_;
  int dimension_, highest_ = 1;
  std::map<std::pair<std::vector<double>, int>, SharedPoints> points_;
  std::map<std::pair<std::vector<int>, int>, SharedPoints> candidates_;
};

/// The method that the user named, if any.
std::vector<Method> named_in(const Choice& choice) {
  if (const auto* mesh = std::get_if<NamedMesh>(&choice)) return {mesh->one};
  const auto* global = std::get_if<GlobalChoice>(&choice);
  if (global && !global->automatic) return {global->method};
  return {};
}

Principle principle_of(const std::vector<Method>& named) {
  if (named.empty()) return Principle::either;
  return std::holds_alternative<WeightedResidual>(named[0]) ? Principle::weak_form
                                                            : Principle::minimum;
}

}  // namespace

forward::Discretised discretised(const ParametricProblem& problem, const Choice& choice,
                                 const std::vector<Observable>& observables,
                                 const Points& typical) {
  const std::vector<Method> named = named_in(choice);
  const PosedPair pair = pose_pair(problem, typical, named);
  Forms forms = forms_of(pair, principle_of(named), observables);
  const Trial trial = trial_for(problem, pair, choice, forms);
  const TabulatedBasis& basis = trial.basis;
  const Domain& domain = pair.typical.domain;

  FormPlacer place(pair.typical, trial);
  forward::Discretised found{.dimension = dimension(domain),
                             .parameters = problem.variables,
                             .free = basis.free,
                             .prescribed = trial.prescribed,
                             .unknowns = basis.unknowns,
                             .equation = place(forms.equation, pair.typical.location),
                             .weak = forms.weak,
                             .start = newton_start(problem, pair, trial)};
  const auto one_point = std::make_shared<const forward::PointSet>(
      basis.at(basis.inside->data.topLeftCorner(1, found.dimension), 0));
  for (const Formula& f : forms.positive) {
    const bool varies = depends_on(f, coordinates(domain));
    found.positive.push_back({.points = varies ? basis.inside : one_point, .f = f});
  }
  for (std::size_t i = 0; i < observables.size(); ++i)
    found.observables.push_back(place(forms.observables[i], observables[i].location));
  if (forms.mass) {
    if (const int modes = pair.stated.eigenproblem->modes; basis.free < modes) {
      const auto is_missing = [&](const StatedTerm* term) { return term->mode >= basis.free; };
      if (std::ranges::any_of(forms.terms(), is_missing)) {
        throw InputError(pair.typical.location,
                         fmt::format("a basis of {} free functions has no more eigenvalues than "
                                     "that, and modes is {}. Leave out the smallest sizes.",
                                     basis.free, modes));
      }
    }
    found.mass = place(*forms.mass, pair.typical.location);
    // As with any mode, the first lobe is to be positive.
    found.orientation = integrals_against(
        basis, (-(basis.inside->data.col(0) - bounds(domain).axes[0][0]) / diameter(domain)).exp());
  }
  if (pair.typical.floating)
    found.floating = {basis.constant,
                      integrals_against(basis, Array::Ones(basis.inside->weights.size()))};
  found.order = place.highest();
  return found;
}

}  // namespace ritzkit::dirichlet::inverse
