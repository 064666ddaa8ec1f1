#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/change.hpp>
#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/reference/evidence.hpp>
#include <ritzkit/stochastic/sparse/recentre.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// A declared scalar or vector whose prior has a location and an unknown scale.
struct Effects {
  std::size_t line;  ///< Among the priors.
  int first, count;  ///< Coordinates.

  [[nodiscard]] bool has(int input) const { return first <= input && input < first + count; }
};

bool any_input(const Model& model, const std::vector<Formula>& formulas,
               const std::function<bool(int)>& test) {
  return std::ranges::any_of(nodes(formulas), [&](const Formula& f) {
    return f.op() == Op::variable && std::ranges::any_of(model.variables.at(f.name()).inputs, test);
  });
}

/// Of a prior, in its outcome's free coordinate.
struct LocationAndScale {
  Formula location, scale;
};

/// For the beta and gamma distributions, the mode of the logit or the logarithm and the width
/// there. Any other has them if they are its last two arguments.
std::optional<LocationAndScale> location_and_scale(const Line& line) {
  const Distribution* distribution = line.distribution;
  const std::size_t count = line.arguments.size();
  if (!distribution || count < 2 || distribution->outcome.whole) return std::nullopt;
  const Formula &a = line.arguments[count - 2], &b = line.arguments[count - 1];
  const auto root = [](const Formula& x) { return Formula::apply(Op::sqrt, {x}); };
  if (distribution == find_distribution("beta")) return {{ln(a) - ln(b), root(1 / a + 1 / b)}};
  if (distribution == find_distribution("gamma")) return {{ln(a) - ln(b), root(1 / a)}};
  if (distribution == find_distribution("inv_gamma")) return {{ln(b) - ln(a), root(1 / a)}};
  if (distribution->arguments[count - 2].support.bounds.any() ||
      distribution->arguments[count - 1].support.bounds.lower != 0)
    return std::nullopt;
  return {{a, b}};
}

std::optional<Effects> effects_of(const Model& model, std::size_t index) {
  const Line& line = model.prior[index];
  const std::optional<LocationAndScale> prior = location_and_scale(line);
  if (!prior) return std::nullopt;
  if (line.outcome.op() != Op::variable) return std::nullopt;
  const std::vector<int>& inputs = model.variables.at(line.outcome.name()).inputs;
  const Effects effects{index, inputs[0], static_cast<int>(inputs.size())};
  const std::string name = model.coordinates[effects.first].declared();
  const Bounds& support = line.distribution->outcome.bounds;
  if (line.rows != effects.count) return std::nullopt;
  for (int j = 0; j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    if (effects.has(j) != (c.declared() == name)) return std::nullopt;
    const bool fits = c.bounds.lower == support.lower && c.bounds.upper == support.upper;
    if (effects.has(j) && (!fits || c.auxiliary || c.start || inputs[j - effects.first] != j))
      return std::nullopt;
  }
  const auto is_own_or_sum = [&](int j) { return effects.has(j) || j >= model.dimension; };
  if (any_input(model, line.arguments, is_own_or_sum)) return std::nullopt;
  if (!any_input(model, {prior->scale}, [](int) { return true; })) return std::nullopt;
  return effects;
}

std::vector<Effects> all_effects(const Model& model) {
  std::vector<Effects> all;
  // Quadrature needs no help, and actions would move the funnel.
  if (model.dimension <= most_on_lattice || model.actions() > 0) return all;
  for (std::size_t line = 0; line < model.prior.size(); ++line) {
    const std::optional<Effects> effects = effects_of(model, line);
    if (effects && std::ranges::count(all, effects->first, &Effects::first) == 0)
      all.push_back(*effects);
  }
  return all;
}

/// A column for each formula, with its value in each row at the free coordinates `u`.
Points in_rows(const Model& model, const std::vector<Formula>& formulas, Index rows,
               const Vector& u) {
  const Array own = model.own(u.transpose()).transpose();
  std::set<std::string> names;
  for (const Formula& f : formulas) names.merge(variables(f));
  Points columns(rows, std::ssize(names));
  for (Index k = 0; const std::string& name : names) {
    const Variable& variable = model.variables.at(name);
    const Array values = variable.is_data() ? variable.values : Array(own(variable.inputs));
    columns.col(k++) = values.size() == rows ? values : Array::Constant(rows, values(0));
  }
  return Program(formulas, {names.begin(), names.end()})(columns);
}

/// What the rest of the model says of each effect, and what its prior does.
struct Sites {
  Array precision, pull;  ///< d and h
  Array location, scale;  ///< μ and τ, at the centre.

  [[nodiscard]] Array shrinkage() const { return 1 / (1 + precision * scale.square()); }
};

/// From the first two derivatives of the whole energy along each axis, less those of the prior.
Sites sites_of(const Model& model, const Effects& effects, const Vector& u, const Array& slopes,
               const Array& bends) {
  const Line& line = model.prior[effects.line];
  const Bounds& bounds = model.coordinates[effects.first].bounds;
  const std::string& name = line.outcome.name();
  const Formula free = Formula::variable("#");
  const Formula prior = substitute(line.term, {{name, bounds.own(free)}}) - bounds.log_slope(free);
  const Formula slope = derivative(prior, "#"), bend = derivative(slope, "#");
  const std::map<std::string, Formula> back{{"#", bounds.free(line.outcome)}};
  const auto [location, scale] = location_and_scale(line).value();
  const Points at = in_rows(
      model, {substitute(slope, back), substitute(bend, back), location, scale}, effects.count, u);

  const Array force = at.col(0) - slopes.segment(effects.first, effects.count);
  // A likelihood that is nearly straight has no peak to tell of. It is taken to end within this
  // many of its own sd.
  constexpr double reach = 4;
  const Array precision =
      (bends.segment(effects.first, effects.count) - at.col(1)).max((force / reach).square());
  return {precision, force + precision * u.segment(effects.first, effects.count).array(), at.col(2),
          at.col(3)};
}

