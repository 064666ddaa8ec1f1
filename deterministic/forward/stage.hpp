#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/forward/lanes.hpp>
#include <ritzkit/deterministic/forward/sparsity.hpp>

#include <optional>
#include <span>
#include <vector>

/// Every number of a forward problem has a *slot*: θ, the coefficients A of u and V of the test
/// function, and all that is computed from them. A *stage* computes slots from earlier ones, and
/// passes derivatives forwards and backwards by the chain rule.
namespace ritzkit::forward {

/// Who has which slots.
struct Layout {
  static constexpr int zero = 0, one = 1;  ///< These hold 0 and 1.
  static constexpr int theta = 2;          ///< The first of θ.

  int free = 0;    ///< Coefficients of one function.
  int states = 0;  ///< Unknowns in all. An eigenproblem has A and λ for one mode after another.
  int trial = 0, test = 0;      ///< The first of the unknowns, and of their multipliers V.
  std::vector<int> prescribed;  ///< The slot of each prescribed coefficient.
  int slots = 0;                ///< So far.
  int programs = 0;             ///< Likewise. Each has an evaluator in a workspace.

  [[nodiscard]] int trial_slot(int function, int mode) const {
    return function < free ? trial + mode * (free + 1) + function : prescribed[function - free];
  }
  [[nodiscard]] int test_slot(int function, int mode) const {
    return function < free ? test + mode * (free + 1) + function : zero;
  }
  [[nodiscard]] int eigenvalue_slot(int mode) const { return trial + mode * (free + 1) + free; }

  /// In the matrix ∂²/∂V∂A, if both slots are of free coefficients.
  [[nodiscard]] std::optional<Position> position(int of_test, int of_trial) const {
    const Position at{of_test - test, of_trial - trial};
    if (at.row < 0 || at.row >= free || at.column < 0 || at.column >= free) return {};
    return at;
  }
};

/// One thread's numbers. There are four for each slot x, given a direction and a result y.
struct Workspace {
  using Plane = std::vector<Lanes>;
  Plane value;    ///< x
  Plane tangent;  ///< ẋ, its derivative along the direction
  Plane adjoint;  ///< ∂y/∂x
  Plane second;   ///< The derivative of ∂y/∂x along the direction

  std::vector<std::optional<Evaluator>> evaluators;
  std::vector<Lanes> room;  ///< For anybody, within one call.
};

/// Which derivatives a backward sweep has to find. The others are left unfinished.
enum class Reach {
  test,        ///< By V, which make the residual.
  parameters,  ///< By θ and λ, but not through the coefficients of u.
  unknowns,    ///< By θ and all unknowns.
};

/// Each sweep adds to what it finds in the slots that it writes.
class Stage {
 public:
  explicit Stage(bool has_test) : has_test_(has_test) {}
  virtual ~Stage() = default;

  /// Whether its results are linear in V. If not, they do not depend on V.
  [[nodiscard]] bool has_test() const { return has_test_; }

  virtual void values(Workspace& work) const = 0;
  virtual void tangents(Workspace& work) const = 0;
  virtual void adjoints(Workspace& work, Reach reach) const = 0;
  virtual void seconds(Workspace& work, Reach reach) const = 0;

  [[nodiscard]] virtual double operations() const = 0;  ///< Of a sweep, roughly.

  /// Its share of the matrix ∂²y/∂V∂A: first where that has entries, then, once the sparsity is
  /// known, their places; and at each θ their values, from the adjoints of its results.
  virtual void list_positions(const Layout&, std::vector<Position>&) const {}
  virtual void find_places(const Layout&, const Sparsity&) {}
  virtual void assemble(Workspace&, std::span<Lanes>) const {}

 private:
  bool has_test_;
};

}  // namespace ritzkit::forward
