#pragma once

#include <cstddef>
#include <memory_resource>

namespace ritzkit {

/// Memory for the tables of one walk over a formula. Most formulas are small, and allocating
/// their entries one by one would cost more than the walk.
class Arena : public std::pmr::monotonic_buffer_resource {
 public:
  Arena() : monotonic_buffer_resource(first_, sizeof first_) {}

 private:
  std::byte first_[8192];
};

}  // namespace ritzkit
