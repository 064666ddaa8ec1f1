#pragma once

#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/plan.hpp>
#include <ritzkit/deterministic/fem/tabulate.hpp>

namespace ritzkit::dirichlet::fem {

/// What the module offers to the library that loads it, under the name `ritzkit_fem_module`.
struct Module {
  std::vector<Fit> (*fit)(const PosedProblem&, const Fem&, const Plan&, const Monitor&);
  Mesh (*read_mesh)(const std::filesystem::path&, const Location&);
  Rank (*join_team)(std::string_view job);
  TabulatedBasis (*tabulate)(const PosedProblem&, const PosedProblem& rules, const ElementRequest&);
};

}  // namespace ritzkit::dirichlet::fem
