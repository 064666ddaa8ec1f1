#pragma once

#include <ritzkit/deterministic/forward/sparsity.hpp>

#include <vector>

namespace ritzkit::forward {

/// The plan of Gauss's elimination K = L D Uᵀ, which depends on the sparsity alone. L and U are
/// lower triangular with ones on the diagonal and have one sparsity. If K is symmetric, U is L.
///
/// A *supernode* is a few neighbouring columns of L with the same rows. They are kept as a dense
/// panel, row by row, whose first rows are those of the columns themselves.
struct Elimination {
  /// So that the sums for one row of a panel stay in the registers.
  static constexpr int widest = 8;

  /// `count` rows of an earlier panel, from `first`, are columns of the present one.
  struct Update {
    int source = 0, first = 0, count = 0;
  };

  /// A value of K, and its place in a panel.
  struct Entry {
    int value = 0, place = 0;
  };

  struct Supernode {
    int first = 0, width = 0, height = 0;
    std::size_t panel = 0, rows = 0;  ///< Where its numbers and its rows begin.
  };

  /// Lists of items, one for each supernode.
  template <class Item>
  struct Lists {
    std::vector<Item> items;
    std::vector<std::size_t> starts{0};

    [[nodiscard]] std::span<const Item> operator[](std::size_t s) const {
      return {items.data() + starts[s], items.data() + starts[s + 1]};
    }
  };

  Elimination() = default;

  /// Takes the better of two orders. With no `centres` there is only that of minimum degree.
  Elimination(Sparsity sparsity, const Points& centres);

  Sparsity sparsity;
  std::vector<int> order;  ///< The unknown of each column of L.
  std::vector<Supernode> supernodes;
  std::vector<int> rows;
  Lists<Update> updates;
  Lists<Entry> lower_entries, upper_entries;
  std::size_t numbers = 0;  ///< In all panels of L.
  double operations = 0;    ///< Multiplications, for L.
};

}  // namespace ritzkit::forward