/// An effect tells of its scale (1 − B)² times what it would if it were known exactly. The neck of
/// the funnel is out of reach if the effects tell much, and chains are quick if they tell most.
bool stays_centred(const Sites& sites) {
  constexpr double enough_effects = 50, most_of_it = 0.5, no_shrinkage = 0.01;
  const Array told = (1 - sites.shrinkage()).square();
  return (told.sum() > enough_effects && told.mean() > most_of_it) ||
         sites.shrinkage().maxCoeff() < no_shrinkage;
}

std::string changed_note(const std::string& name, const Sites& sites) {
  const char* coordinates =
      sites.precision.any()
          ? "partly centred coordinates, which have no funnel: each element is "
            "centred as far as its own data pin it down, and non-centred otherwise"
          : "non-centred coordinates, which have no funnel";
  return fmt::format("{} is fitted in {}. The results are for {} itself.", name, coordinates, name);
}

/// Changes the model, and the point `u` with it.
void change(Model& model, const Effects& effects, const Sites& sites, Vector& u) {
  const Line line = model.prior[effects.line];
  const Coordinate first = model.coordinates[effects.first];
  const std::string name = first.declared() + " (standardised)";  // No user can have typed it.
  Change change{.parameter = first.declared()};
  for (int j = effects.first; effects.has(j); ++j) {
    const std::string index = model.coordinates[j].name.substr(change.parameter.size());
    change.coordinates.push_back({.name = name + index, .has_prior = true});
  }
  // A chain would take long to return from a power tail. With z = c sinh(w / c) it is exponential.
  constexpr double c = 2;
  const bool heavy = !line.distribution->one_peak;
  const Formula w = Formula::variable(name);
  const Formula z = heavy ? c * Formula::apply(Op::sinh, {w / c}) : w;
  const Formula log_slope = heavy ? softplus(2 * w / c) - w / c - std::numbers::ln2 : 0;
  const auto [mu, tau] = location_and_scale(line).value();
  const Formula d = add_data(model, sites.precision), h = add_data(model, sites.pull);
  const Formula root = 1 / Formula::apply(Op::sqrt, {1 + d * (tau * tau)});  // √B
  const Formula standard = root * (z + root * (tau * (h - d * mu)));         // (θ − μ) / τ
  const Formula free = root * (tau * z + root * (mu + (tau * tau) * h));
  change.value = first.bounds.own(free);
  change.log_jacobian = {ln(tau) + ln(root) + log_slope + first.bounds.log_slope(free),
                         effects.count};
  if (!first.bounds.any()) {  // θ − μ would lose its digits in the neck.
    std::vector<Formula> arguments(line.arguments.begin(), line.arguments.end() - 2);
    arguments.insert(arguments.end(), {0, 1});
    model.prior[effects.line].term = ln(tau) - line.distribution->log_density(standard, arguments);
  }
  change_coordinates(model, change);

  const Array shrinkage = sites.shrinkage();
  auto own = u.segment(effects.first, effects.count).array();
  own = (own - shrinkage * (sites.location + sites.scale.square() * sites.pull)) /
        (sites.scale * shrinkage.sqrt());
  if (heavy) own = own.unaryExpr([](double x) { return c * std::asinh(x / c); });
}

}  // namespace

bool has_hierarchy(const Model& model) { return !all_effects(model).empty(); }

/// Level by level from the data upwards, since what a level says of the one above it depends on
/// its own coordinates.
Recentred recentre(const Model& model, const Energy& energy, Vector centre) {
  Recentred result;
  const auto current = [&]() -> const Model& { return result.model ? *result.model : model; };
  std::vector<Effects> left = all_effects(model);
  while (!left.empty()) {
    const auto is_parent = [&](const Effects& parent) {
      return std::ranges::any_of(left, [&](const Effects& child) {
        return any_input(current(), current().prior[child.line].arguments,
                         [&](int j) { return parent.has(j); });
      });
    };
    std::vector<Effects> parents, level;
    std::ranges::partition_copy(left, std::back_inserter(parents), std::back_inserter(level),
                                is_parent);
    if (level.empty()) break;  // They are given each other in a circle.
    left = parents;

    const Energy now = result.model ? Energy(*result.model) : energy;
    const Array slopes = now.gradient(centre.transpose()).gradient.transpose();
    const Array bends = now.sparse_hessian(centre).diagonal();
    for (const Effects& effects : level) {
      const Sites sites = sites_of(current(), effects, centre, slopes, bends);
      const std::string name = model.coordinates[effects.first].declared();
      if (!sites.pull.allFinite() || !sites.shrinkage().allFinite()) continue;
      if (stays_centred(sites)) {
        result.notes.push_back(fmt::format(
            "{} is fitted in centred coordinates, as written: the data leave it no funnel.", name));
        continue;
      }
      if (!result.model) result.model = model;
      change(*result.model, effects, sites, centre);
      result.notes.push_back(changed_note(name, sites));
    }
  }
  return result;
}

}  // namespace ritzkit::bayes
