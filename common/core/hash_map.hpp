#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <bit>
#include <cstdint>

namespace ritzkit {

/// For addresses and lattice places, whose low bits tell little.
struct MixingHash {
  std::size_t operator()(auto key) const {
    return std::bit_cast<std::uint64_t>(key) * 0x9E3779B97F4A7C15 >> 32;
  }
};

/// Flat tables. Most formulas are small, and allocating each entry would cost more than the walk.
template <class Key, class Mapped>
using HashMap = tsl::robin_map<Key, Mapped, MixingHash>;
template <class Key>
using HashSet = tsl::robin_set<Key, MixingHash>;

}  // namespace ritzkit
