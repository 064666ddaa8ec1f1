#pragma once

#include <ritzkit/deterministic/forward/circuit.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>

#include <memory>
#include <string>

namespace ritzkit::forward {

/// In an outer formula: the eigenvalue of the form's mode, and the multiplier of its normalisation.
inline const std::string mode_eigenvalue = "mode eigenvalue", mode_multiplier = "mode multiplier";

/// Turns forms into a circuit. It takes new slots from the layout, so one circuit is finished
/// before the next is begun.
class CircuitBuilder {
 public:
  CircuitBuilder(const Discretised& problem, Layout& layout);
  ~CircuitBuilder();

  /// One more output. In an eigenproblem u and the test function are those of `mode`.
  void add(const Form& form, int mode = 0);

  [[nodiscard]] Circuit finish();

 private:
  class Stages;
  std::unique_ptr<Stages> stages_;
};

[[nodiscard]] Circuit circuit_of(std::span<const Form> forms, const Discretised& problem,
                                 Layout& layout);

}  // namespace ritzkit::forward
