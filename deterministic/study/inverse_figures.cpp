#include <ritzkit/common/report/drawing/band.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>
#include <ritzkit/deterministic/study/inverse.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// A function on the domain under the posterior: points → points × draws.
using Realisations = std::function<Points(const Points&)>;

struct UncertainField {
  std::string name;
  Formula formula;
};

/// Finds what varies both over the domain and with the parameters.
class FieldSearch {
 public:
  FieldSearch(const Problem& problem, const std::vector<std::string>& parameters)
      : problem_(problem), parameters_(parameters), axes_(coordinates(problem.domain)) {
    add("k", problem.conductivity);
    add("c", problem.reaction);
    add("f", problem.source.value_or(0));
    add("ρ", problem.density.value_or(1));
    if (problem.functional) search(parse(*problem.functional));
    if (!problem.equation) return;
    for (const Syntax& side : equation_sides(problem)) search(side);
  }

  std::vector<UncertainField> fields;

 private:
  /// A field typed as exp(…) is shown by its logarithm, which is what has the prior.
  void add(const std::string& name, const Formula& f) {
    if (!depends_on(f, parameters_) || !depends_on(f, axes_)) return;
    const bool is_exponential = f.op() == Op::exp && axes_.size() > 1;
    UncertainField field =
        is_exponential ? UncertainField{"ln " + name, f.arguments()[0]} : UncertainField{name, f};
    if (std::ranges::count(fields, field.name, &UncertainField::name) == 0)
      fields.push_back(std::move(field));
  }

  /// The largest parts of a typed formula that have a meaning without the unknown.
  void search(const Syntax& node) {
    try {
      add(typeset(node).text, Scope(problem_.definitions).lower(node));
    } catch (const InputError&) {
      for (const Syntax& argument : node.arguments) search(argument);
    }
  }

  const Problem& problem_;
  const std::vector<std::string>& parameters_;
  std::vector<std::string> axes_;
};

/// So many of the draws as a second's work allows, at this many operations each.
Points affordable_draws(const Inferred& inferred, double cost) {
  constexpr double budget = 3e9, least = 32;  // The least give a spread to an eighth.
  const auto count = static_cast<Index>(std::max(budget / cost, least));
  return inferred.draws.topRows(std::min(count, inferred.draws.rows()));
}

Realisations coefficient(const Formula& f, const Domain& domain, const Inferred& inferred) {
  return [&](const Points& points) {
    std::vector<std::string> inputs = coordinates(domain);
    std::ranges::copy(inferred.problem->parameters, std::back_inserter(inputs));
    const Program program({f}, inputs);
    const Points draws =
        affordable_draws(inferred, static_cast<double>(points.rows()) * program.operations());
    Evaluator evaluator(program);
    Points values(points.rows(), draws.rows());
    for (Index first = 0; first < points.rows(); first += Evaluator::block) {
      const Index n = std::min<Index>(Evaluator::block, points.rows() - first);
      for (int axis = 0; axis < points.cols(); ++axis)
        Array::Map(evaluator.varying(axis), n) = points.col(axis).segment(first, n);
      for (Index draw = 0; draw < draws.rows(); ++draw) {
        for (int j = 0; j < draws.cols(); ++j)
          evaluator.set(static_cast<int>(points.cols()) + j, draws(draw, j));
        evaluator.run(static_cast<int>(n));
        values.col(draw).segment(first, n) = evaluator.output(0);
      }
    }
    return values;
  };
}

Realisations solution(const Inferred& inferred) {
  return [&](const Points& points) -> Points {
    std::vector<Observable> observables;
    for (const auto& point : points.rowwise())
      observables.push_back({.at = std::vector<double>(point.begin(), point.end())});
    const auto map = inferred.basis.discretise(observables, inferred.typical);
    const Points values = observe(*map, affordable_draws(inferred, map->cost()));
    std::vector<Index> solved;  // A Gaussian fit may reach where there is no solution.
    for (Index draw = 0; draw < values.rows(); ++draw) {
      if (!values.row(draw).isNaN().all()) solved.push_back(draw);
    }
    return values(solved, Eigen::all).transpose();
  };
}

/// The same, and NaN where `phi` is: off the mesh.
Realisations where_defined(const TrialFunction& phi, Realisations f) {
  return [&phi, f = std::move(f)](const Points& points) {
    const Array probe = phi(points);
    std::vector<Index> inside;
    for (Index i = 0; i < points.rows(); ++i) {
      if (std::isfinite(probe(i))) inside.push_back(i);
    }
    const Points found = f(points(inside, Eigen::all));
    Points all = Points::Constant(points.rows(), found.cols(), NAN);
    all(inside, Eigen::all) = found;
    return all;
  };
}

Array quantile_by_row(const Points& values, double probability) {
  const auto rank = std::lround(probability * static_cast<double>(values.cols() - 1));
  Array found = Array::Constant(values.rows(), NAN);
  for (Index i = 0; i < values.rows() && values.cols() > 0; ++i) {
    Array row = values.row(i).transpose();
    if (!row.allFinite()) continue;
    std::nth_element(row.begin(), row.begin() + rank, row.end());
    found(i) = row(rank);
  }
  return found;
}

