#include <ritzkit/stochastic/families/gaussian.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>
#include <ritzkit/stochastic/families/posterior.hpp>
#include <ritzkit/stochastic/families/sparse_ladder.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>
#include <ritzkit/stochastic/peaks/search.hpp>
#include <ritzkit/stochastic/reference/importance.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {
namespace {

/// Where the actions begin: at the user's start, or else at the joint minimum of the energy.
Vector first_actions(const Model& model, const Energy& joint) {
  if (model.actions() == 0) return {};
  if (model.dimension > most_dense) {
    throw InputError(
        model.location,
        fmt::format("a model with actions takes at most {} parameters, and there are {}.",
                    most_dense, model.dimension));
  }
  const Minimum best = find_minima(model, joint).list()[0];
  return with_start(model, best.converged ? best.point : best.start).tail(model.actions());
}

}  // namespace

Posterior::Posterior(std::shared_ptr<const Model> model, Monitor monitor)
    : model_(std::move(model)),
      monitor_(std::move(monitor)),
      joint_(*model_, {}, monitor_.stop, monitor_.on_progress),
      actions_(first_actions(*model_, joint_)),
      energy_(joint_.at(actions_)) {}

Posterior::Posterior(const Posterior& other, Vector actions)
    : model_(other.model_),
      monitor_{other.monitor_.stop},
      joint_(other.joint_),
      actions_(std::move(actions)),
      energy_(joint_.at(actions_)) {}

Posterior Posterior::at(const Vector& actions) const { return {*this, actions}; }

const Energy& Posterior::smooth_energy() const {
  if (!energy_.has_kinks()) return energy_;
  // The kinks of a large model are mostly those of a prior, at a standardised value. It needs only
  // their mean curvature, to which a broad rounding comes closer than a fine one.
  if (is_large() && !smooth_)
    smooth_ = Energy(*model_, {.rounding = 0.3}, monitor_.stop).at(actions_);
  constexpr double most_spread = 0.003;   // In ln p, per dimension: it makes a KL below 10⁻⁵.
  constexpr double least_radius = 1e-12;  // A smaller one is lost in round-off.
  if (smooth_) return *smooth_;
  const Vector start =
      energy_.solves() ? PriorStarts(*model_, energy_).best() : Vector::Zero(dimension());
  for (double radius = 0.1; !smooth_; radius /= 4) {
    // Fine enough when what the rounding adds is nearly the same across the peak.
    const Energy rounded = Energy(*model_, {.rounding = radius}, monitor_.stop).at(actions_);
    const Minimum minimum = descend(*model_, rounded, start);
    const Normal peak =
        peak_at(rounded, minimum.converged ? minimum.point : minimum.start, false).normal;
    const Points across = peak.colour(sobol_rule(dimension(), 512).points);
    const Array all = rounded(across) - energy_(across);
    const Array added = all.isFinite().select(all, 0);
    const double spread = std::sqrt((added - added.mean()).square().mean());
    if (spread < most_spread * std::sqrt(dimension()) || radius < least_radius) smooth_ = rounded;
  }
  return *smooth_;
}

const Survey& Posterior::survey() const {
  if (survey_) return *survey_;
  survey_ = is_large() ? bayes::survey(*model_, energy_, sparsity(), centres())
                       : bayes::survey(*model_, smooth_energy());
  if (survey_->long_neck && dimension() > most_on_lattice) {
    const bool on_lattice =
        collapsed() && collapsed()->is_quickly_integrated() && collapsed_quadrature();
    if (on_lattice) return *survey_;
    survey_->too_deep = survey_->long_neck;
    survey_->settled = false;
  }
  return *survey_;
}

const Sparsity& Posterior::sparsity() const {
  if (!sparsity_) sparsity_ = sparsity_of(*model_, smooth_energy());
  return *sparsity_;
}

const Centres& Posterior::centres() const {
  if (!centres_) centres_ = find_centres(*model_, smooth_energy(), sparsity());
  return *centres_;
}

bool Posterior::is_dear_to_fit() const {
  constexpr int most_for_gauss_rules = 4;
  // A quadratic is fitted exactly on such draws, at any cost.
  return energy_.solves() && dimension() > most_for_gauss_rules && model_->actions() == 0 &&
         (energy_.cost() > costly || energy_.is_quadratic());
}

int Posterior::most_integrated() const {
  if (energy_.is_prohibitive()) return 1;
  return is_very_costly() ? most_on_lattice - 1 : most_on_lattice;
}

const Normal& Posterior::frame() const {
  if (frame_) return *frame_;
  if (!is_dear_to_fit() && !energy_.is_prohibitive()) frame_ = whitening_fit(*this);
  if (frame_) return *frame_;
  const Normal& peak = survey().peaks[0].normal;
  if (has_walls()) return frame_.emplace(match_moments(energy_, peak));
  if (!survey().has_mode && !survey().is_funnel && !model_->surely_proper) {
    refuse("the density rises without limit or levels off, and no Gaussian settles on it");
  }
  return frame_.emplace(peak);
}

