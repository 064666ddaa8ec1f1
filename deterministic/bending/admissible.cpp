#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/bending/line.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <fmt/format.h>

#include <cmath>

namespace ritzkit::dirichlet::bending {
namespace {

/// Finds what keeps one function from being admissible, as the rest of a sentence about it.
class Inspection {
 public:
  Inspection(const PosedProblem& problem, const Samples& samples, const Formula& f,
             AtSupports wanted)
      : problem_(problem),
        samples_(samples),
        f_(f),
        prescribed_(wanted == AtSupports::as_prescribed),
        jet_(with_gradient(f, problem.domain), coordinates(problem.domain)) {
    const Points inside = jet_(samples.interior).abs();
    sizes_[0] = inside.col(0).maxCoeff();
    sizes_[1] = std::max(inside.rightCols(inside.cols() - 1).maxCoeff(),
                         sizes_[0] / diameter(problem.domain));
  }

  [[nodiscard]] std::optional<std::string> fault() const {
    if (auto found = dimension(problem_.domain) == 1 ? at_restraints() : on_edges()) return found;
    return at_seams();
  }

 private:
  [[nodiscard]] std::optional<std::string> misfit(int derivative, double found, double given,
                                                  const std::string& place) const {
    constexpr double vanishing = 1e-9;  // It allows for the round-off in sin(100*pi).
    const double wanted = prescribed_ ? given : 0;
    if (std::abs(found - wanted) <= vanishing * sizes_[derivative]) return std::nullopt;
    return fmt::format("{} {:g} at {}, where it must be {:g}.{}",
                       derivative == 0 ? "is" : "has the slope", found, place, wanted,
                       prescribed_ ? "" : " Multiply it by a factor that vanishes there.");
  }

  [[nodiscard]] std::optional<std::string> at_restraints() const {
    for (const auto& [at, derivative, value] : problem_.restraints) {
      const Points point = Points::Constant(1, 1, at);
      if (auto found = misfit(derivative, jet_(point)(derivative), value, point_text(point)))
        return found;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> on_edges() const {
    for (const Piece& piece : samples_.boundary) {
      const Condition& condition = problem_.conditions[piece.part];
      if (condition.natural) continue;
      const Points &points = piece.rule.points, jet = jet_(points);
      const Array given = evaluate(condition.value, problem_.domain, points);
      const Array across = (jet.rightCols(2) * piece.normals).rowwise().sum();
      const std::string edge =
          fmt::format(", on the {} edge {}", condition.clamped ? "clamped" : "supported",
                      parts(problem_.domain)[piece.part]);
      for (Index i = 0; i < points.rows(); ++i) {
        const std::string place = point_text(points, i) + edge;
        if (auto found = misfit(0, jet(i, 0), given[i], place)) return found;
        if (auto found = misfit(1, across[i], 0, place); found && condition.clamped) return found;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> at_seams() const {
    constexpr double no_jump = 1e-5;  // Far more than a smooth function changes over twenty hairs.
    const Domain& domain = problem_.domain;
    for (const Formula& level : seams({f_})) {
      const Seam seam = find_seam(level, domain, samples_.interior);
      const Points step = 10 * hair(domain) * seam.normals;
      const Points jumps = (jet_(seam.points + step) - jet_(seam.points - step)).abs();
      const std::vector<bool> inside = contains(domain, seam.points);
      for (Index i = 0; i < jumps.rows(); ++i) {
        const bool broken = jumps(i, 0) > no_jump * sizes_[0];
        const bool kinked =
            jumps.rightCols(jumps.cols() - 1).row(i).maxCoeff() > no_jump * sizes_[1];
        if (!inside[i] || !(broken || kinked)) continue;
        return fmt::format(
            "{} at {}, so its bending energy is infinite. Make its pieces meet with one slope.",
            broken ? "jumps" : "has a kink", point_text(seam.points, i));
      }
    }
    return std::nullopt;
  }

  const PosedProblem& problem_;
  const Samples& samples_;
  Formula f_;
  bool prescribed_;
  Program jet_;
  std::array<double, 2> sizes_{};  ///< Of its values and of its slopes.
};

}  // namespace

void require_admissible(const PosedProblem& problem, const Formula& f, const std::string& noun,
                        AtSupports wanted) {
  const Samples samples(problem);
  const std::string name = fmt::format("the {} \"{}\" ", noun, f.text());
  const bool vanishes = finite_values(f, name, problem, samples.interior).isZero(0);
  if (vanishes && wanted == AtSupports::zero)
    throw InputError(place_of(f, problem), name + "is zero everywhere. Leave it out.");
  if (const auto fault = Inspection(problem, samples, f, wanted).fault())
    throw InputError(place_of(f, problem), name + *fault);
}

Formula default_lift(const PosedProblem& problem) {
  if (dimension(problem.domain) == 1) return polynomial_lift(span_along(problem, 0));
  std::optional<Location> unmet;
  for (const Condition& condition : problem.conditions) {
    if (condition.natural || condition.value.is(0)) continue;
    if (!Inspection(problem, Samples(problem), condition.value, AtSupports::as_prescribed).fault())
      return condition.value;
    unmet = place_of(condition.value, problem);
  }
  if (!unmet) return 0;
  throw InputError(
      *unmet,
      "the deflections of a plate's edges must be those of one smooth formula, with no "
      "slope across a clamped edge. Give that formula for each edge that is held.");
}

}  // namespace ritzkit::dirichlet::bending
