#pragma once

#include <ritzkit/common/formula/program.hpp>

#include <functional>
#include <vector>

/// Where data jump: the zeros of the functions that decide their comparisons.
namespace ritzkit::dirichlet {

/// The points of a curve at parameters t between 0 and 1.
using Path = std::function<Points(const Array& t)>;

struct Crossing {
  double t = 0;
  int which = 0;  ///< The output that changes its sign there.
};

/// The sign changes of the outputs of `levels` along a path, in order and to the last digit.
/// The first look has `scan` intervals. Two changes within one are found by the dip between them.
[[nodiscard]] std::vector<Crossing> crossings(const Program& levels, const Path& path,
                                              int scan = 128);

/// The x between `from` and `to` at which one of the `levels` changes its sign, ascending and
/// without repeats. Only those count that are functions of this variable alone.
[[nodiscard]] std::vector<double> zeros(std::vector<Formula> levels, double from, double to,
                                        const std::string& variable = "x");

/// The `switches` of some formulas, together.
[[nodiscard]] std::vector<Formula> all_switches(const std::vector<Formula>& formulas);

/// Those, and the functions that vanish on the branch cut of an atan2.
[[nodiscard]] std::vector<Formula> seams(const std::vector<Formula>& formulas);

}  // namespace ritzkit::dirichlet
