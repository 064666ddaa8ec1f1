#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/study/glossary.hpp>

#include <algorithm>
#include <map>

namespace ritzkit::bayes {
namespace {

/// Those that are not of one number with numbers for arguments.
const std::map<std::string, std::string> compound_laws{
    {"dirichlet", "The distribution dirichlet(concentration) of positive weights with sum 1."},
    {"categorical", "The distribution that gives the outcome i with the i-th weight."},
    {"multi_normal", "The distribution multi_normal(mean, covariance) of a vector."},
    {"mixture", "Each value comes from one component, which is chosen with the given weights."},
    {"truncated", "A distribution restricted to the values between two ends."},
    {"censored",
     "A distribution of which some values are only known to be greater (1) or less (−1)."}};

/// Books differ in what the arguments are: normal(0, 4) has the sd 4 here, not the variance.
void name_arguments(const Syntax& syntax, Section& section) {
  if (const Distribution* law = find_distribution(syntax.text);
      law && syntax.kind == Syntax::Kind::call)
    define_term(section, std::string(law->name), "The distribution " + law->signature() + ".");
  if (const auto found = compound_laws.find(syntax.text);
      found != compound_laws.end() && syntax.kind == Syntax::Kind::call)
    define_term(section, found->first, found->second);
  for (const Syntax& argument : syntax.arguments) name_arguments(argument, section);
}

void define_trial_symbols(const Comparison& comparison, Section& section) {
  const auto has_run = [&](auto is_it) { return std::ranges::any_of(comparison.series, is_it); };
  if (has_run(is_of<Delta, Laplace, Gaussian, Diagonal, Transport>)) {
    define_term(section, "N(μ, C)",
                "In a method, the normal density with the mean μ and the covariance C; ζ is a "
                "variance, and δ a point mass.");
  }
  if (has_run(is_of<Ritz, Fem>)) {
    define_term(section, "Φ₀, Φᵢ, Aᵢ, Z(A)",
                "A fixed part of ln q, the basis functions, their unknown coefficients, and what "
                "makes the integral of q 1.");
  }
  if (has_run(is_of<Delta>)) {
    define_term(section, "Delta",
                "A point mass at the most probable point. Its F is the energy there, so it is no "
                "bound and has no gap.");
  }
  if (has_run(is_of<Diagonal>))
    define_term(section, "Diagonal", "The best Gaussian in which the parameters are independent.");
  if (has_run(is_of<Exact>))
    define_term(section, "exact",
                "The posterior itself, integrated numerically and with no trial density.");
  if (has_run(is_of<Mcmc>))
    define_term(section, "MCMC",
                "Markov chain Monte Carlo: random draws from the posterior itself.");
}

}  // namespace

void define_symbols(const Model& model, const Comparison& comparison, Section& section) {
  if (std::ranges::any_of(model.statements, &Statement::random))
    define_term(section, "∼", "\"is drawn from\". With a vector, each element is.");
  for (const Statement& line : model.statements) name_arguments(line.right, section);
  if (model.forward)
    define_term(section, "forward problem",
                "The differential equation whose solution, outputs or eigenvalues the model uses.");
  if (model.actions() > 0)
    define_term(section, "action", "A number that is chosen to make F least, and is not random.");
  define_term(section, "p, E",
              "Prior × likelihood as a function of the parameters, and its energy −ln p. The "
              "methods write θ for all parameters together.");
  define_term(section, "Z",
              "The evidence: the integral of p over the parameters. The posterior is p/Z.");
  define_term(section, "q", "The trial density, which approximates the posterior.");
  define_term(section, "F",
              "The free energy of q. It is least, −ln Z, when q is the posterior. Where F is "
              "itself estimated from draws or a rough rule, it is no sure bound.");
  define_term(section, "gap",
              "F + ln Z, the Kullback–Leibler divergence KL(q ‖ posterior). A mean that is off by "
              "δ sd adds about δ²/2.");
  define_trial_symbols(comparison, section);
  define_term(section, "mean, sd",
              "The mean and the standard deviation. The sd is what the data leave uncertain, not "
              "an error of the computation.");
  define_term(section, "5%, 50%, 95%",
              "Quantiles: the quantity lies below each with that probability.");
}

}  // namespace ritzkit::bayes
