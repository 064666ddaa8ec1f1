#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/stochastic/ising/ising.hpp>

namespace ritzkit::ising {

/// Whether it is a finite piece of the lattice that Onsager solved.
[[nodiscard]] bool is_onsagers(const Problem& problem);

/// The statement, derivation, findings and tables of one solve.
[[nodiscard]] Section present(const Problem& problem, const Comparison& comparison,
                              const AsTyped& typed = {});

}  // namespace ritzkit::ising
