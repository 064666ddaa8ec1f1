#pragma once

#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <map>
#include <string>
#include <string_view>

namespace ritzkit::dirichlet {

/// The letters of −∇·(k∇φ) + cφ = f + Σ Pδ, of λρφ and of k ∂φ/∂n + aφ = h in one report. Where the
/// user has given one of them another meaning, it is replaced: with `conductivity = "k*A"` the
/// equation is −(κφ′)′ = f with κ = kA.
class Letters {
 public:
  Letters(const PosedProblem& problem, const AsTyped& typed);

  /// Our own text, with this report's letter for each of $k, $c, $f, $r (ρ), $a, $h and $P, and
  /// the name of the unknown for φ. A factor $k or $r that is plainly 1 is left out.
  [[nodiscard]] std::string text(std::string_view pattern) const;
  [[nodiscard]] Math math(std::string_view pattern) const { return notation(text(pattern)); }

 private:
  std::string unknown_;
  std::map<char, std::string> letters_;
};

/// Whether a formula is this number however its names are set. One that is so only at the swept
/// value in hand is not.
[[nodiscard]] bool is_plainly(const Formula& f, double value);

/// Whether the study derives its missing data from the exact solution.
[[nodiscard]] bool is_manufactured(const AsTyped& typed);

/// Whether the source is not typed but follows from the exact solution.
[[nodiscard]] bool has_manufactured_source(const PosedProblem& problem, const AsTyped& typed);

/// Whether the equation is written with a source f.
[[nodiscard]] bool has_source(const PosedProblem& problem, const AsTyped& typed);

}  // namespace ritzkit::dirichlet
