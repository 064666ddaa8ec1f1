#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/domain/tiles.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>
#include <ritzkit/deterministic/outputs/flux.hpp>
#include <ritzkit/deterministic/outputs/read.hpp>
#include <ritzkit/deterministic/typed/read.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr std::size_t most_outputs = 100, most_cuts = 20;

class OutputReader {
 public:
  OutputReader(const Problem& problem, const PosedProblem& posed)
      : problem_(problem),
        posed_(posed),
        scope_(with_field_functions(problem.definitions, posed.domain)) {}

  PosedOutput read(const Output& output) {
    const Domain& domain = posed_.domain;
    PosedOutput posed{output.name, parse(output.formula)};
    terms_.clear();
    posed.functional = read_functional(
        posed.syntax, {.unknown = posed_.unknown,
                       .dimension = dimension(domain),
                       .scope = scope_,
                       .parts = [&](const Text& name) { return named_parts(domain, name); },
                       .region = [&](const std::string& name) { return in_group(domain, name); },
                       .most_order = highest_order,
                       .more = [&](const Syntax& node,
                                   const auto& pointwise) { return meaning(node, pointwise); }});
    place_points(posed.functional, domain, output.formula.location);
    posed.terms = terms_;
    // A later output may use this one.
    const bool is_free = !scope_.has(output.name) && output.name != posed_.unknown;
    if (is_free) earlier_[output.name] = posed.syntax;
    return posed;
  }

 private:
  std::optional<Formula> meaning(const Syntax& node, const FunctionalNames::Pointwise& pointwise) {
    using Kind = Syntax::Kind;
    if (node.kind == Kind::name && earlier_.contains(node.text)) {
      return pointwise(earlier_.at(node.text));
    }
    if (node.kind == Kind::name && posed_.eigenproblem && node.text == problem_.eigenvalue) {
      return add({.kind = OutputTerm::eigenvalue});
    }
    if (node.text == "eigenvalues") return eigenvalue(node, pointwise);
    if (node.kind != Kind::call) return std::nullopt;
    if (node.text == "flux") return flux(node);
    if (node.text == "maximum") return extreme(OutputTerm::maximum, node, pointwise);
    if (node.text == "minimum") return extreme(OutputTerm::minimum, node, pointwise);
    return std::nullopt;
  }

  Formula add(OutputTerm term) {
    term.variable = fmt::format("output {}", terms_.size());
    terms_.push_back(std::move(term));
    return Formula::variable(terms_.back().variable);
  }

  Formula eigenvalue(const Syntax& node, const FunctionalNames::Pointwise& pointwise) {
    if (!posed_.eigenproblem) {
      throw InputError(node.location,
                       "this is no eigenvalue problem. Give modes, as in modes = 3.");
    }
    const int modes = posed_.eigenproblem->modes;
    const bool indexed = node.kind == Syntax::Kind::index;
    const double i = indexed ? pointwise(node.arguments[0]).constant().value_or(0) : 0;
    if (i < 1 || i > modes || i != std::floor(i)) {
      throw InputError(node.location,
                       fmt::format("an output is one number, so name one eigenvalue, from "
                                   "eigenvalues[1] to eigenvalues[{}]. For more, raise modes.",
                                   modes));
    }
    return add({.kind = OutputTerm::eigenvalue, .mode = static_cast<int>(i) - 1});
  }

  [[nodiscard]] std::vector<int> parts_named(const Syntax& name) const {
    if (!name.arguments.empty()) {
      throw InputError(name.location, "this must be the name of a part of the boundary.");
    }
    return named_parts(posed_.domain, {to_name(name), name.location});
  }

  /// A part of a mesh may go by its number.
  static std::string to_name(const Syntax& node) {
    return node.kind == Syntax::Kind::number ? to_text(node) : node.text;
  }

  Formula flux(const Syntax& node) {
    if (node.arguments.size() != 1) {
      throw InputError(node.location,
                       fmt::format("flux takes one part of the boundary, as in flux({}).",
                                   parts(posed_.domain)[0]));
    }
    check_flux(posed_, node.location);
    return add({.kind = OutputTerm::flux, .parts = parts_named(node.arguments[0])});
  }

