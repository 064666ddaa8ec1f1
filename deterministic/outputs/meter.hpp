#pragma once

#include <ritzkit/deterministic/outputs/quadrature.hpp>

#include <functional>

namespace ritzkit::dirichlet {

/// The function of which outputs are taken, given a row's solution w: factor · w + known.
struct KnownPart {
  Formula known;
  double factor = 1;
  std::vector<PointSource> sources;  ///< At which the known part is singular.
  Formula blunted;  ///< The known part with those tips rounded, for a rule to follow.
};

/// Reads one output off any solution. Its value is not finite if that has none.
using Meter = std::function<Measured(const Potential&)>;

/// The problem must outlive it.
[[nodiscard]] Meter meter_for(const PosedProblem& problem, const PosedOutput& output,
                              const KnownPart& part = {});

}  // namespace ritzkit::dirichlet
