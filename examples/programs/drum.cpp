// The modes of a round drum, −Δφ = λφ on the unit disk. Its eigenvalues are the squares of the
// zeros of Bessel's functions.

#include <ritzkit/deterministic/dirichlet.hpp>

#include <cmath>
#include <cstdio>

using namespace ritzkit;
using namespace ritzkit::dirichlet;

int main() {
  const Problem drum{.domain = Ellipse{{1, 1}}, .modes = 3};
  const Comparison found = solve(drum, {Ritz{.degree = {4, 12}}});
  const Potential& modes = potential(found["ritz"].rows.back());
  const Vector eigenvalues = modes.eigenvalues();                    // 5.78319, 14.682, 14.682
  const double at_centre = (*modes.mode(0))(Points::Zero(1, 2))[0];  // 1.08676

  std::printf("λ = %.10f, %.10f, %.10f; φ(0, 0) = %.8f\n", eigenvalues[0], eigenvalues[1],
              eigenvalues[2], at_centre);
  constexpr double first_zero = 2.404825557695773;
  return std::abs(std::sqrt(eigenvalues[0]) - first_zero) < 1e-10 ? 0 : 1;
}
