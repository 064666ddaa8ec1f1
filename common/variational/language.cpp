#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/common/variational/vectors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

namespace ritzkit {
namespace {

/// The second derivative of the outer formula has the square of this many entries.
constexpr std::size_t most_terms = 300;

constexpr std::string_view parameter_mark = "θ:";

/// A name such as u'' or u_xy, taken apart.
struct DerivativeName {
  std::string stem;
  std::string axes;  ///< One letter for each differentiation.
  bool primed = false;
};

DerivativeName split_name(const std::string& name) {
  const std::string stem(without_primes(name));
  if (stem != name) return {stem, std::string(name.size() - stem.size(), 'x'), true};
  const std::size_t mark = name.find_last_not_of("xyz");
  if (mark == std::string::npos || mark == 0 || name[mark] != '_') return {name};
  return {name.substr(0, mark), name.substr(mark + 1)};
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Calls that the language reserves.
bool is_reserved(std::string_view word) {
  return is_one_of(word,
                   {"laplacian", "div", "grad", "maximum", "minimum", "flux", "tiles", "sum"});
}

class FunctionalReader {
 public:
  explicit FunctionalReader(const FunctionalNames& names)
      : names_(names),
        axes_(position_variables(names.dimension)),
        jet_(jet_variables(names.dimension, names.most_order)) {}

  Functional read(const Syntax& syntax) {
    const Formula outer = full_scope().lower(syntax);
    require_number(outer, syntax);
    return numbered(outer);
  }

  Formula read_pointwise(const Syntax& syntax) {
    Scope scope = full_scope();
    const Formula f = scalar(syntax, scope);
    for (const std::string& name : variables(f)) {
      if (!is_provisional(name)) continue;
      throw InputError(
          syntax.location,
          "an integral or a point value has no place here: this holds point by point.");
    }
    const std::vector<std::string> position = position_variables(names_.dimension, true);
    if (depends_on(f, {position.begin() + names_.dimension, position.end()}))
      throw InputError(syntax.location, "the normal has no meaning inside the domain.");
    return f;
  }

 private:
  Scope full_scope() {
    Scope scope = names_.scope;
    for (const std::string& name : position_variables(names_.dimension, true)) {
      if (!scope.has(name)) scope.declare({name, {}}, Formula::variable(name), "a coordinate");
    }
    scope.declare({names_.unknown, {}}, Formula::variable(jet_[0]), "the unknown");
    scope.extend([this](const Syntax& node, Scope& inner) { return meaning(node, inner); },
                 derivative_names(), {"integral", "laplacian", names_.unknown});
    return scope;
  }

  [[nodiscard]] std::vector<std::string> derivative_names() const {
    if (names_.dimension == 1) return {names_.unknown + "'"};
    std::vector<std::string> all;
    for (const std::string& axis : axes_) all.push_back(names_.unknown + "_" + axis);
    return all;
  }

  std::optional<Formula> meaning(const Syntax& node, Scope& scope) {
    if (names_.more) {
      const auto pointwise = [&](const Syntax& argument) { return scalar(argument, scope); };
      if (std::optional<Formula> found = names_.more(node, pointwise)) return found;
    }
    if (node.kind == Syntax::Kind::index) return std::nullopt;
    const bool called = node.kind == Syntax::Kind::call;
    const DerivativeName name =
        node.text == names_.unknown ? DerivativeName{node.text} : split_name(node.text);
    if (name.stem == names_.unknown) {
      const Formula component = differentiated(Formula::variable(jet_[0]), name, node);
      return called ? point_value(component, node, scope) : component;
    }
    if (name.primed && called && name.stem.empty()) {
      const Formula field = differentiated(scope.lower(node.arguments.at(0)), name, node);
      return node.arguments.size() == 1 ? field : field_at_point(field, node, scope);
    }
    if (name.primed && !called) {
      return differentiated(scope.lower({Syntax::Kind::name, name.stem, 0, {}, node.location}),
                            name, node);
    }
    if (name.primed) {
      throw InputError(node.location, fmt::format("only the unknown, {}, can be taken at a point.",
                                                  names_.unknown));
    }
    if (called && node.text == "integral") return integral(node, scope);
    if (called && is_one_of(node.text, {"grad", "div", "laplacian"})) return nabla(node, scope);
    if (called && is_reserved(node.text)) {
      throw InputError(node.location,
                       fmt::format("{}(…) cannot be used here. There are integral(…) and point "
                                   "values such as {}(0.5).",
                                   node.text, names_.unknown));
    }
    return std::nullopt;
  }

  [[nodiscard]] Formula differentiated(Formula f, const DerivativeName& name,
                                       const Syntax& node) const {
    if (name.primed && names_.dimension > 1) {
      throw InputError(
          node.location,
          fmt::format("a prime needs one dimension. Name the axis, as in {}_x.", names_.unknown));
    }
    for (const char letter : name.axes) {
      if (letter - 'x' >= names_.dimension) {
        throw InputError(
            node.location,
            fmt::format("the domain has no axis {}, so there is no derivative along it.", letter));
      }
      f = along(letter - 'x', f, node);
    }
    return f;
  }

  [[nodiscard]] Formula along(int axis, const Formula& f, const Syntax& node) const {
    if (jet_order(f) >= names_.most_order) {
      const bool functional = names_.most_order < highest_order;
      throw InputError(node.location,
                       fmt::format("this is a derivative of order {} of the unknown, and the "
                                   "highest here is {}.{}",
                                   names_.most_order + 1, names_.most_order,
                                   functional ? " Integrate by parts." : ""));
    }
    return names_.differentiate ? names_.differentiate(f, axis) : total_derivative(f, axis);
  }

  /// grad(f), div(v) or laplacian(f).
  Formula nabla(const Syntax& node, Scope& scope) const {
    if (node.arguments.size() != 1) {
      throw InputError(node.location, fmt::format("{} takes one argument.", node.text));
    }
    const int d = names_.dimension;
    std::vector<Formula> vector;
    if (node.text == "div") {
      const auto found =
          vector_components(with_scalar_products(scope.lower(node.arguments[0]), d), d);
      if (!found) {
        throw InputError(node.location,
                         fmt::format("div needs a vector, as in div(k*grad({})).", names_.unknown));
      }
      vector = *found;
    } else {
      const Formula f = scalar(node.arguments[0], scope);
      for (int a = 0; a < d; ++a) vector.push_back(along(a, f, node));
    }
    if (node.text == "grad") return vector_formula(vector);
    Formula divergence;
    for (int a = 0; a < d; ++a) divergence = divergence + along(a, vector[a], node);
    return divergence;
  }

  Formula scalar(const Syntax& syntax, Scope& scope) const {
    const Formula f = with_scalar_products(scope.lower(syntax), names_.dimension);
    if (!has_vector(f)) return f.typed_as(syntax, syntax.location);
    throw InputError(
        syntax.location,
        fmt::format("grad(…) is a vector, and a number is needed here. Write "
                    "grad({0})^2 for its squared length, or a component such as {0}_x.",
                    names_.unknown));
  }

  Formula point_value(const Formula& component, const Syntax& node, Scope& scope) {
    if (std::ssize(node.arguments) != names_.dimension) {
      throw InputError(node.location,
                       fmt::format("a point of this domain has {}, not {}.",
                                   counted(names_.dimension, "coordinate"), node.arguments.size()));
    }
    if (std::ranges::equal(node.arguments, axes_, {}, &Syntax::text))
      return component;  // u(x) is u.
    PointValue point{
        .component = static_cast<int>(std::ranges::find(jet_, component.name()) - jet_.begin())};
    for (const Syntax& argument : node.arguments) {
      const double x = scope.lower(argument).constant().value_or(NAN);
      if (!std::isfinite(x)) {
        throw InputError(
            argument.location,
            fmt::format("a point value needs a fixed number here. For a product write {}*(…).",
                        node.text));
      }
      point.at.push_back(x);
    }
    const auto same = [&](const PointValue& other) {
      return other.at == point.at && other.component == point.component;
    };
    const std::size_t index = std::ranges::find_if(points_, same) - points_.begin();
    if (index == points_.size()) points_.push_back(std::move(point));
    return term("point", index, node);
  }

  /// (EI*w'')'(1), as a formula in point values.
  Formula field_at_point(const Formula& field, Syntax node, Scope& scope) {
    node.arguments.erase(node.arguments.begin());
    std::map<std::string, Formula> there{{axes_[0], scope.lower(node.arguments[0])}};
    for (const std::string& name : jet_) {
      if (depends_on(field, {name}))
        there[name] = point_value(Formula::variable(name), node, scope);
    }
    return substitute(field, there);
  }

  Formula integral(const Syntax& node, Scope& scope) {
    const std::size_t count = node.arguments.size();
    if (count != 1 && (count != 2 || !node.arguments[1].arguments.empty())) {
      throw InputError(node.location,
                       "write integral(f) for the domain, or integral(f, part) with the name of a "
                       "part of its boundary. The limits come from the domain.");
    }
    const std::string text = to_text(node);
    if (const auto known = read_.find(text); known != read_.end()) return known->second;

    Formula integrand = scalar(node.arguments[0], scope).typed_as(node.arguments[0], node.location);
    std::optional<Formula> inside;
    if (count == 2 && names_.region) inside = names_.region(node.arguments[1].text);
    if (inside) integrand = select(*inside, integrand, 0);
    const bool on_boundary = count == 2 && !inside;
    require_pointwise(integrand, node, on_boundary);
    std::vector<std::optional<int>> regions{std::nullopt};
    if (on_boundary) {
      const Syntax& part = node.arguments[1];
      if (!names_.parts) throw InputError(part.location, "the boundary has no named parts here.");
      const std::vector<int> numbers = names_.parts({part.text, part.location});
      regions.assign(numbers.begin(), numbers.end());
    }
    Formula sum;
    for (const std::optional<int>& region : regions) {
      integrals_.push_back({integrand, region});
      sum = sum + term("integral", integrals_.size() - 1, node);
    }
    return read_[text] = sum;
  }

  /// Until all are read, the terms of each kind are numbered apart.
  static std::string provisional(std::string_view kind, std::size_t index) {
    return fmt::format("{} {}", kind, index);
  }
  static bool is_provisional(const std::string& name) {
    return name.find(' ') != std::string::npos && !is_parameter(name);
  }

  [[nodiscard]] Formula term(std::string_view kind, std::size_t index, const Syntax& node) const {
    if (integrals_.size() + points_.size() > most_terms) {
      throw InputError(
          node.location,
          fmt::format("a functional may have at most {} integrals and point values.", most_terms));
    }
    return Formula::variable(provisional(kind, index));
  }

  void require_pointwise(const Formula& integrand, const Syntax& node, bool on_boundary) const {
    const std::vector<std::string> position = position_variables(names_.dimension, on_boundary);
    for (const std::string& name : variables(integrand)) {
      if (is_parameter(name)) continue;
      if (is_provisional(name)) {
        throw InputError(node.location,
                         "this integral has an integral or a point value inside it. Those are "
                         "numbers: multiply out, and move them in front of the integral.");
      }
      if (std::ranges::count(position, name) == 0 && std::ranges::count(jet_, name) == 0) {
        throw InputError(node.location,
                         fmt::format("{} has no meaning inside the domain. For an integral over a "
                                     "part of the boundary, write integral(…, part).",
                                     name));
      }
    }
  }

  void require_number(const Formula& outer, const Syntax& syntax) const {
    const auto is_number = [](const std::string& name) {
      return is_provisional(name) || is_parameter(name);
    };
    if (std::ranges::all_of(variables(outer), is_number)) return;
    throw InputError(
        syntax.location,
        fmt::format(
            "this must be one number, but it varies from point to point. The coordinates and {0} "
            "belong inside integral(…); outside, take {0} at a point, as in {0}({1}).",
            names_.unknown, std::array{"1", "1, 0", "1, 0, 0"}[names_.dimension - 1]));
  }

  /// Leaves out the terms that cancelled from the outer formula.
  [[nodiscard]] Functional numbered(const Formula& outer) const {
    Functional functional{.dimension = names_.dimension};
    const std::set<std::string> used = variables(outer);
    std::map<std::string, Formula> terms;
    const auto keep = [&](std::string_view kind, const auto& found, auto& kept) {
      for (std::size_t i = 0; i < found.size(); ++i) {
        if (!used.contains(provisional(kind, i))) continue;
        terms[provisional(kind, i)] = Formula::variable(term_variable(functional.terms()));
        kept.push_back(found[i]);
      }
    };
    keep("integral", integrals_, functional.integrals);
    keep("point", points_, functional.points);
    functional.outer = substitute(outer, terms);
    for (const Integral& integral : functional.integrals) {
      functional.order = std::max(functional.order, jet_order(integral.integrand));
    }
    for (const PointValue& point : functional.points) {
      const int order = jet_order(Formula::variable(jet_[point.component]));
      functional.order = std::max(functional.order, order);
    }
    return functional;
  }

  const FunctionalNames& names_;
  std::vector<std::string> axes_, jet_;
  std::vector<Integral> integrals_;
  std::vector<PointValue> points_;
  std::map<std::string, Formula> read_;  ///< The integrals so far, by their text.
};

}  // namespace

std::string parameter_variable(const std::string& name) {
  return std::string(parameter_mark) + name;
}

bool is_parameter(const std::string& variable) { return variable.starts_with(parameter_mark); }

Functional read_functional(const Syntax& syntax, const FunctionalNames& names) {
  return FunctionalReader(names).read(syntax);
}

Functional read_functional(const Text& text, const FunctionalNames& names) {
  return read_functional(parse(text), names);
}

Formula read_pointwise(const Syntax& syntax, const FunctionalNames& names) {
  return FunctionalReader(names).read_pointwise(syntax);
}

std::optional<std::string> find_unknown(const std::vector<Syntax>& formulas, const Scope& scope) {
  const auto is_free = [&](const std::string& name) {
    return !name.empty() && !scope.has(name) && name != "integral" && !is_reserved(name) &&
           std::ranges::count(function_names(), name) == 0;
  };
  std::optional<std::string> called;
  std::set<std::string> expanded;
  std::deque<const Syntax*> waiting;
  for (const Syntax& formula : formulas) waiting.push_back(&formula);
  for (; !waiting.empty(); waiting.pop_front()) {
    const Syntax& node = *waiting.front();
    for (const Syntax& argument : node.arguments) waiting.push_back(&argument);
    if (node.kind != Syntax::Kind::name && node.kind != Syntax::Kind::call) continue;
    const Syntax* definition = scope.definition(node.text);
    if (definition && expanded.insert(node.text).second) waiting.push_back(definition);

    if (is_one_of(node.text, {"grad", "laplacian"}) && node.arguments.size() == 1) {
      const Syntax& of = node.arguments[0];
      if (of.kind == Syntax::Kind::name && is_free(of.text)) return split_name(of.text).stem;
    }
    const DerivativeName name = split_name(node.text);
    if (!is_free(node.text) || !is_free(name.stem)) continue;
    if (!name.axes.empty()) return name.stem;
    // A call may also be a misspelt function, so it counts only if nothing has a derivative.
    if (node.kind == Syntax::Kind::call && !called) called = name.stem;
  }
  return called;
}

}  // namespace ritzkit