Panel bands(const Domain& domain, const std::string& name, const Realisations& f) {
  Points values;
  Curve mean = curve(domain, "mean", [&](const Points& points) -> Array {
    values = f(points);
    return values.rowwise().mean();
  });
  mean.look = 0;
  const auto between = [&](const char* label, double tail) {
    return band(label, mean.x, quantile_by_row(values, tail), quantile_by_row(values, 1 - tail));
  };
  return {"", {"x"}, {name}, {between("90%", 0.05), between("50%", 0.25), mean}};
}

std::vector<Panel> mean_and_spread(const Domain& domain, const std::string& name,
                                   const Realisations& f) {
  Points values;
  Panel mean = map(domain, "Mean", name, [&](const Points& points) -> Array {
    values = f(points);
    return values.rowwise().mean();
  });
  Panel spread = map(domain, "Standard deviation", "sd of " + name, [&](const Points&) -> Array {
    const Array means = values.rowwise().mean();
    return (values.colwise() - means).square().rowwise().mean().sqrt();
  });
  spread.fill->unit_of = name;
  return {std::move(mean), std::move(spread)};
}

class FieldFigures {
 public:
  FieldFigures(const Problem& problem, const Inferred& inferred, const TrialFunction& phi)
      : domain_(problem.domain), inferred_(inferred), phi_(phi) {}

  [[nodiscard]] Figure of_coefficients(const std::vector<UncertainField>& fields) const {
    constexpr std::size_t most_fields = 3;
    Figure figure{"posterior-coefficient"};
    std::vector<std::string> names;
    for (const UncertainField& field :
         std::span(fields).first(std::min(fields.size(), most_fields))) {
      add(field.name, coefficient(field.formula, domain_, inferred_), figure);
      names.push_back(field.name);
    }
    figure.caption = caption(fmt::format("{}", fmt::join(names, " and ")));
    if (dimension(domain_) > 1 || inferred_.readings.rows() == 0) return figure;
    for (Panel& panel : figure.panels) panel.curves.push_back(places_read(panel));
    figure.caption += " The markers at the bottom show where the solution was read.";
    return figure;
  }

  [[nodiscard]] Figure of_solution(const std::string& name) const {
    Figure figure{"posterior-solution", caption("the solution " + name)};
    add(name, solution(inferred_), figure);
    if (dimension(domain_) > 1 || inferred_.readings.rows() == 0) return figure;
    Curve readings = places_read(figure.panels[0]);
    if (inferred_.measured.isFinite().any()) {
      readings.y = inferred_.measured;
      readings.label = "readings";
      figure.caption += " The bands leave out the noise, so a reading may well lie outside them.";
    }
    figure.panels[0].curves.push_back(std::move(readings));
    return figure;
  }

 private:
  [[nodiscard]] std::string caption(const std::string& subject) const {
    if (dimension(domain_) == 1) {
      return fmt::format(
          "What the data say of {}: its posterior mean, and bands that hold 50% and "
          "90% of the posterior at each x.",
          subject);
    }
    return fmt::format("What the data say of {}: its posterior mean and standard deviation.{}",
                       subject,
                       marks_readings() ? " The dots are where the solution was read." : "");
  }

  /// In space they would lie off the plane that is drawn, and too many would hide it.
  [[nodiscard]] bool marks_readings() const {
    constexpr Index most = 1000;
    const Index count = inferred_.readings.rows();
    return dimension(domain_) == 2 && count > 0 && count <= most;
  }

  /// Below the bands, so that nobody takes them for values.
  [[nodiscard]] Curve places_read(const Panel& panel) const {
    constexpr double below = 0.1;  // Of the height of the wider band.
    const Array x = inferred_.readings.col(0);
    const Array& y = panel.curves[0].y;
    const double height = y.minCoeff() - below * (y.maxCoeff() - y.minCoeff());
    return {"read here", x, Array::Constant(x.size(), height), Curve::Style::points, 1};
  }

  void add(const std::string& name, const Realisations& f, Figure& figure) const {
    if (dimension(domain_) == 1) return figure.panels.push_back(bands(domain_, name, f));
    for (Panel& panel : mean_and_spread(domain_, name, where_defined(phi_, f))) {
      if (marks_readings()) {
        panel.curves.push_back(
            {"", inferred_.readings.col(0), inferred_.readings.col(1), Curve::Style::points});
      }
      figure.panels.push_back(std::move(panel));
    }
  }

  const Domain& domain_;
  const Inferred& inferred_;
  const TrialFunction& phi_;
};

}  // namespace

std::vector<Figure> field_figures(const Problem& problem, const Inferred& inferred,
                                  const TrialFunction* phi) {
  const ForwardProblem& forward = *inferred.problem;
  if (!phi) return {};
  const FieldFigures draw(problem, inferred, *phi);
  const std::vector<UncertainField> fields = FieldSearch(problem, forward.parameters).fields;
  std::vector<Figure> figures;
  if (!fields.empty()) figures.push_back(draw.of_coefficients(fields));
  if (forward.modes == 0) figures.push_back(draw.of_solution(display_name(forward.unknown)));
  return figures;
}

}  // namespace ritzkit::dirichlet
