#pragma once

#include <ritzkit/common/variational/forward.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>
#include <ritzkit/deterministic/inverse/parametric.hpp>
#include <ritzkit/deterministic/problem/meshed_field.hpp>

#include <functional>
#include <optional>
#include <vector>

/// The equation and the observables as formulas in the solution and in θ, on no basis yet.
namespace ritzkit::dirichlet::inverse {

/// A `forward::Term`, with a place instead of points.
struct StatedTerm {
  forward::Term::Kind kind = forward::Term::sum;
  Formula f;
  std::vector<int> parts;   ///< Of the boundary; a sum has one at most. None means the domain,
  std::vector<Formula> at;  ///< unless it is taken at this point.
  int mode = 0;
  Indicator v;  ///< What the names of `Indicator::jet` in f mean, if it has chosen parts.
};

struct StatedForm {
  std::vector<StatedTerm> terms;
  Formula outer;

  /// These return what stands for the addition in an outer formula.
  Formula add(StatedTerm term);
  Formula add(const Functional& functional, const Indicator& v = {});
};

struct Forms {
  StatedForm equation;
  bool weak = false;
  std::optional<StatedForm> mass;
  std::vector<Formula> positive;  ///< In the domain.
  std::vector<StatedForm> observables;

  void for_each_form(const std::function<void(StatedForm&)>& work);
  [[nodiscard]] std::vector<const StatedTerm*> terms() const;
  [[nodiscard]] std::vector<const StatedTerm*> equation_terms() const;  ///< With the mass's.
};

/// What to solve where there is a choice.
enum class Principle {
  minimum,    ///< Of the functional.
  weak_form,  ///< Of the equation as it was typed.
  either,     ///< The minimum, if that is sure to be the solution at every θ.
};

/// Throws InputError for an observable that the problem does not have.
[[nodiscard]] Forms forms_of(const PosedPair& pair, Principle principle,
                             const std::vector<Observable>& observables);

/// f with u + `known` in the place of u.
[[nodiscard]] Formula shifted(const Formula& f, const Formula& known, int dimension);

/// The highest derivative of the solution or of the test function in f; −1 if it has neither.
[[nodiscard]] int order_of(const Formula& f, int dimension);

}  // namespace ritzkit::dirichlet::inverse
