#include <ritzkit/deterministic/fem/module/integrals/kronecker.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

using Sweep = Kronecker::Sweep;

void any_sweep(const Sweep& s, const Lanes* from, Lanes* to, bool add) {
  for (int o = 0; o < s.outer; ++o, from += s.columns * s.inner, to += s.rows * s.inner) {
    for (int i = 0; i < s.inner; ++i) {
      for (int r = 0; r < s.rows; ++r) {
        const double* row = &s.entries[r * s.columns];
        Lanes sum = add ? to[r * s.inner + i] : Lanes(0);
        for (int c = 0; c < s.columns; ++c) sum += row[c] * from[c * s.inner + i];
        to[r * s.inner + i] = sum;
      }
    }
  }
}

/// With sizes that the compiler knows, a line stays in registers. A size of 0 is read from `s`.
template <int columns, int known_rows, int known_inner>
void sweep(const Sweep& s, const Lanes* __restrict from, Lanes* __restrict to, bool add) {
  const int rows = known_rows > 0 ? known_rows : s.rows;
  const int inner = known_inner > 0 ? known_inner : s.inner;
  const double* __restrict entries = s.entries.data();
  for (int o = s.outer; o > 0; --o, from += columns * inner, to += rows * inner) {
    for (int i = 0; i < inner; ++i) {
      Lanes line[columns];
      for (int c = 0; c < columns; ++c) line[c] = from[c * inner + i];
      for (int r = 0; r < rows; ++r) {
        Lanes sum = entries[r * columns] * line[0];
        for (int c = 1; c < columns; ++c) sum += entries[r * columns + c] * line[c];
        to[r * inner + i] = add ? to[r * inner + i] + sum : sum;
      }
    }
  }
}

template <int n = 10>
auto fastest(const Sweep& s) -> decltype(s.run) {
  if constexpr (n == 0) {
    return any_sweep;
  } else {
    if (s.columns != n) return fastest<n - 1>(s);
    if (s.rows != n) return sweep<n, 0, 0>;
    if (s.inner == 1) return sweep<n, n, 1>;
    if (s.inner == n) return sweep<n, n, n>;
    return s.inner == n * n ? sweep<n, n, n * n> : sweep<n, 0, 0>;
  }
}

}  // namespace

Kronecker::Kronecker(const std::vector<Matrix>& factors) {
  int inner = 1, outer = 1;
  for (const Matrix& factor : factors) outer *= static_cast<int>(factor.cols());
  for (const Matrix& factor : factors) {
    const int rows = static_cast<int>(factor.rows()), columns = static_cast<int>(factor.cols());
    outer /= columns;
    const bool needed = sweeps_.empty() && &factor == &factors.back();
    if (needed || rows != columns || !factor.isIdentity(0)) {
      const Matrix by_rows = factor.transpose();
      Sweep& s = sweeps_.emplace_back(Sweep{
          nullptr, rows, columns, inner, outer, {by_rows.data(), by_rows.data() + by_rows.size()}});
      s.run = fastest(s);
      longest_ = std::max<std::size_t>(longest_, inner * rows * outer);
    }
    inner *= rows;
  }
}

std::vector<Matrix> transposed(std::vector<Matrix> factors) {
  for (Matrix& factor : factors) factor = factor.transpose().eval();
  return factors;
}

}  // namespace ritzkit::dirichlet::fem