  Formula extreme(OutputTerm::Kind kind, const Syntax& node,
                  const FunctionalNames::Pointwise& pointwise) {
    if (node.arguments.empty() || node.arguments.size() > 2) {
      throw InputError(node.location, fmt::format("write {0}(f) for the domain, or {0}(f, part) "
                                                  "with the name of a part of it.",
                                                  node.text));
    }
    OutputTerm term{.kind = kind, .of = pointwise(node.arguments[0])};
    if (node.arguments.size() == 2) {
      const std::optional<Formula> inside = in_group(posed_.domain, to_name(node.arguments[1]));
      if (inside) {
        term.of = select(*inside, term.of, NAN);  // What is not a number is passed over.
      } else {
        term.parts = parts_named(node.arguments[1]);
      }
    }
    const std::vector<std::string> axes = coordinates(posed_.domain);
    for (const std::string& name : variables(term.of)) {
      if (std::ranges::count(axes, name) > 0 || jet_order(Formula::variable(name)) >= 0) continue;
      if (is_parameter(name)) continue;
      throw InputError(node.location,
                       fmt::format("{}(…) takes a formula in the coordinates, {} and its "
                                   "derivatives. Move integrals and point values out of it, and "
                                   "write a normal derivative by its components.",
                                   node.text, posed_.unknown));
    }
    return add(std::move(term));
  }

  const Problem& problem_;
  const PosedProblem& posed_;
  Scope scope_;
  std::map<std::string, Syntax> earlier_;
  std::vector<OutputTerm> terms_;
};

}  // namespace

std::vector<PosedOutput> read_outputs(const Problem& problem, const PosedProblem& posed) {
  if (problem.outputs.size() > most_outputs) {
    throw InputError(place(problem, "outputs"),
                     fmt::format("there are {} outputs, and the limit is {}. For values at many "
                                 "points, use probes.",
                                 problem.outputs.size(), most_outputs));
  }
  OutputReader reader(problem, posed);
  std::vector<PosedOutput> outputs;
  for (const Output& output : problem.outputs) {
    if (std::ranges::count(outputs, output.name, &PosedOutput::name) > 0) {
      throw InputError(output.formula.location,
                       fmt::format("two outputs are called \"{}\". Rename one.", output.name));
    }
    outputs.push_back(reader.read(output));
  }
  return outputs;
}

Points points_along(const Cut& cut, int count) {
  Points points(count, cut.from.size());
  for (Index a = 0; a < points.cols(); ++a) {
    // Weighted from both ends, so that the middle of −a … a is 0.
    const Array steps = Array::LinSpaced(count, 0, count - 1);
    points.col(a) = (steps.reverse() * cut.from[a] + steps * cut.to[a]) / (count - 1);
    if (cut.from[a] == cut.to[a]) points.col(a) = cut.from[a];
  }
  return points;
}

void check_cuts(const Problem& problem, const Domain& domain) {
  constexpr int samples = 101;
  if (problem.cuts.size() > most_cuts) {
    throw InputError(place(problem, "cuts"), fmt::format("there are {} cuts, and the limit is {}.",
                                                         problem.cuts.size(), most_cuts));
  }
  for (int i = 0; const Cut& cut : problem.cuts) {
    const Location location = place(problem, fmt::format("cuts.{}", i++));
    const int d = dimension(domain);
    if (std::ssize(cut.from) != d || std::ssize(cut.to) != d || cut.from == cut.to) {
      throw InputError(location,
                       fmt::format("a cut runs between two different points, each with {}.",
                                   counted(d, "coordinate")));
    }
    if (std::ranges::count(contains(domain, points_along(cut, samples), hair(domain)), true) < 2) {
      throw InputError(location, "this cut lies outside the domain. Move it inside.");
    }
  }
}

}  // namespace ritzkit::dirichlet
