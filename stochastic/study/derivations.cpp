#include <ritzkit/stochastic/study/derivations.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr const char* log_linear_trial = "ln q = Φ_0 + Σ_i A_i Φ_i − ln Z(A)";
constexpr const char* log_linear_system = "∂F/∂A_i = Cov_q(Φ_i, ln q − ln p) = 0";

std::vector<Math> notations(std::initializer_list<const char*> texts) {
  std::vector<Math> math;
  for (const char* text : texts) math.push_back(notation(text));
  return math;
}

std::string in_words(const SolverOptions& options) {
  const std::string name =
      options.solver == Solver::newton ? "Newton's method" : "Steepest descent";
  return name + (options.step ? " with fixed steps" : " with a line search");
}

Derivation derive(const Delta& m) {
  return {"Point mass", notations({"q = δ(θ − μ)"}), notations({"F = E(μ),  ∇E(μ) = 0"}),
          in_words(m.solver) + ", on exact derivatives."};
}

Derivation derive(const Laplace& m) {
  return {"Laplace", notations({"q = N(μ, C)"}), notations({"∇E(μ) = 0,  C^{−1} = ∇^2 E(μ)"}),
          in_words(m.solver) + " finds the mode, and the curvature there gives the covariance."};
}

Derivation derive(const Gaussian& m) {
  return {"Gaussian", notations({"q = N(μ, C)"}), notations({"∫ q ∇E = 0,  C^{−1} = ∫ q ∇^2 E"}),
          in_words(m.solver) +
              ". The integrals are sums over a fixed set of points, and F is then evaluated on a "
              "second set. With very many parameters, C⁻¹ is kept sparse and the steps are "
              "quasi-Newton."};
}

Derivation derive(const Diagonal& m) {
  return {"Diagonal Gaussian", notations({"q = ∏_j N(μ_j, ζ_j)"}),
          notations({"∫ q ∇E = 0,  1/ζ_j = ∫ q ∂^2 E/∂θ_j^2"}), derive(Gaussian{m.solver}).solve};
}

Derivation derive_sparse(const Transport& m) {
  const std::string steps = m.solver.solver == Solver::newton
                                ? "Quasi-Newton steps from Fisher's matrix"
                                : "Steepest descent";
  return {"Transport",
          notations({"θ = μ + ε,  z ∼ N(0, I)",
                     "ε_j = Σ_{k<j} b_{jk} ε_k + a_j(z_g) + exp(h_j(z_g)) S_j(z_j)"}),
          notations({"∂/∂A_i ∫ N(z) (E(θ(z)) − Σ_j (h_j + ln S_j′)) dz = 0"}),
          "Degree 0 is the diagonal Gaussian. Degree 1 adds the slopes b between the parameters "
          "that the model ties together; where those are many, a few at a time. Degrees 2 and 3 "
          "skew each margin by S, and let every mean a and spread h follow the global scales g. " +
              steps + " solve on fixed draws, and F is then taken on independent ones."};
}

Derivation derive(const Transport& m) {
  if (m.sparse) return derive_sparse(m);
  return {
      "Transport",
      notations({"θ = T(z),  z ∼ N(0, I)", "T_j = a_j(z_{<j}) + ∫_0^{z_j} exp h_j(z_{<j}, s) ds"}),
      notations({"∂/∂A_i ∫ N(z) (E(T(z)) − ln \"det\" ∇T(z)) dz = 0"}),
      in_words(m.solver) +
          " on the coefficients of the polynomials a and h. Each degree starts from the last."};
}

Derivation derive(const MeanField& /*m*/) {
  return {"Mean field", notations({"q = ∏_j q_j(θ_j)"}),
          notations({"ln q_j = −∫ E ∏_{k≠j} q_k dθ_k + \"constant\""}),
          "Each factor in turn becomes the best one given the others, so F falls at every update."};
}

Derivation derive(const Ritz& m) {
  Derivation d{"Ritz", notations({log_linear_trial}), notations({log_linear_system}),
               in_words(m.solver) +
                   ". At the solution the Hessian is close to the Fisher information Cov(Φᵢ, Φⱼ). "
                   "Each basis starts from the solution in the one before."};
  if (m.functions.empty())
    d.trial_function.push_back(notation("Φ_i: \"quadratics, and Legendre polynomials\""));
  for (std::size_t i = 0; i < std::min<std::size_t>(m.functions.size(), 6); ++i) {
    d.trial_function.push_back(notation("Φ_" + std::to_string(i + 1) + " = ") +
                               typeset(m.functions[i].syntax()));
  }
  return d;
}

Derivation derive(const Fem& m) {
  return {"Finite elements",
          notations({log_linear_trial, "Φ_i: \"piecewise polynomials, 1 at one node\""}),
          notations({log_linear_system}),
          in_words(m.solver) + ". Only neighbouring nodes are coupled, so the matrix is sparse."};
}

std::optional<Derivation> derive(const Mcmc& /*m*/) { return std::nullopt; }
std::optional<Derivation> derive(const Exact& /*m*/) { return std::nullopt; }

}  // namespace

std::optional<Derivation> derivation_of(const Method& method) {
  return std::visit([](const auto& m) -> std::optional<Derivation> { return derive(m); }, method);
}

}  // namespace ritzkit::bayes
