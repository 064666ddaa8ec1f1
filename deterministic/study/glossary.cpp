#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/study/condition_lines.hpp>
#include <ritzkit/deterministic/study/glossary.hpp>
#include <ritzkit/deterministic/study/letters.hpp>
#include <ritzkit/deterministic/study/statement.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

void define_geometry(const PosedProblem& problem, Section& section) {
  define_term(section, renamed(problem, "φ"), "The unknown function.");
  if (dimension(problem.domain) == 1) {
    define_term(section, "Ω, ∂Ω", "The interval of x, and its two ends. A prime is d/dx.");
    return;
  }
  define_term(section, "Ω, ∂Ω", "The domain and its boundary, whose outward normal is n.");
  define_term(section, "∇, Δ",
              "The gradient and the Laplacian. A subscript x or y is a derivative.");
  if (std::holds_alternative<Box>(problem.domain))
    define_term(section, "xmin, xmax, …", "The sides of the box: xmin is where x is least.");
}

void define_data(const PosedProblem& problem, const AsTyped& typed, Section& section) {
  const Letters letters(problem, typed);
  const auto define = [&](bool used, const char* letter, const char* meaning) {
    if (used) define_term(section, letters.text(letter), letters.text(meaning));
  };
  define(has_loads(problem), "$Pⱼ", "A point load at xⱼ. In the equation it multiplies Dirac's δ.");
  if (!has_standard_form(problem)) return;
  define(!is_plainly(problem.conductivity, 1), "$k", "The conductivity, or the stiffness.");
  define(!is_plainly(problem.reaction, 0), "$c", "The reaction coefficient, which multiplies φ.");
  define(has_source(problem, typed), "$f", "The source, or the distributed load.");
  define(problem.eigenproblem && !is_plainly(problem.eigenproblem->density, 1), "$r",
         "The density.");
  if (has_transfer(problem) || has_flux(problem, typed)) {
    define_term(section, letters.text("$a, $h in F"),
                letters.text("The transfer coefficient and the flux of a natural condition, $k "
                             "∂φ/∂n + $aφ = $h. In F both are 0 on the rest of ∂Ω."));
  }
}

void define_functional(const PosedProblem& problem, Section& section) {
  const auto define = [&](const char* symbol, const char* meaning) {
    define_term(section, symbol, renamed(problem, meaning));
  };
  if (!problem.has_functional) {
    define("gap", "The squared size of the error e: ∫ |∇e|² + e²/L², with L the diameter of Ω.");
  } else if (problem.eigenproblem) {
    define("λ₁, λ₂, …", "The eigenvalues, from the lowest up.");
    define("F", problem.eigenproblem->modes == 1
                    ? "In a table, the row's lowest eigenvalue. F* is the true one."
                    : "In a table, the sum of the row's eigenvalues. F* is that of the true ones.");
    define("gap", "F − F*, the error in that column.");
  } else if (problem.infinite_energy || !problem.point_sources.empty()) {
    define("F", "The functional. It is infinite here, so the tables leave it out.");
    define("gap", "The energy of the error, which is finite although that of φ is not.");
  } else {
    define("F",
           "The functional, which the solution minimises. Its minimum is F*, so the F of a "
           "trial function that meets the essential conditions is an upper bound on F*.");
    define("gap",
           problem.functional
               ? "F − F*: how far a row is from the true solution, in terms of F."
               : "The energy of the error, or squared energy-norm error. Where F is a bound, "
                 "it equals |F − F*|.");
  }
}

void define_system(const PosedProblem& problem, const Comparison& comparison, Section& section) {
  const auto is_weighted = [](const Series& series) {
    return SeriesKind::of(series).method == SeriesKind::weighted;
  };
  define_term(section, "Φ₀, Φᵢ, Aᵢ",
              "A function with the prescribed boundary values, the basis functions, and their "
              "coefficients, which are the unknowns.");
  if (problem.eigenproblem) {
    define_term(
        section, "K, M",
        "The stiffness and mass matrices: the quotient's numerator and denominator on the basis.");
  } else if (!std::ranges::all_of(comparison.series, is_weighted)) {
    define_term(section, "K, b",
                "The stiffness matrix and the load vector of the system K A = b. Kᵢ₀ has Φ₀ in the "
                "place of Φⱼ, and F₀ is the F of Φ₀.");
  }
  if (has_standard_form(problem) && !problem.typed && !problem.eigenproblem &&
      !problem.infinite_energy)
    define_term(section, "Π",
                "The potential energy F/2, which many textbooks minimise in place of F.");
}

}  // namespace

bool has_weighted_gap(const PosedProblem& problem) {
  return problem.equation && problem.has_functional && !problem.eigenproblem &&
         !problem.equation->factor.constant();
}

void define_symbols(const PosedProblem& problem, const AsTyped& typed, const Comparison& comparison,
                    Section& section) {
  define_geometry(problem, section);
  define_data(problem, typed, section);
  define_functional(problem, section);
  if (has_weighted_gap(problem)) {
    define_term(section, "μ",
                "The integrating factor. F and the gap are weighted by it, so an error counts for "
                "little where μ is small.");
  }
  define_system(problem, comparison, section);
}

}  // namespace ritzkit::dirichlet