/// Whether the density jumps, or is zero near its peak. Then no Gaussian need settle on it.
bool Posterior::has_walls() const {
  const int count = energy_.is_prohibitive() ? 128 : 512;
  const Points around = survey().peaks[0].normal.colour(2 * sobol_rule(dimension(), count).points);
  return energy_.may_jump() || !energy_(around).allFinite();
}

std::vector<Peak> Posterior::shaped_peaks() const {
  std::vector<Peak> peaks = survey().peaks;
  constexpr double nearly_all = 0.99;
  if (survey().shares()(0) > nearly_all) peaks[0].normal = frame();
  return peaks;
}

const std::optional<Collapsed>& Posterior::collapsed() const {
  // Beside a nonlinear forward problem, only a few offsets could be integrated out.
  const bool futile = is_large() || (energy_.has_dear_hessian() && may_lack_a_solution(*model_));
  if (!collapsed_) collapsed_.emplace(futile ? std::nullopt : Collapsed::of(*model_, energy_));
  return *collapsed_;
}

const std::optional<CollapsedQuadrature>& Posterior::collapsed_quadrature() const {
  if (!collapsed_quadrature_) {
    collapsed_quadrature_.emplace(collapsed() ? integrate(*model_, *collapsed(), shaped_peaks())
                                              : std::nullopt);
  }
  return *collapsed_quadrature_;
}

const Quadrature& Posterior::quadrature() const {
  if (!quadrature_failure_.empty()) throw SolveError(quadrature_failure_);
  require_proper();
  try {
    if (!quadrature_) quadrature_ = integrate(*model_, energy_, survey(), frame());
  } catch (const SolveError& error) {
    quadrature_failure_ = error.what();
    throw;
  }
  if (!quadrature_->improper.empty()) refuse(quadrature_->improper);
  return *quadrature_;
}

Quadrature Posterior::quadrature(const Resolution& resolution) const {
  require_proper();
  const Quadrature result = integrate(*model_, energy_, survey(), frame(), resolution);
  if (!result.improper.empty()) refuse(result.improper);
  return result;
}

const std::optional<Peak>& Posterior::closed_form() const {
  if (closed_form_ || is_large() || !energy_.is_quadratic() || !survey().has_mode)
    return closed_form_;
  const Minimum& mode = survey().minima[0];
  const Matrix hessian = energy_.hessians(mode.point.transpose());
  const std::optional<Matrix> factor = cholesky(hessian);
  // A pivot far below its diagonal entry has lost its digits to cancellation.
  // Twelve digits are left; or seven for an inverse problem, which is ill-conditioned by nature and
  // whose discretisation is seldom better.
  const double least_pivot = energy_.solves() ? 1e-9 : 1e-4;
  if (!factor ||
      (factor->diagonal().array().square() < least_pivot * hessian.diagonal().array()).any())
    return closed_form_;
  const int d = dimension();
  const Normal normal = Normal::from_precision_factor(mode.point, *factor);
  return closed_form_ = Peak{normal, normal.log_determinant() + d * ln_2pi / 2 - mode.energy};
}

std::optional<Evidence> Posterior::exact_evidence() const {
  if (!model_->reference || !survey().settled) return std::nullopt;
  if (closed_form()) return Evidence{closed_form_->log_mass};
  if (is_large() && energy_.is_quadratic() && centre().regular) {
    const SparseNormal& normal = centre().normal;
    const Vector mode =
        normal.mean -
        normal.covariance_times(energy_.gradient_alone(normal.mean.transpose()).transpose());
    return Evidence{normal.log_determinant() + dimension() * ln_2pi / 2 - energy_.at_point(mode)};
  }
  try {
    if ((dimension() <= most_integrated() || (quadrature_ && energy_.solves())) &&
        quadrature().converged())
      return Evidence{quadrature().log_evidence, quadrature().error};
  } catch (const SolveError&) {  // The series of `exact` reports it.
  }
  if (collapsed() && collapsed()->is_quickly_integrated() && collapsed_quadrature())
    return collapsed_quadrature()->evidence;
  return std::nullopt;
}

const std::optional<Evidence>& Posterior::estimated_evidence() const {
  if (!estimated_evidence_) {
    // With many parameters and much data it takes several times as long as a Gaussian fit.
    const bool is_dear = dimension() > most_for_dense_maps && energy_.cost() > costly;
    const bool is_wanted = model_->reference || !is_dear;
    estimated_evidence_.emplace(is_wanted && survey().settled && !is_large() &&
                                        !energy_.is_prohibitive()
                                    ? estimate_evidence(energy_, shaped_peaks())
                                    : std::nullopt);
  }
  return *estimated_evidence_;
}

void Posterior::require_proper() const {
  if (!survey().improper.empty()) refuse(survey().improper);
  if (!survey().has_mode) static_cast<void>(frame());
}

void Posterior::refuse(const std::string& why) const {
  throw ImproperPosterior(
      model_->location, fmt::format("the posterior is improper: {}, so it has no finite integral. "
                                    "Give the parameters proper priors, or add data that pin "
                                    "them down.",
                                    why));
}

}  // namespace ritzkit::bayes
