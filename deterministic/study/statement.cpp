#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/identity.hpp>
#include <ritzkit/deterministic/equation/energy.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/study/bending.hpp>
#include <ritzkit/deterministic/study/domain_line.hpp>
#include <ritzkit/deterministic/study/equation_lines.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

bool is(const Syntax& syntax, std::string_view operation, std::size_t arguments) {
  return syntax.kind == Syntax::Kind::operation && syntax.text == operation &&
         syntax.arguments.size() == arguments;
}

/// Removes the minus sign that a term starts with, if it has one.
bool drop_minus(Syntax& term) {
  if (is(term, "-", 1)) {
    term = Syntax(term.arguments[0]);
    return true;
  }
  return (is(term, "*", 2) || is(term, "/", 2)) && drop_minus(term.arguments[0]);
}

/// A number as a simple fraction or a multiple of π if it is one, and otherwise to six digits.
Syntax rounded(double value) {
  constexpr int largest_denominator = 100, largest_numerator = 9999;
  constexpr double round_off = 1e-12;
  for (int q = 1; q <= largest_denominator; ++q) {
    const double p = std::round(value * q);
    if (std::abs(p) > largest_numerator || std::abs(value * q - p) > round_off * std::abs(p))
      continue;
    return parse(q == 1 ? fmt::format("{}", p) : fmt::format("{}/{}", p, q));
  }
  for (const int power : {1, 2, 4}) {
    const double multiple = snapped(value / std::pow(std::numbers::pi, power));
    if (multiple != std::round(multiple) || multiple > largest_numerator) continue;
    const std::string pi = power == 1 ? "pi" : fmt::format("pi^{}", power);
    return parse(multiple == 1 ? pi : fmt::format("{}*{}", multiple, pi));
  }
  return parse(fmt::format("{:.6g}", value));
}

Math shown(const Formula& f) { return readable(f).value_or(words("a formula too long to show")); }

/// The name of an unknown is not put into an equation in which it would have two meanings.
Math equation_notation(const PosedProblem& problem, const std::string& text) {
  const bool taken = problem.unknown.size() == 1 &&
                     std::string_view("kcfahP").find(problem.unknown) != std::string_view::npos;
  return notation(taken ? text : renamed(problem, text));
}

Math condition_equation(const PosedProblem& problem, std::size_t part) {
  const Condition& condition = problem.conditions[part];
  if (condition.periodic) return notation(renamed(problem, "φ")) + words(" is periodic");
  if (condition.clamped || condition.supported) {
    return notation(renamed(problem, "φ = ")) + shown(condition.value) +
           words(condition.clamped ? " and no slope (clamped)" : " and no moment (supported)");
  }
  if (!condition.natural) {
    const bool manufactured =
        problem.exact && condition.value.id() == problem.exact->id() && !condition.value.constant();
    return notation(renamed(problem, "φ = ")) +
           (manufactured ? notation(renamed(problem, "φ*")) : shown(condition.value));
  }
  if (problem.functional) return notation(renamed(problem, "φ")) + words(" is free");
  std::string left = "k ∂φ/∂n";
  if (dimension(problem.domain) == 1) left = part == 0 ? "−kφ′" : "kφ′";
  if (condition.transfer.is(0))
    return equation_notation(problem, left + " = ") + shown(condition.value);
  return equation_notation(problem, left + " + aφ = ") + shown(condition.value) +
         notation("  with a = ") + shown(condition.transfer);
}

/// One line for each distinct condition, with the parts that have it.
std::vector<Math> condition_lines(const PosedProblem& problem) {
  const std::vector<std::string> names = parts(problem.domain);
  const bool line = dimension(problem.domain) == 1;
  std::vector<std::pair<Math, std::vector<std::string>>> groups;
  for (std::size_t part = 0; part < names.size(); ++part) {
    const Math equation = condition_equation(problem, part);
    auto group =
        std::ranges::find(groups, equation.text, [](const auto& g) { return g.first.text; });
    if (group == groups.end()) group = groups.insert(group, {equation, {}});
    group->second.push_back(
        line ? fmt::format("{} (x = {:g})", names[part], bounds(problem.domain).axes[0][part])
             : names[part]);
  }
  std::vector<Math> lines;
  for (const auto& [equation, on] : groups) {
    std::string where = listed(on);
    if (on.size() > 8) where = fmt::format("{} and {} more parts", on[0], on.size() - 1);
    if (groups.size() == 1) where = "the whole boundary";
    lines.push_back(equation + notation("  on ") + words(where));
  }
  return lines;
}

