#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/typeset.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/random/draw.hpp>
#include <ritzkit/stochastic/study/arrays.hpp>
#include <ritzkit/stochastic/study/curves.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// "a[Ulm]" is the element "Ulm" of the vector "a".
struct NameParts {
  std::string vector, element;
};

NameParts parts_of(const std::string& name) {
  const std::size_t bracket = name.find('[');
  if (bracket == std::string::npos || !name.ends_with(']')) return {name, ""};
  return {name.substr(0, bracket), name.substr(bracket + 1, name.size() - bracket - 2)};
}

/// The elements of a vector differ by few letters, so a group is compared only with other groups.
InputError unknown_parameter(const Model& model, const std::string& name) {
  const NameParts asked = parts_of(name);
  std::vector<std::string> names, elements;
  for (const Reported& quantity : model.reported()) {
    const NameParts known = parts_of(model.label(quantity.name));
    if (names.empty() || names.back() != known.vector) names.push_back(known.vector);
    if (display_name(known.vector) == display_name(asked.vector) && !known.element.empty())
      elements.push_back(known.element);
  }
  if (elements.empty()) {
    return {{},
            fmt::format("there is no parameter \"{}\".{}", name, suggestion(asked.vector, names))};
  }
  if (asked.element.empty()) {
    return {{},
            fmt::format("\"{0}\" is a vector. Name one element, as in {0}[{1}].", asked.vector,
                        elements.front())};
  }
  return {{},
          fmt::format("\"{}\" has no element [{}].{}", asked.vector, asked.element,
                      suggestion(asked.element, elements))};
}

/// The place among the parameters of the one with this key, or with this name in the report.
int parameter_number(const Model& model, const std::string& name) {
  const std::vector<Reported> all = model.reported();
  auto found = std::ranges::find(all, name, &Reported::name);
  if (found == all.end()) {
    found = std::ranges::find(all, display_name(name), [&](const Reported& quantity) {
      return display_name(model.label(quantity.name));
    });
  }
  if (found == all.end()) throw unknown_parameter(model, name);
  const auto number = static_cast<int>(found - all.begin());
  if (number >= std::ssize(model.parameters)) {
    throw InputError({}, fmt::format("\"{}\" is a derived quantity, and only a parameter has a "
                                     "marginal density. Make a histogram of draws()[\"{}\"].",
                                     name, found->name));
  }
  return number;
}

class DensityArrays : public RowArrays {
 public:
  explicit DensityArrays(const Row& row)
      : row_{.trial = row.trial, .diagnostics = row.diagnostics} {}

  [[nodiscard]] std::vector<std::string> variables() const override {
    std::vector<std::string> names;
    for (const Reported& parameter : q().model().parameters) names.push_back(parameter.name);
    return names;
  }

  [[nodiscard]] Array density(const Points& points) const override {
    if (dynamic_cast<const Draws*>(&q())) throw lacks("density, only draws and their marginals");
    const Model& model = q().model();
    const auto is_derived = [&](const Reported& p) { return p.quantity >= model.dimension; };
    if (std::ranges::any_of(model.parameters, is_derived)) {
      throw lacks(
          "joint density in the parameters, since it was fitted in other coordinates. It has draws "
          "and marginals");
    }
    if (points.cols() != model.dimension) {
      throw InputError(
          {}, fmt::format("the density is a function of {}, but is given {}.",
                          fmt::join(variables(), ", "), counted(points.cols(), "parameter")));
    }
    return points.isNaN().rowwise().any().select(NAN, q()(points));
  }

  [[nodiscard]] Points marginal(const std::string& parameter) const override {
    const Model& model = q().model();
    const int number = parameter_number(model, parameter);
    const auto& [key, j] = model.parameters[number];
    const Bounds bounds = j < model.dimension ? model.coordinates[j].bounds : Bounds();
    const Curve curve = marginal_curve(row_, number, view_of(key, bounds, {&row_}));
    Points both(curve.x.size(), 2);
    both << curve.x, curve.y;
    return both;
  }

  [[nodiscard]] Sample draws(std::optional<Index> count, std::uint64_t seed) const override {
    const FreeDraws drawn = draw(q(), count, seed);
    const Model& model = q().model();
    Sample sample{.values = reported_values(model, drawn.u, diagnostics(row_).actions),
                  .chains = drawn.chains};
    for (const Reported& quantity : model.reported()) sample.names.push_back(quantity.name);
    return sample;
  }

  /// Sums over a lattice or draws are finite whatever the tails, so the row's estimates decide
  /// which moments there are.
  [[nodiscard]] NamedMatrices matrices() const override {
    Moments moments = moments_of(q());
    for (Index j = 0; const Reported& parameter : q().model().parameters) {
      const Estimate& estimate = diagnostics(row_).estimates.at(parameter.quantity);
      if (!estimate.mean) moments.mean(j) = NAN;
      if (!estimate.sd) {
        moments.covariance.row(j).setConstant(NAN);
        moments.covariance.col(j).setConstant(NAN);
      }
      ++j;
    }
    NamedMatrices named;
    named.emplace_back("mean", std::move(moments.mean));
    named.emplace_back("covariance", std::move(moments.covariance));
    return named;
  }

 private:
  [[nodiscard]] const Density& q() const {
    if (const Density* found = density_of(row_)) return *found;
    throw lacks("density, for it is a single point");
  }

  Row row_;  ///< Without what the results have already.
};

}  // namespace

std::shared_ptr<const RowArrays> arrays_of(const Row& row) {
  return std::make_shared<DensityArrays>(row);
}

}  // namespace ritzkit::bayes
