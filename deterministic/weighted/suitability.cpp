#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/equation/divergence.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>
#include <ritzkit/deterministic/ritz/basis.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/weighted/trial.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <fmt/format.h>

#include <algorithm>

/// Whether a method of weighted residuals suits a problem.
namespace ritzkit::dirichlet {
namespace {

class Suitability {
 public:
  Suitability(const PosedProblem& problem, const WeightedResidual& method)
      : problem_(problem),
        method_(method),
        basis_(method.basis),
        dimension_(dimension(problem.domain)),
        weak_(method.weighting == Weighting::galerkin),
        on_box_(std::holds_alternative<Box>(problem.domain)) {}

  void check() {
    check_kind();
    form_ = residual_form(problem_, method_.location);
    check_equation();
    check_basis();
    if (basis_.functions.empty() && !basis_.lift && method_.points.empty()) return;
    const std::vector<int> sizes = given_sizes(problem_, form_, method_);
    const WeightedTrial trial =
        weighted_trial(problem_, form_, method_, sizes.empty() ? 0 : sizes.back());
    if (basis_.lift) check_function(*basis_.lift, true, trial);
    for (std::size_t i = 0; i < std::min(basis_.functions.size(), trial.functions.size()); ++i)
      check_function(basis_.functions[i], false, trial);
    check_count(trial);
  }

 private:
  void require(bool holds, const std::string& message) const {
    if (!holds) throw InputError(method_.location, message);
  }

  void check_kind() const {
    const std::string instead =
        problem_.has_functional ? " Use [dirichlet.ritz] or [dirichlet.fem]." : "";
    require(!std::holds_alternative<Mesh>(problem_.domain),
            "weighted residuals take a global basis, which needs the shape of the domain and not a "
            "mesh. Give the outline as domain.polygon.");
    require(!problem_.eigenproblem,
            "of the weighted residuals only Galerkin's find eigenvalues, and only for an equation "
            "that needs no integrating factor." +
                instead);
    require(!problem_.infinite_energy && problem_.point_sources.empty(),
            "this solution has infinite energy, and its residual cannot be weighted." + instead);
    require(!problem_.floating,
            "with only fluxes given, the weighted residuals leave a constant open." + instead);
    require(method_.solver.solver == Solver::newton,
            "there is no functional to descend on: weighted residuals are solved by Newton's "
            "method. Remove solver.");
    require(!basis_.trial, "weighted residuals take a basis, and no trial formula.");
    const auto [from, to] = bounds(problem_.domain).axes[0];
    for (const Restraint& each : problem_.restraints) {
      require(weak_ || each.at == from || each.at == to,
              "the reaction of an inner support is a point load that the residual does not have. "
              "Use [dirichlet.galerkin].");
    }
  }

  void check_equation() const {
    const std::string name = lower_case(names_of(method_.weighting).title);
    require(weak_ || form_.pointwise() || is_pieced(problem_, form_, method_),
            fmt::format("a point load, or a coefficient that steps under a derivative, puts a δ "
                        "into the residual, which {} on one polynomial would miss. Use "
                        "[dirichlet.galerkin].",
                        name));
    require(form_.weak || !form_.stepped,
            "a coefficient steps under a derivative, which needs a weak form, and these conditions "
            "have none.");
    require(form_.weak || std::ranges::all_of(form_.essential, &PointCondition::linear),
            "conditions that are built into the trial functions must be linear.");
    const bool by_cells = !weak_ && method_.weighting != Weighting::least_squares;
    require(on_box_ || !by_cells || !method_.points.empty(),
            method_.weighting == Weighting::collocation
                ? "Gauss's points need a box. Give points, one for each function."
                : "equal subdomains need a box. Use another weighting.");
    if (dimension_ == 1 || form_.order == 2) return;
    require(dimension_ == 2, "a problem of the fourth order needs one or two dimensions.");
    for (const Condition& each : problem_.conditions) {
      require(each.value.constant().has_value(), "the edges of a plate must be level.");
      require(
          weak_ || each.clamped || each.periodic ||
              (each.supported && on_box_ && has_plain_edges()),
          fmt::format("{} takes a plate whose edges are clamped, or supported and straight, with "
                      "no moment on them. Use [dirichlet.galerkin].",
                      name));
      require(
          on_box_ || !basis_.functions.empty() || each.clamped == problem_.conditions[0].clamped,
          "off a box, the built-in functions are clamped on all edges or on none. Give your "
          "own, or use [dirichlet.ritz].");
    }
  }

