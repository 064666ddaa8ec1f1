#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/forward/pattern.hpp>

#include <vector>

namespace ritzkit::forward {

/// A pattern with its series Σ θⱼ ψⱼ(x) taken out, as in k = exp(Σ θⱼ sin jπx). A series is a table
/// times a vector, which is far less work than a long formula and its derivatives at each point.
struct WithoutSeries {
  explicit WithoutSeries(const Pattern& whole);

  /// Its first slots, and its data, are those of the whole that it still has. A slot for each
  /// series follows.
  Pattern pattern;
  std::vector<int> slots, data;

  struct Summand {
    int slot = 0;    ///< Of the whole.
    int factor = 0;  ///< Its column in `factors`.
  };
  std::vector<std::vector<Summand>> series;
  Program factors;  ///< From the data of the whole.
};

}  // namespace ritzkit::forward
