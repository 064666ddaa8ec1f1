#include <ritzkit/stochastic/study/derivations.hpp>

namespace ritzkit::bayes {
namespace {

std::vector<Math> lines(std::initializer_list<const char*> texts) {
  std::vector<Math> math;
  for (const char* text : texts) math.push_back(notation(text));
  return math;
}

std::string solver(const SolverOptions& options) {
  const std::string name =
      options.solver == Solver::newton ? "Newton's method" : "Steepest descent";
  return name + (options.step ? " with fixed steps" : " with a line search");
}

constexpr const char* log_linear = "ln q = Φ_0 + Σ_i A_i Φ_i − ln Z(A)";
constexpr const char* covariance_system = "∂F/∂A_i = Cov_q(Φ_i, ln q − ln p) = 0";

Derivation derive(const Delta& m) {
  return {"Point mass", lines({"q = δ(θ − μ)"}), lines({"F = E(μ),  ∇E(μ) = 0"}),
          solver(m.solver) + ", on exact derivatives."};
}

Derivation derive(const Laplace& m) {
  return {"Laplace", lines({"q = N(μ, C)"}), lines({"∇E(μ) = 0,  C^{−1} = ∇^2 E(μ)"}),
          solver(m.solver) + " finds the mode, and the curvature there gives the covariance."};
}

Derivation derive(const Gaussian& m) {
  return {"Gaussian", lines({"q = N(μ, C)"}), lines({"∫ q ∇E = 0,  C^{−1} = ∫ q ∇^2 E"}),
          solver(m.solver) + ". The integrals use a fixed rule, and a finer one confirms F."};
}

Derivation derive(const Diagonal& m) {
  return {"Diagonal Gaussian", lines({"q = ∏_j N(μ_j, ζ_j)"}),
          lines({"∫ q ∇E = 0,  1/ζ_j = ∫ q ∂^2 E/∂θ_j^2"}), derive(Gaussian{m.solver}).solve};
}

Derivation derive(const MeanField& /*m*/) {
  return {"Mean field", lines({"q = ∏_j q_j(θ_j)"}),
          lines({"ln q_j = −∫ E ∏_{k≠j} q_k dθ_k + \"constant\""}),
          "Each factor in turn becomes the best one given the others, so F falls at every update."};
}

Derivation derive(const Ritz& m) {
  Derivation d{"Ritz", lines({log_linear}), lines({covariance_system}),
               solver(m.solver) +
                   ". Its matrix tends to Fisher's, Cov(Φᵢ, Φⱼ), and each basis starts from the "
                   "solution in the last."};
  if (m.functions.empty())
    d.trial_function.push_back(notation("Φ_i: \"quadratics, and Legendre polynomials\""));
  for (std::size_t i = 0; i < std::min<std::size_t>(m.functions.size(), 6); ++i) {
    d.trial_function.push_back(notation("Φ_" + std::to_string(i + 1) + " = ") +
                               typeset(m.functions[i].syntax()));
  }
  return d;
}

Derivation derive(const Fem& m) {
  return {"Finite elements", lines({log_linear, "Φ_i: \"piecewise polynomials, 1 at one node\""}),
          lines({covariance_system}),
          solver(m.solver) + ". Only neighbouring nodes are coupled, so the matrix is sparse."};
}

Derivation derive(const Transport& m) {
  return {"Transport",
          lines({"θ = T(z),  z ∼ N(0, I)", "T_j = a_j(z_{<j}) + ∫_0^{z_j} exp h_j(z_{<j}, s) ds"}),
          lines({"∂/∂A_i ∫ N(z) (E(T(z)) − ln \"det\" ∇T(z)) dz = 0"}),
          solver(m.solver) +
              " on the coefficients of the polynomials a and h. Each degree starts from the last."};
}

Derivation derive(const Mcmc& /*m*/) { return {}; }
Derivation derive(const Exact& /*m*/) { return {}; }

}  // namespace

Derivation derivation(const Method& method) {
  return std::visit([](const auto& m) { return derive(m); }, method);
}

}  // namespace ritzkit::bayes
