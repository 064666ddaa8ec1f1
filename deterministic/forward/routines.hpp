#pragma once

#include <ritzkit/deterministic/forward/pattern.hpp>
#include <ritzkit/deterministic/forward/stage.hpp>

#include <array>
#include <vector>

namespace ritzkit::forward {

/// Where a program reads a number, or adds one.
struct Port {
  Input input;
  Workspace::Plane Workspace::* plane = &Workspace::value;
};

struct Routine {
  Program program;
  std::vector<Port> inputs, outputs;
  int number = 0;  ///< Of its evaluator in a workspace.
};

/// A pattern f compiled for each sweep, with its exact derivatives. For an input x:
///
///     tangent:  ḟ = Σ ∂f/∂x ẋ,     adjoint:  x̄ += f̄ ∂f/∂x,     second: the tangent of that.
class Routines {
 public:
  Routines(const Pattern& pattern, Layout& layout);

  Routine value, tangent;
  [[nodiscard]] const Routine& adjoint(Reach reach) const {
    return adjoints_[static_cast<int>(reach)];
  }
  [[nodiscard]] const Routine& second(Reach reach) const {
    return seconds_[static_cast<int>(reach)];
  }

  /// f̄ ∂²f/∂v_c∂u_d, for each pair of components where it does not vanish. An output's port names
  /// d, and `matrix_rows` has c. Those of one c follow each other.
  Routine matrix;
  std::vector<int> matrix_rows;

 private:
  std::array<Routine, 3> adjoints_, seconds_;
};

}  // namespace ritzkit::forward
