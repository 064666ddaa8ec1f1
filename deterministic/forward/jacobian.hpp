#pragma once

#include <ritzkit/deterministic/forward/assembler.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>
#include <ritzkit/deterministic/forward/factors.hpp>

#include <optional>
#include <vector>

namespace ritzkit::forward {

/// The largest set of points in the equation, which has at least one term.
[[nodiscard]] std::shared_ptr<const PointSet> domain_points(const Discretised& problem);

/// Where the free functions live, for nested dissection; nothing where that would not help.
[[nodiscard]] Points function_centres(const Discretised& problem);

/// The residual R of a boundary value problem and its matrix K = ∂R/∂A, with the plan to factorise
/// it.
class Jacobian {
 public:
  Jacobian(const Form& weak, const Discretised& problem, Layout& layout);

  [[nodiscard]] const Circuit& circuit() const { return assembler_.circuit(); }
  [[nodiscard]] const Elimination& elimination() const { return elimination_; }

  /// The unknowns in a workspace.
  [[nodiscard]] std::span<Lanes> unknowns(Workspace& work) const {
    return std::span(work.value).subspan(layout_.trial, layout_.free);
  }

  /// As the assembler's.
  std::span<Lanes> residual(Workspace& work) const { return assembler_.residual(work); }
  void assemble(Workspace& work, std::vector<Lanes>& matrix) const;

  /// For a K that depends on neither θ nor u. Returns whether it is regular, in all lanes alike.
  Mask factorise_fixed(Workspace& work, Factors& factors) const;

  /// With the factors of `assemble`'s matrix. A floating u has no K⁻¹, and this is then the inverse
  /// on the functions of mean zero.
  void solve(const Factors& factors, std::span<Lanes> x, Factors::Inverse inverse,
             std::vector<Lanes>& room) const;

  /// Shifts a floating u to mean zero.
  void centre(std::span<Lanes> x) const;

 private:
  const Layout& layout_;
  Assembler assembler_;
  Elimination elimination_;
  std::optional<Floating> floating_;
};

}  // namespace ritzkit::forward