  /// Whether the moment on an edge of a box vanishes with the curvature across it.
  [[nodiscard]] bool has_plain_edges() const {
    const auto is_plain = [](const Formula& moment) {
      return substitute(moment, {{"u_xx", 0}, {"u_yy", 0}}).is(0);
    };
    const auto is_empty = [](const std::vector<Formula>& factors) { return factors.empty(); };
    return is_plain(form_.weak->inside[3]) && is_plain(form_.weak->inside[5]) &&
           std::ranges::all_of(form_.weak->boundary, is_empty);
  }

  void check_basis() const {
    const bool own = !basis_.functions.empty();
    const std::vector<std::string> names = basis_names();
    require(
        std::ranges::count(names, basis_.basis) > 0,
        fmt::format("there is no basis \"{}\".{}", basis_.basis, suggestion(basis_.basis, names)));
    require(on_box_ || own || (suits_any_shape(basis_.basis) && basis_.terms.empty()),
            "sines, and terms per axis, need a box. On this domain give a degree.");
    require(basis_.degree.empty() || (basis_.terms.empty() && !own),
            "degree, and terms or functions, both give the size of the basis. Keep one.");
    // The matrices are dense and unsymmetric: these take some seconds.
    int most =
        std::array{form_.order > 2 ? 150 : 300, form_.order > 2 ? 24 : 40, 10}[dimension_ - 1];
    if (own) most = std::min(static_cast<int>(basis_.functions.size()), most_functions);
    for (const bool by_degree : {true, false}) {
      const std::vector<int>& sizes = by_degree ? basis_.degree : basis_.terms;
      if (sizes.empty()) continue;
      const char* name = by_degree ? "degree" : "terms";
      require(sizes[0] >= (by_degree ? 0 : 1) &&
                  std::ranges::adjacent_find(sizes, std::greater_equal()) == sizes.end(),
              fmt::format("the {} must ascend, without repeats.", name));
      require(sizes.back() <= most,
              fmt::format("{} goes up to {}, and the most here is {}.", name, sizes.back(), most));
    }
    require(basis_.functions.size() <= most_functions && std::ssize(method_.points) <= 300,
            fmt::format("there may be at most {} functions and 300 points.", most_functions));
    require(method_.points.empty() || method_.weighting == Weighting::collocation,
            "only collocation has points. Remove them.");
    for (const std::vector<double>& point : method_.points) {
      require(std::ssize(point) == dimension_,
              fmt::format("a point of this domain has {}, not {}.",
                          counted(dimension_, "coordinate"), point.size()));
      const Points at = Points::Map(point.data(), 1, dimension_);
      require(contains(problem_.domain, at, hair(problem_.domain))[0],
              fmt::format("the point {} is outside the domain. Move it inside.", point_text(at)));
      require(std::ranges::count(method_.points, point) == 1,
              fmt::format("the point {} is given twice. Each makes one equation.", point_text(at)));
    }
  }

  void check_count(const WeightedTrial& trial) const {
    const Index inside = trial.size() - std::ssize(trial.open);
    require(inside >= 0 || weak_,
            fmt::format("the functions leave {} unmet, which is more than they are. Add functions, "
                        "or choose some that meet all conditions.",
                        counted(trial.open.size(), "condition")));
    require(method_.points.empty() || std::ssize(method_.points) == inside,
            fmt::format("there must be one point for each coefficient{}: {}, not {}.",
                        trial.open.empty() ? "" : " that the natural conditions leave", inside,
                        method_.points.size()));
    const auto is_open = [](const Condition& each) { return each.natural && !each.periodic; };
    require(dimension_ == 1 || method_.points.empty() || !basis_.functions.empty() ||
                std::ranges::none_of(problem_.conditions, is_open),
            "beside points of your own, the functions must meet the natural conditions too. Give "
            "such functions, or leave the points out.");
    const auto joins_ends = [](const PointCondition& each) { return each.terms.size() > 1; };
    require(std::ranges::none_of(trial.open, joins_ends) ||
                method_.weighting != Weighting::least_squares,
            "the functions and their derivatives must be periodic.");
  }

