#include <ritzkit/deterministic/fem/module/solver/condition.hpp>

namespace ritzkit::dirichlet::fem {

Vector free_nodes(const NodalSpace& space) {
  Vector free = Vector::Ones(space.size());
  for (const int node : space.fixed) free(node) = 0;
  for (const Constraint& constraint : space.constraints) free(constraint.hanging) = 0;
  space.copy_from_owners(free);
  return free;
}

Index free_count(const NodalSpace& space) {
  return static_cast<Index>(space.ranks.sum(free_nodes(space).head(space.owned).sum()));
}

Pencil pencil_on(const NodalSpace& space, Pencil::Map stiffness, Pencil::Map mass,
                 Pencil::Map precondition) {
  return {.size = space.size(),
          .stiffness = std::move(stiffness),
          .mass = std::move(mass),
          .precondition = std::move(precondition),
          .constrain = [&space](Vector& load) { space.close(load); },
          .copies = space.size() - space.owned,
          .sum = [&space](Vector& numbers) { space.ranks.sum(numbers); }};
}

bool worth_conditioning(const NodalSpace& space) {
  // It takes about a third as long as a solve, which up to here is little beside the start of a
  // run.
  constexpr double most_nodes = 20'000;
  return space.ranks.sum(space.owned) <= most_nodes;
}

std::optional<double> condition_number(const NodalSpace& space, const Pencil::Map& times,
                                       const Pencil::Map& precondition) {
  constexpr double few_nodes = 500;  // There is time for six digits.
  // A ratio this large is round-off in a singular matrix.
  constexpr double singular = 1e14;

  if (!worth_conditioning(space)) return std::nullopt;
  const double nodes = space.ranks.sum(space.owned);
  const Vector free = free_nodes(space);
  const Pencil::Map identity = [&](Vector& from, Vector& to) { to = free.cwiseProduct(from); };
  const LobpcgOptions options{.guards = 0,
                              .tolerance = nodes > few_nodes ? 2e-2 : 1e-5,
                              .most_iterations = nodes > few_nodes ? 40 : 300,
                              .seed = static_cast<unsigned>(space.ranks.index)};
  // A constant has a large share of the smoothest mode, whose eigenvalue is the least.
  const EigenBlock least = lobpcg(pencil_on(space, times, identity, precondition), options, free);
  if (least.outcome != EigenBlock::Outcome::converged || least.values.size() == 0) {
    return std::nullopt;
  }
  // The largest eigenvalues lie so close together that their value is found long before a vector.
  const EigenBlock inverse = lobpcg(pencil_on(space, identity, times, identity), options);
  if (inverse.values.size() == 0) return std::nullopt;
  const double ratio = 1 / (inverse.values(0) * least.values(0));
  return ratio < singular ? std::optional(ratio) : std::nullopt;
}

}  // namespace ritzkit::dirichlet::fem