bool has_loads(const PosedProblem& problem) {
  return !problem.loads.empty() || !problem.point_sources.empty();
}

bool has_own_mass(const PosedProblem& problem) {
  return problem.eigenproblem && problem.eigenproblem->mass;
}

/// −∇·(k∇φ) + cφ = f, and its data.
std::vector<Math> key_lines(const PosedProblem& problem) {
  const bool unit = problem.conductivity.is(1);
  std::string text = unit ? "−Δφ" : "−∇·(k∇φ)";
  if (dimension(problem.domain) == 1) text = unit ? "−φ″" : "−(kφ′)′";
  if (!problem.reaction.is(0)) text += " + cφ";
  const bool weighted = problem.eigenproblem && !problem.eigenproblem->density.is(1);
  if (problem.eigenproblem) {
    text += weighted ? " = λρφ" : " = λφ";
  } else {
    text += problem.source.is(0) ? " = 0" : " = f";
  }
  if (has_loads(problem)) text += " + Σ P_j δ(x − x_j)";
  std::vector<Math> lines{equation_notation(problem, text)};
  if (!problem.equation) lines[0] = lines[0] + notation("  in ") + domain_line(problem.domain);
  if (has_own_mass(problem)) lines.clear();
  if (!unit) lines.push_back(notation("k = ") + shown(problem.conductivity));
  if (!problem.reaction.is(0)) lines.push_back(notation("c = ") + shown(problem.reaction));
  if (!problem.source.is(0)) lines.push_back(notation("f = ") + shown(problem.source));
  if (weighted) lines.push_back(notation("ρ = ") + shown(problem.eigenproblem->density));
  return lines;
}

std::vector<Math> load_lines(const PosedProblem& problem) {
  std::vector<Math> lines;
  const auto add = [&](double value, const Math& place) {
    lines.push_back(notation(fmt::format("P_{{{}}} = ", lines.size() + 1)) + shown(value) +
                    notation("  at x = ") + place);
  };
  for (const PointLoad& load : problem.loads) add(load.value, shown(load.at));
  for (const PointSource& load : problem.point_sources) add(load.value, notation(tuple(load.at)));
  return lines;
}

/// F of a problem that has the keys.
std::string dirichlet_integral_text(const PosedProblem& problem) {
  const bool line = dimension(problem.domain) == 1;
  const auto any = [&](auto test) { return std::ranges::any_of(problem.conditions, test); };
  const bool transfer = any([](const Condition& c) { return !c.transfer.is(0); });
  const bool flux = any([](const Condition& c) { return c.natural && !c.value.is(0); });
  std::string text = fmt::format(
      fmt::runtime(problem.reaction.is(0) && problem.source.is(0) ? "F[φ] = ∫_Ω {}{}"
                                                                  : "F[φ] = ∫_Ω ({}{}{}{})"),
      problem.conductivity.is(1) ? "" : "k", line ? "φ′^2" : "|∇φ|^2",
      problem.reaction.is(0) ? "" : " + cφ^2", problem.source.is(0) ? "" : " − 2fφ");
  std::string on_boundary = flux ? "−2hφ" : "";
  if (transfer) on_boundary = flux ? "aφ^2 − 2hφ" : "aφ^2";
  if (transfer || flux) text += fmt::format(" + {} ({})", line ? "Σ_{∂Ω}" : "∫_{∂Ω}", on_boundary);
  if (has_loads(problem)) text += " − 2 Σ P_j φ(x_j)";
  return text;
}