  void check_function(const Formula& f, bool lift, const WeightedTrial& trial) {
    if (!samples_) samples_.emplace(problem_);
    const std::string name = fmt::format("the {} \"{}\"", lift ? "lift" : "function", f.text());
    const auto must = [&](bool holds, const std::string& what) {
      if (!holds) throw InputError(place_of(f, problem_), name + " " + what);
    };
    const double size = finite_values(f, name, problem_, samples_->points()).abs().maxCoeff();
    must(lift || size > 0, "is zero everywhere. Leave it out.");
    const int continuous = weak_ && form_.weak ? form_.order / 2 - 1 : form_.order - 1;
    for (const Formula& each : with_gradients({f}, coordinates(problem_.domain), continuous)) {
      must(!samples_->steps(each),
           "is not smooth enough: the residual would have a δ at its seam. "
           "Make its pieces meet more smoothly.");
    }
    const std::string cure =
        lift ? "The lift must meet it." : "Every function must meet it with zero data.";
    if (dimension_ > 1) return check_on_boundary(f, lift, name, cure);
    std::vector<PointCondition> conditions = form_.essential;
    if (lift && !weak_) std::ranges::copy(form_.natural, std::back_inserter(conditions));
    for (const PointCondition& each : conditions) {
      const double at = each.terms[0].at;
      const bool is_open = lift && std::ranges::any_of(trial.open, [&](const auto& open) {
                             return open.order == each.order && open.terms[0].at == at;
                           });
      must(is_open || miss_of(each, f, lift, bounds(problem_.domain).axes[0]) == 0,
           fmt::format("does not meet the condition on {}{} at x = {:g}. {}", problem_.unknown,
                       std::string(each.order, '\''), at, cure));
    }
  }

  /// What has to vanish on a part, for no equation sees to it.
  [[nodiscard]] std::vector<Formula> demands_on(int part) const {
    const Condition& condition = problem_.conditions[part];
    const bool summed = !weak_ && method_.weighting != Weighting::least_squares;
    std::vector<Formula> all;
    if (!condition.natural) all.push_back(Formula::variable("u") - condition.value);
    if (condition.clamped) all.emplace_back("nx*u_x + ny*u_y");
    if (condition.supported && !weak_) all.emplace_back("nx^2*u_xx + ny^2*u_yy");
    if (condition.natural && !condition.periodic && summed && !basis_.functions.empty())
      all.push_back(natural_residuals(*form_.weak, part, dimension_)[0]);
    return all;
  }

  void check_on_boundary(const Formula& f, bool lift, const std::string& name,
                         const std::string& cure) const {
    constexpr double vanishing = 1e-9;  // Of the function's size, as for Ritz's functions.
    const std::vector<std::string> jet = jet_variables(dimension_, 2);
    const std::vector<Formula> derivatives = with_gradients({f}, coordinates(problem_.domain), 2);
    const double size =
        Program(derivatives, coordinates(problem_.domain))(samples_->points()).abs().maxCoeff();
    for (const Piece& piece : Samples(problem_).boundary) {
      require(!problem_.conditions[piece.part].periodic,
              "periodic sides take the built-in functions and lift. Remove your own.");
      for (const Formula& demand : demands_on(piece.part)) {
        const Formula datum = at_jet(demand, jet, std::vector<Formula>(jet.size()));
        require(basis_.lift || !problem_.conditions[piece.part].natural || datum.is(0),
                "beside functions of your own, a flux needs a lift that has it. Give one.");
        const Formula miss = at_jet(demand, jet, derivatives) - (lift ? 0 : datum);
        if (!(evaluate(miss, problem_.domain, with_normals(piece)).abs() > vanishing * size).any())
          continue;
        throw InputError(place_of(f, problem_),
                         fmt::format("{} does not meet the condition on {}. {}", name,
                                     parts(problem_.domain)[piece.part], cure));
      }
    }
  }

  const PosedProblem& problem_;
  const WeightedResidual& method_;
  const Ritz& basis_;
  int dimension_;
  bool weak_, on_box_;
  ResidualForm form_;
  std::optional<EquationSamples> samples_;
};

}  // namespace

void check(const PosedProblem& problem, const WeightedResidual& method) {
  Suitability(problem, method).check();
}

}  // namespace ritzkit::dirichlet
