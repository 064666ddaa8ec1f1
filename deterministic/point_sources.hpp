#pragma once

#include <ritzkit/deterministic/outputs/meter.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

/// A point source in the plane or in space has infinite energy, so no basis converges to it in
/// that. But its singularity is known: φ = S + w, where S is −q ln r / 2πk or q / 4πkr near each
/// source, and the methods solve for w, whose energy is finite.
namespace ritzkit::dirichlet {

struct SplitProblem {
  PosedProblem regular;  ///< For w.
  KnownPart singular;    ///< S
};

/// Throws InputError if a source is outside the domain, or where its singularity is not known.
[[nodiscard]] SplitProblem split_off_sources(const PosedProblem& problem);

/// The same for a problem with parameters, which is `typical` at some values of them. A source
/// whose place has parameters is taken to be in one material, away from the boundary.
[[nodiscard]] SplitProblem split_off_sources(const PosedProblem& problem,
                                             const std::vector<VariableLoad>& sources,
                                             const PosedProblem& typical);

/// Turns the rows for w into those for φ. F is then infinite, while the gap still holds.
void restore_sources(const Formula& singular, Series& series);

/// S + w
class SourcePotential : public Potential {
 public:
  SourcePotential(Formula singular, std::shared_ptr<const Potential> regular)
      : singular_(std::move(singular)), regular_(std::move(regular)) {}

  [[nodiscard]] Points with_gradient(const Points& points) const override;
  [[nodiscard]] std::optional<Matrices> matrices() const override { return regular_->matrices(); }
  [[nodiscard]] const Potential& regular() const { return *regular_; }

 private:
  Formula singular_;
  std::shared_ptr<const Potential> regular_;
};

}  // namespace ritzkit::dirichlet