/// λ = F/M, and M.
std::vector<Math> quotient_lines(const PosedProblem& problem) {
  const bool as_typed = problem.typed && !problem.equation;
  const Math stationary = words("The eigenvalues are the stationary values of ");
  if (as_typed) return {stationary + words("this quotient.")};
  return {notation(renamed(problem, "M[φ] = ")) +
              typeset(tidied(in_own_names(problem, mass_functional(problem)))),
          stationary + notation("F/M") + words(", Rayleigh's quotient.")};
}

Derivation general_derivation(const PosedProblem& problem, Derivation derivation) {
  derivation.system = {notation("∂F/∂A_i = 0"),
                       words("The first and second derivatives of F follow from its formula.")};
  derivation.solve = "Newton's method, with a line search that keeps F falling.";
  if (is_quadratic(*problem.functional)) {
    derivation.system = {notation("F = F_0 − 2 Σ b_i A_i + Σ K_{ij} A_i A_j"),
                         notation("∂F/∂A_i = 0  ⇔  Σ_j K_{ij} A_j = b_i")};
    derivation.solve = "F is quadratic, so one Newton step minimises it.";
  }
  return derivation;
}

Derivation dirichlet_derivation(const PosedProblem& problem, Derivation derivation) {
  const bool reacts = !problem.reaction.is(0);
  const bool natural = std::ranges::any_of(problem.conditions, [](const Condition& c) {
    return c.natural && !(c.value.is(0) && c.transfer.is(0));
  });
  derivation.system = {
      notation("∂F/∂A_i = 0  ⇔  Σ_j K_{ij} A_j = b_i"),
      notation(fmt::format("K_{{ij}} = ∫_Ω {}{}", reacts ? "(k∇Φ_i·∇Φ_j + cΦ_iΦ_j)" : "k∇Φ_i·∇Φ_j",
                           natural ? " + ∫_{∂Ω} aΦ_iΦ_j" : "")),
      notation(fmt::format("b_i = ∫_Ω fΦ_i{}{} − K_{{i0}}", natural ? " + ∫_{∂Ω} hΦ_i" : "",
                           problem.loads.empty() ? "" : " + Σ P_j Φ_i(x_j)"))};
  return derivation;
}

}  // namespace

Syntax tidied(Syntax syntax) {
  if (syntax.kind == Syntax::Kind::number && std::isfinite(syntax.value))
    return rounded(syntax.value);
  std::vector<Syntax>& arguments = syntax.arguments;
  if (is(syntax, "*", 2) && is(arguments[1], "*", 2)) {
    Syntax left = syntax;
    left.arguments[1] = arguments[1].arguments[0];
    arguments = {left, arguments[1].arguments[1]};
    return tidied(syntax);
  }
  for (Syntax& argument : arguments) argument = tidied(argument);
  if ((is(syntax, "+", 2) || is(syntax, "-", 2)) && drop_minus(arguments[1])) {
    syntax.text = syntax.text == "+" ? "-" : "+";
  }
  return syntax;
}

std::string renamed(const PosedProblem& problem, std::string_view text) {
  constexpr std::string_view phi = "φ";
  std::string result;
  for (std::size_t at = text.find(phi); at != std::string_view::npos; at = text.find(phi)) {
    result.append(text.substr(0, at)).append(display_name(problem.unknown));
    text.remove_prefix(at + phi.size());
  }
  return result.append(text);
}

std::string listed(const std::vector<std::string>& items, std::string_view between) {
  return fmt::format("{}", fmt::join(items, between));
}

std::string tuple(std::span<const double> numbers) {
  std::vector<std::string> items;
  for (const double x : numbers) items.push_back(fmt::format("{:g}", x));
  return "(" + listed(items) + ")";
}

std::optional<Math> readable(const Formula& f) {
  if (f.location().source) return typeset(f.syntax());
  if (nodes({&f, 1}).size() > 30) return std::nullopt;
  return typeset(tidied(f.syntax()));
}

