#include <ritzkit/deterministic/equation/energy.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/study/condition_lines.hpp>
#include <ritzkit/deterministic/study/domain_line.hpp>
#include <ritzkit/deterministic/study/equation_lines.hpp>
#include <ritzkit/deterministic/study/letters.hpp>
#include <ritzkit/deterministic/study/statement.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ritzkit::dirichlet {
namespace {

void append(std::vector<Math>& lines, const std::vector<Math>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

bool has_own_mass(const PosedProblem& problem) {
  return problem.eigenproblem && problem.eigenproblem->mass;
}

/// A functional that we made, such as that of an equation.
Math derived_functional(const PosedProblem& problem, Functional functional) {
  for (auto& integral : functional.integrals) integral.integrand = collected(integral.integrand);
  return or_too_long(if_short(in_own_names(problem, functional)));
}

/// −∇·(k∇φ) + cφ = f
Math standard_equation(const PosedProblem& problem, const AsTyped& typed) {
  const bool unit = is_plainly(problem.conductivity, 1);
  std::string text = unit ? "−Δφ" : "−∇·($k∇φ)";
  if (dimension(problem.domain) == 1) text = unit ? "−φ″" : "−($kφ′)′";
  if (!is_plainly(problem.reaction, 0)) text += " + $cφ";
  std::vector<std::string> right;
  if (problem.eigenproblem) right.emplace_back("λ$rφ");
  if (has_source(problem, typed)) right.emplace_back("$f");
  if (has_loads(problem)) right.emplace_back("Σ_j $P_j δ(x − x_j)");
  return Letters(problem, typed).math(text + " = " + (right.empty() ? "0" : listed(right, " + ")));
}

/// k, c, f and ρ, where the equation has them.
std::vector<Math> coefficient_definitions(const PosedProblem& problem, const AsTyped& typed) {
  const Letters letters(problem, typed);
  std::vector<Math> lines;
  const auto add = [&](const char* letter, const char* key, const Formula& data) {
    const Entry* entry = typed.entries.find(key);
    const Math value = entry && entry->is(Entry::Kind::table)
                           ? typeset_entry(*entry) + words(", by the groups of the mesh")
                           : or_too_long(readable(data));
    if (value.text != letters.text(letter))
      lines.push_back(letters.math(letter) + notation(" = ") + value);
  };
  if (!is_plainly(problem.conductivity, 1)) add("$k", "conductivity", problem.conductivity);
  if (!is_plainly(problem.reaction, 0)) add("$c", "reaction", problem.reaction);
  if (has_source(problem, typed) && has_manufactured_source(problem, typed)) {
    lines.push_back(letters.math("$f") + words(" is chosen so that the solution is ") +
                    letters.math("φ*"));
  } else if (has_source(problem, typed)) {
    add("$f", "source", problem.source);
  }
  if (problem.eigenproblem && !is_plainly(problem.eigenproblem->density, 1))
    add("$r", "density", problem.eigenproblem->density);
  return lines;
}

/// F of a problem in the standard form.
Math dirichlet_integral(const PosedProblem& problem, const AsTyped& typed) {
  const bool line = dimension(problem.domain) == 1;
  const std::string stiffness = line ? "$kφ′^2" : "$k|∇φ|^2";
  std::string others = is_plainly(problem.reaction, 0) ? "" : " + $cφ^2";
  if (has_source(problem, typed)) others += " − 2$fφ";
  std::string text = "F[φ] = ∫_Ω " + (others.empty() ? stiffness : "(" + stiffness + others + ")");

  const std::string boundary = line ? "Σ_{∂Ω}" : "∫_{∂Ω}";
  if (has_transfer(problem)) text += " + " + boundary + " $aφ^2";
  if (has_flux(problem, typed)) text += " − 2 " + boundary + " $hφ";
  if (has_loads(problem)) text += " − 2 Σ_j $P_j φ(x_j)";
  return Letters(problem, typed).math(text);
}

/// What the user typed, with the names that it has.
std::vector<Math> given_lines(const PosedProblem& problem, const AsTyped& typed) {
  const Math in_domain = notation("  in ") + domain_line(problem.domain, typed);
  std::vector<Math> lines;
  if (problem.equation) {
    lines = {equation_line(problem) + in_domain};
    const std::string& eigenvalue = problem.equation->eigenvalue;
    if (!eigenvalue.empty() && display_name(eigenvalue) != "λ")
      lines.push_back(typeset_name(eigenvalue) + words(" is the eigenvalue ") + notation("λ"));
  } else if (problem.typed) {
    lines = {functional_lines(problem, typed)[0], domain_line(problem.domain, typed)};
  } else {
    lines = {standard_equation(problem, typed) + in_domain};
    append(lines, coefficient_definitions(problem, typed));
  }
  if (!problem.typed || typed.entries.find("loads")) append(lines, load_lines(problem, typed));
  append(lines, given_condition_lines(problem, typed));
  if (problem.exact) {
    lines.push_back(notation(renamed(problem, "φ* = ")) + or_too_long(readable(*problem.exact)) +
                    notation("  \"(the exact solution)\""));
  }
  append(lines, typed.definition_lines());
  return lines;
}

/// An equation or a functional in the standard form, unless that would only repeat it.
std::vector<Math> standard_form_lines(const PosedProblem& problem, const AsTyped& typed) {
  if (!has_standard_form(problem)) return {};
  std::vector<Math> lines = coefficient_definitions(problem, typed);
  const bool is_functional = !problem.equation;
  if (is_functional && !typed.entries.find("loads")) append(lines, load_lines(problem, typed));
  if (is_functional || has_transfer(problem) || has_flux(problem, typed))
    append(lines, natural_condition_lines(problem, typed));
  const Math equation = standard_equation(problem, typed);
  const bool repeats = problem.equation && equation.text == equation_line(problem).text;
  if (has_own_mass(problem) || repeats) return lines;
  const char* lead = is_functional ? "Its Euler–Lagrange equation is " : "In the standard form, ";
  lines.insert(lines.begin(), words(lead) + equation);
  return lines;
}

/// What follows from an equation or a functional. Its names have become numbers there.
std::vector<Math> derived_lines(const PosedProblem& problem, const AsTyped& typed) {
  std::vector<Math> lines;
  if (problem.equation) lines = {self_adjoint_line(problem)};
  if (problem.equation || !has_own_mass(problem))
    append(lines, standard_form_lines(problem, typed));
  if (problem.equation) append(lines, weak_form_lines(problem, typed));
  if (problem.equation && problem.has_functional) append(lines, functional_lines(problem, typed));
  if (!lines.empty() && !typed.symbols.meanings.empty())
    lines.insert(lines.begin(), words("What follows holds at " + typed.symbols.where + "."));
  return lines;
}

}  // namespace

bool has_standard_form(const PosedProblem& problem) {
  return problem.has_functional && !problem.functional;
}

bool has_loads(const PosedProblem& problem) {
  return !problem.loads.empty() || !problem.point_sources.empty();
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

std::vector<Math> functional_lines(const PosedProblem& problem, const AsTyped& typed) {
  if (!problem.has_functional) return {equation_line(problem)};
  const Letters letters(problem, typed);
  if (problem.typed && !problem.equation) {
    return {letters.math(problem.eigenproblem ? "R[φ] = " : "F[φ] = ") +
            typeset(problem.typed->syntax)};
  }
  std::vector<Math> lines{problem.typed ? letters.math("F[φ] = ") +
                                              derived_functional(problem, problem.typed->functional)
                                        : dirichlet_integral(problem, typed)};
  if (has_own_mass(problem) || (problem.eigenproblem && problem.functional)) {
    lines.push_back(letters.math("M[φ] = ") +
                    derived_functional(problem, mass_functional(problem)));
  } else if (problem.eigenproblem) {
    lines.push_back(letters.math("M[φ] = ∫_Ω $rφ^2"));
  }
  return lines;
}

std::vector<Math> statement(const PosedProblem& problem, const AsTyped& typed) {
  std::vector<Math> lines = given_lines(problem, typed);
  if (problem.equation || problem.typed) {
    append(lines, derived_lines(problem, typed));
  } else {
    if (!problem.stated.empty()) append(lines, natural_condition_lines(problem, typed));
    append(lines, functional_lines(problem, typed));
  }
  if (problem.eigenproblem) {
    const bool is_quotient = problem.typed && !problem.equation;
    lines.push_back(words("The eigenvalues are the stationary values of Rayleigh's quotient ") +
                    notation(is_quotient ? "R" : "F/M") + words("."));
  }
  return lines;
}

}  // namespace ritzkit::dirichlet
