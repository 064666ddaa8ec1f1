#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/fem/module/general/terms.hpp>
#include <ritzkit/deterministic/fem/module/results/locator.hpp>

#include <map>
#include <set>

namespace ritzkit::dirichlet::fem {
namespace {

/// Round-off in the nodal values gives even a constant u some energy. That of a slope of this much
/// of u per diameter is 10¹² times more, on cells down to 10⁻⁵ diameters, and else negligible.
constexpr double least_slope = 1e-4;

/// A point that is no farther outside one cell than another, but for this much, lies in both.
constexpr double shared_side = 1e-9;

/// The sum in a power such as (u′ − 1)² cancels too.
Formula size_with_powers(const Formula& node, std::span<const Formula> sizes) {
  const bool rises = node.op() == Op::power && node.arguments()[1].constant() > 0;
  return rises ? pow(sizes[0], node.arguments()[1]) : absolute(node);
}

CellRule one_point_rule(const Element& shape, const Points& point, double weight) {
  if (shape.simplex) return {{Rule{point, Array::Constant(1, weight)}}};
  CellRule rule;
  for (int a = 0; a < shape.dimension; ++a) rule.factors.push_back({point.col(a), Array::Ones(1)});
  rule.factors[0].weights *= weight;
  return rule;
}

/// Where cells meet, a value is the mean of theirs, as the gradient of a solution is.
Support at_point(const NodalSpace& space, const std::vector<double>& at, const Location& location) {
  const Cells& cells = *space.cells;
  const Points point = Eigen::Map<const Points>(at.data(), 1, std::ssize(at));
  const Locator::Found found = Locator(cells)(cells.warp ? cells.warp->inverse(point) : point);
  Array outside = Array::Zero(std::ssize(found.cells));
  for (int side = 0; side < cells.shape.sides() && !found.cells.empty(); ++side) {
    outside = outside.max(-cells.shape.depth(side, found.reference));
  }
  const double least = -space.ranks.max(found.cells.empty() ? -HUGE_VAL : -outside.minCoeff());
  const auto holds = (outside <= least + shared_side).eval();
  const double count = space.ranks.sum(static_cast<double>(holds.count()));
  if (count == 0) {
    throw InputError(location, "the functional takes a value at " + point_text(point) +
                                   ", which is in no cell of the mesh. Move the point inside.");
  }
  Support support{.pointwise = true};
  for (Index i = 0; i < holds.size(); ++i) {
    if (!holds(i)) continue;
    support.regions.push_back(
        {one_point_rule(cells.shape, found.reference.row(i), 1 / count), {found.cells[i]}});
  }
  return support;
}

/// The cells at an essential part on which an integrand is infinite because of the value that u has
/// there, as the brachistochrone's is where the bead starts. Gauss's rule would miss much of it.
std::vector<int> cells_at_poles(const PosedProblem& problem, const Cells& cells,
                                const Formula& integrand, const std::vector<std::string>& jet) {
  constexpr double ordinary = 0.37;  // A slope, or a step in u, that no formula treats specially.
  std::map<std::string, Formula> values;
  for (const std::string& name : jet) values[name] = ordinary;
  const Element corners = cells.shape.of_degree(1);
  std::set<int> found;
  for (const Region& faces : faces_by_part(cells)) {
    const Condition& condition = problem.conditions[faces.part];
    if (condition.natural) continue;
    std::vector<Formula> at_and_off;
    for (const double step : {0.0, ordinary, -ordinary}) {
      values[jet[0]] = condition.value + step;
      at_and_off.push_back(substitute(integrand, values));
    }
    const Points middle =
        corners.nodes()(corners.nodes_on(faces.rule.side), Eigen::all).colwise().mean();
    const Points samples = Program(
        at_and_off, coordinates(problem.domain))(cells.warped(cells.straight(faces.cells, middle)));
    for (Index i = 0; i < samples.rows(); ++i) {
      if (std::isinf(samples(i, 0)) && samples.row(i).isFinite().any())
        found.insert(faces.cells[i]);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

Formula absolute(const Formula& f) { return call("abs", {f}); }

std::vector<Formula> first_derivatives(const Formula& integrand,
                                       const std::vector<std::string>& jet) {
  std::vector<Formula> slopes = gradient(integrand, jet);
  for (std::size_t a = 0; a < jet.size(); ++a) {
    const Formula limit = select(equal(Formula::variable(jet[a]), 0), 0, slopes[a]);
    if (!slopes[a].constant()) slopes[a] = select(equal(slopes[a], slopes[a]), slopes[a], limit);
  }
  return slopes;
}

std::vector<Formula> second_derivatives(const Formula& integrand,
                                        const std::vector<std::string>& jet) {
  std::vector<Formula> all = with_two_derivatives(integrand, jet);
  all.erase(all.begin(), all.begin() + 1 + std::ssize(jet));
  for (Formula& entry : all) entry = select(less(absolute(entry), HUGE_VAL), entry, 0);
  return all;
}

Formula TermGroup::weighted(const Vector& weights) const {
  Formula sum = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) sum = sum + weights(terms[i]) * integrands[i];
  return sum;
}

MeshFunctional::MeshFunctional(const PosedProblem& problem, const Regions& regions,
                               std::shared_ptr<const NodalSpace> space, int n)
    : problem_(problem),
      space_(std::move(space)),
      assembler_(make_assembler(space_)),
      outer_(functional()),
      jet_(jet_variables(space_->element.dimension)),
      diameter_(diameter(problem.domain)) {
  group_terms(regions, n);
}

MeshFunctional MeshFunctional::with_rule(const Regions& regions, int n) const {
  MeshFunctional other = *this;
  other.group_terms(regions, n);
  return other;
}

void MeshFunctional::group_terms(const Regions& regions, int n) {
  std::map<std::optional<int>, TermGroup> by_part;
  by_part[std::nullopt].support.regions = regions.following_data(n);
  int term = 0;
  for (const auto& [integrand, part] : functional().integrals) {
    by_part[part].terms.push_back(term++);
    by_part[part].integrands.push_back(integrand);
  }
  for (Region& region : regions.boundary(n)) {
    const auto group = by_part.find(region.part);
    if (group != by_part.end()) group->second.support.regions.push_back(std::move(region));
  }
  groups_.clear();
  for (auto& [part, group] : by_part) groups_.push_back(std::move(group));
  const Formula whole = groups_[0].weighted(Vector::Ones(functional().terms()));
  std::vector<int> singular = cells_at_poles(problem_, *space_->cells, whole, jet_);
  std::vector<int>& plain = groups_[0].support.regions[0].cells;
  std::erase_if(singular, [&](int cell) { return !std::ranges::binary_search(plain, cell); });
  std::erase_if(plain, [&](int cell) { return std::ranges::binary_search(singular, cell); });
  if (!singular.empty()) groups_[0].support.regions.push_back(regions.graded(n, singular));
  for (const auto& [at, component] : functional().points) {
    groups_.push_back(
        {at_point(*space_, at, problem_.location), {term++}, {Formula::variable(jet_[component])}});
  }
}

bool MeshFunctional::has_gradient() const {
  const std::vector slopes(jet_.begin() + 1, jet_.end());
  return std::ranges::any_of(groups_[0].integrands,
                             [&](const Formula& f) { return depends_on(f, slopes); });
}

Formula MeshFunctional::magnitude_of(const Formula& integrand) const {
  const std::vector<Formula> second = second_derivatives(integrand, jet_);
  const Formula slope = least_slope / diameter_ * Formula::variable(jet_[0]);
  Formula sum = without_cancellation(integrand, size_with_powers);
  for (std::size_t a = 1; a < jet_.size(); ++a) {
    sum = sum + absolute(second[a * jet_.size() + a]) * slope * slope;
  }
  return sum;
}

Vector MeshFunctional::by_cell(const Support& support, const Formula& f,
                               Arguments arguments) const {
  return assembler_->integrate(support, {f}, arguments).col(0);
}

Vector MeshFunctional::totals(const Support& support, const std::vector<Formula>& formulas,
                              Arguments arguments) const {
  const Points shares = assembler_->integrate(support, formulas, arguments);
  Vector sums(shares.cols());
  // In extended precision, so that the round-off in F does not grow with the number of cells.
  for (Index k = 0; k < sums.size(); ++k) {
    sums(k) = static_cast<double>(shares.col(k).cast<long double>().sum());
  }
  space_->ranks.sum(sums);
  return sums;
}

Evaluation MeshFunctional::operator()(const Vector& u) const {
  Vector terms(functional().terms()), magnitudes(terms.size());
  for (const TermGroup& group : groups_) {
    if (group.terms.empty()) continue;
    std::vector<Formula> formulas = group.integrands;
    for (const Formula& integrand : group.integrands) formulas.push_back(magnitude_of(integrand));
    const Vector sums = totals(group.support, formulas, {u});
    terms(group.terms) = sums.head(sums.size() / 2);
    magnitudes(group.terms) = sums.tail(sums.size() / 2);
  }
  Expansion outer = outer_(terms);
  const double magnitude = outer.gradient.cwiseAbs().dot(magnitudes);
  return {std::move(terms), std::move(outer), magnitude};
}

Vector MeshFunctional::gradient(const Vector& weights, const Vector& u) const {
  Vector sum = zero_vector(space_->size());
  for (const TermGroup& group : groups_) {
    const Formula integrand = group.weighted(weights);
    if (integrand.is(0)) continue;
    assembler_->add_vector(group.support, first_derivatives(integrand, jet_), u, sum);
  }
  space_->close(sum);
  return sum;
}

}  // namespace ritzkit::dirichlet::fem
