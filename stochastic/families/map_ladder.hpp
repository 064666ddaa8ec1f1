#pragma once

#include <ritzkit/stochastic/families/map_system.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>
#include <ritzkit/stochastic/families/posterior.hpp>

namespace ritzkit::bayes {

/// Why a fit of a map may fail.
inline constexpr const char* gaussian_where_posterior_has_none =
    "the posterior is zero in places where a Gaussian has mass, so F is infinite. Declare bounds "
    "that keep the parameters out of them.";
inline constexpr const char* jump_unseen =
    "the energy jumps, and this family's derivatives cannot see that.";

/// Which maps to fit, and from where.
struct MapFamily {
  Normal frame;
  Normal start;
  std::vector<int> degrees{1};
  bool diagonal = false;
  bool rough = false;       ///< Solve once, on the first rule, and confirm nothing.
  bool from_start = false;  ///< On a finer rule begin again, so that the iterates tell one story.
};

/// Completes a row that stays, given its density and how far its F may be off.
using Finish = std::function<void(const std::shared_ptr<const MappedDensity>&, double error, Row&)>;

/// Climbs through the degrees. A rung whose F the next rule does not confirm is solved again on
/// that rule, and its row replaces the one before.
[[nodiscard]] Series climb_maps(const Posterior& posterior, const MapFamily& family, Series series,
                                const SolverOptions& options, const Finish& finish);

}  // namespace ritzkit::bayes
