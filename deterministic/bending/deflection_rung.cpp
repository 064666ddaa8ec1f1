#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/bending/rung.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/ritz/general.hpp>
#include <ritzkit/deterministic/ritz/start.hpp>

#include <fmt/format.h>

#include <cmath>

namespace ritzkit::dirichlet::bending {
namespace {

class DeflectionRung : public BendingRung {
 public:
  DeflectionRung(const Setting& setting, const TrialFunction* before)
      : setting_(setting),
        problem_(*setting.problem),
        basis_(*setting.basis),
        before_(before),
        system_(basis_, *problem_.functional, setting.rule.rule) {}

  Rung rung() override { return {&system_, start()}; }

  Measurement measure(const Solution& solution, const DomainRule& finer, Row& row) const override {
    const Vector& coefficients = solution.coefficients;
    if (!system_.quadratic() && coefficients.size() > 0 && runs_away(system_, solution)) {
      throw NoMinimum(fmt::format(
          "F has no minimum: with {} it goes on falling as the deflection grows without limit. "
          "Check the supports, and whether a load is more than the structure can bear.",
          counted(coefficients.size(), "function")));
    }
    const DiscreteFunctional fine(*problem_.functional, finer);
    const auto jets = jets_on(fine, basis_, coefficients);
    const Assessment found = assess(fine, [&](Index b) { return jets[b][0]; });

    row.functional.reset();
    if (std::isfinite(found.functional)) row.functional = row.history.back() = found.functional;
    row.gap_kind = GapKind::estimate;
    row.trial = std::make_shared<Deflection>(setting_.basis, coefficients,
                                             matrices_on_request(setting_, coefficients));
    const double change = std::abs(found.functional - solution.functional);
    Audit audit{.level = row.functional,
                .doubt = std::isnan(change) ? HUGE_VAL : change,
                .scale = {found.energy, found.magnitude}};
    audit.scale.raise_round_off(
        coefficient_round_off(system_.stiffness(coefficients), coefficients, found.energy));
    if (problem_.exact) compare_with_exact(finer.inside, audit, row);
    return {audit, {combined_integrand(*problem_.functional, found.term_weights)}};
  }

  void describe(const Solution& solution, Row& row) const override {
    const Vector& coefficients = solution.coefficients;
    if (coefficients.size() == 0 || !row.functional) return;
    describe_system(setting_, quadratic_model(system_, coefficients), system_.inverse(coefficients),
                    coefficients, row);
  }

 private:
  [[nodiscard]] Vector start() const {
    // The lift of elements bends sharply next to a settlement, which is no place to start Newton.
    const bool smooth_lift = basis_.mesh().empty() || basis_.lift().is(0);
    if (system_.quadratic() || (!before_ && smooth_lift)) return Vector::Zero(basis_.size());
    const Formula lift = before_ ? Formula() : default_lift(problem_);
    const auto wanted = [&](const Points& points) {
      return before_ ? (*before_)(points) : evaluate(lift, problem_.domain, points);
    };
    return nearest_to(wanted, basis_, system_.discrete());
  }

  void compare_with_exact(const Rule& rule, const Audit& audit, Row& row) const {
    const Array errors =
        (*row.trial)(rule.points) - evaluate(*problem_.exact, problem_.domain, rule.points);
    row.details.set("l2_error", std::sqrt((rule.weights * errors.square()).sum()));
    if (!row.functional) return;
    const double gap = gap_above(value_of(problem_.domain, *problem_.functional, *problem_.exact),
                                 *row.functional);
    if (std::isnan(gap)) return;
    row.gap = gap;
    row.gap_kind = GapKind::exact;
    row.round_off = gap <= 10 * audit.scale.round_off();
  }

  const Setting& setting_;
  const PosedProblem& problem_;
  const TrialBasis& basis_;
  const TrialFunction* before_;
  BendingSystem system_;
};

}  // namespace

std::unique_ptr<BendingRung> deflection_rung(const Setting& setting, const TrialFunction* before) {
  return std::make_unique<DeflectionRung>(setting, before);
}

}  // namespace ritzkit::dirichlet::bending
