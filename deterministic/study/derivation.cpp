#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/study/bending.hpp>
#include <ritzkit/deterministic/study/condition_lines.hpp>
#include <ritzkit/deterministic/study/derivation.hpp>
#include <ritzkit/deterministic/study/letters.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/study/weightings.hpp>

namespace ritzkit::dirichlet {
namespace {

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

Derivation dirichlet_derivation(const PosedProblem& problem, const AsTyped& typed,
                                Derivation derivation) {
  const bool line = dimension(problem.domain) == 1;
  const std::string boundary = line ? "Σ_{∂Ω}" : "∫_{∂Ω}";
  std::string matrix = line ? "$kΦ_i′Φ_j′" : "$k∇Φ_i·∇Φ_j";
  if (!is_plainly(problem.reaction, 0)) matrix = "(" + matrix + " + $cΦ_iΦ_j)";
  if (has_transfer(problem)) matrix += " + " + boundary + " $aΦ_iΦ_j";
  std::vector<std::string> loads;
  if (has_source(problem, typed)) loads.emplace_back("∫_Ω $fΦ_i");
  if (has_flux(problem, typed)) loads.push_back(boundary + " $hΦ_i");
  if (has_loads(problem)) loads.emplace_back("Σ_j $P_j Φ_i(x_j)");
  const Letters letters(problem, typed);
  derivation.system = {
      notation("∂F/∂A_i = 0  ⇔  Σ_j K_{ij} A_j = b_i"), letters.math("K_{ij} = ∫_Ω " + matrix),
      letters.math("b_i = " + listed(loads, " + ") + (loads.empty() ? "−K_{i0}" : " − K_{i0}"))};
  return derivation;
}

Derivation trefftz_derivation(const Letters& letters) {
  return {"Trefftz",
          {letters.math("φ = φ_p + Σ A_i H_i"),
           letters.math("φ_p") + words(" is one solution of the equation, and each ") +
               notation("H_i") + words(" is harmonic. Neither meets the boundary values.")},
          {letters.math("G = ∫_Ω $k|∇φ|^2 − 2∫_{∂Ω} $k φ_b ∂φ/∂n"),
           letters.math("φ_b") + words(" is the value prescribed on the boundary."),
           notation("∂G/∂A_i = 0,  F = −G ≤ F*")},
          "G is quadratic, so one Newton step minimises it: a dense Cholesky solve."};
}

}  // namespace

Derivation derivation(const PosedProblem& problem, const AsTyped& typed, const Series& series) {
  const SeriesKind::Method method = SeriesKind::of(series).method;
  if (method == SeriesKind::weighted) return weighted_derivation(problem, series);
  if (method == SeriesKind::trefftz) return trefftz_derivation(Letters(problem, typed));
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
      {trial,
       words(
           "Φ₀ has the prescribed values. Each Φᵢ extends over the whole domain and vanishes where "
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
                            : dirichlet_derivation(problem, typed, linear);
}

}  // namespace ritzkit::dirichlet
