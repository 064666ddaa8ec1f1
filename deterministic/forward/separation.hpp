#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/forward/pattern.hpp>

#include <optional>
#include <vector>

namespace ritzkit::forward {

/// A pattern as Σₘ cₘ(θ) · (a sum of products) + rest. A product is a formula in the data, times at
/// most one component of u and one of the test function, so its integral can be
/// done once for all θ.
struct Separation {
  explicit Separation(const Pattern& pattern);

  struct Product {
    int factor = 0;  ///< Its column in `factors`.
    std::optional<int> test, trial;
  };
  struct Part {
    Formula coefficient;
    std::vector<Product> products;

    [[nodiscard]] bool is_bilinear() const;
  };

  std::vector<Part> parts;
  Program factors;  ///< From the pattern's data.
  Formula rest;
};

}  // namespace ritzkit::forward