Math functional_line(const PosedProblem& problem) {
  if (!problem.has_functional) return equation_line(problem);
  if (!problem.typed) return equation_notation(problem, dirichlet_integral_text(problem));
  const Syntax& syntax = problem.typed->syntax;
  const bool is_quotient = problem.eigenproblem && !problem.equation;
  return notation(renamed(problem, is_quotient ? "R[φ] = " : "F[φ] = ")) +
         (problem.equation ? if_short(tidied(syntax)) : typeset(syntax));
}

std::vector<Math> statement(const PosedProblem& problem) {
  std::vector<Math> lines;
  const auto add = [&](const std::vector<Math>& more) {
    lines.insert(lines.end(), more.begin(), more.end());
  };
  const bool typed = problem.typed && !problem.equation;
  const bool has_keys = problem.has_functional && !problem.functional;
  if (typed) add({functional_line(problem)});
  if (typed && (!has_keys || has_own_mass(problem))) add({domain_line(problem.domain)});
  if (problem.equation) {
    add({equation_line(problem) + notation("  in ") + domain_line(problem.domain),
         self_adjoint_line(problem)});
  }
  if (has_keys) add(key_lines(problem));
  add(load_lines(problem));
  const auto has_data = [](const Condition& each) {
    return each.natural && !(each.value.is(0) && each.transfer.is(0));
  };
  const bool lists_ends = !problem.equation || std::ranges::any_of(problem.conditions, has_data);
  if (problem.stated.empty() || (has_keys && lists_ends)) add(condition_lines(problem));
  add(sorted_condition_lines(problem));

  if (problem.exact)
    add({notation(renamed(problem, "φ* = ")) + shown(*problem.exact) + notation("  \"(exact)\"")});
  if (problem.equation) add(weak_form_lines(problem));
  if (!typed && problem.has_functional) add({functional_line(problem)});
  if (problem.eigenproblem) add(quotient_lines(problem));
  return lines;
}

Derivation derivation(const PosedProblem& problem, const Series& series) {
  const SeriesKind::Method method = SeriesKind::of(series).method;
  if (method == SeriesKind::weighted) return weighted_derivation(problem, series);
  if (method == SeriesKind::trefftz) {
    return {"Trefftz",
            {notation("φ = φ_p + Σ A_i H_i"), notation("−kΔφ_p = f,  ΔH_i = 0")},
            {notation("G = ∫_Ω k|∇φ|^2 − 2∫_{∂Ω} gk ∂φ/∂n"), notation("∂G/∂A_i = 0,  −G ≤ F*")},
            "G is quadratic, so one Newton step minimises it: a dense Cholesky solve."};
  }
  if (const auto* own = series.rows.empty()
                            ? nullptr
                            : dynamic_cast<const FormulaPotential*>(series.rows[0].trial.get())) {
    return {"Ritz, on a trial formula",
            {notation(renamed(problem, "φ = ")) + typeset(own->trial().syntax()),
             words("The coefficients Aᵢ are " + listed(own->names()) + ".")},
            {notation("∂F/∂A_i = 0")},
            "Newton's method from the given start, with a line search that keeps F falling."};
  }
  const Math trial = notation(renamed(problem, "φ = Φ_0 + Σ A_i Φ_i"));
  Derivation linear{
      "Ritz",
      {trial, words("Φ₀ has the prescribed values. Each Φᵢ spans the domain and vanishes where "
                    "they are prescribed.")},
      {},
      "F is quadratic, so one Newton step minimises it: a Cholesky solve, or with constant "
      "coefficients on a box, one small eigenproblem per axis."};
  if (method == SeriesKind::elements) {
    linear = {
        "Finite elements",
        {trial, words("Each Φᵢ is a polynomial on each cell, 1 at one node and 0 at the others.")},
        {},
        "F is quadratic, so one Newton step minimises it. K is sparse, and the step is found "
        "by preconditioned conjugate gradients."};
  }
  if (problem.fourth_order()) linear = bending_derivation(problem, series);
  return problem.functional ? general_derivation(problem, linear)
                            : dirichlet_derivation(problem, linear);
}

}  // namespace ritzkit::dirichlet
