#include <ritzkit/deterministic/forward/preintegrals.hpp>

#include <algorithm>
#include <cstdint>

namespace ritzkit::forward {

void Preintegrals::add(int target, std::vector<Entry> entries) {
  std::erase_if(entries, [](const Entry& entry) {
    return entry.value == 0 || entry.row == Layout::zero || entry.column == Layout::zero;
  });
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    return static_cast<std::int64_t>(entry.row) << 32 | entry.column;
  });
  const int first_row = static_cast<int>(rows_.size());
  for (const auto& [row, column, value] : entries) {
    const int next = static_cast<int>(columns_.size());
    const bool starts_row = std::ssize(rows_) == first_row || rows_.back().slot != row;
    if (starts_row) rows_.push_back({row, next, next});
    if (starts_row || columns_.back() != column) {
      columns_.push_back(column);
      numbers_.push_back(0);
      ++rows_.back().end;
    }
    numbers_.back() += value;
  }
  sums_.push_back({target, first_row, static_cast<int>(rows_.size())});
}

inline Lanes Preintegrals::times(const Row& row, const Workspace::Plane& x) const {
  Lanes sum{};
  for (int k = row.begin; k < row.end; ++k) sum += numbers_[k] * x[columns_[k]];
  return sum;
}

inline void Preintegrals::spread(const Row& row, const Lanes& factor, Workspace::Plane& x) const {
  for (int k = row.begin; k < row.end; ++k) x[columns_[k]] += numbers_[k] * factor;
}

void Preintegrals::values(Workspace& work) const {
  for (const Sum& each : sums_) {
    Lanes sum{};
    for (const Row& row : rows(each)) sum += work.value[row.slot] * times(row, work.value);
    work.value[each.target] += sum;
  }
}

// A direction never moves V, so the slot of a row has no tangent.
void Preintegrals::tangents(Workspace& work) const {
  for (const Sum& each : sums_) {
    Lanes sum{};
    for (const Row& row : rows(each)) sum += work.value[row.slot] * times(row, work.tangent);
    work.tangent[each.target] += sum;
  }
}

void Preintegrals::adjoints(Workspace& work, Reach reach) const {
  if (reach == Reach::parameters && of_ != Of::parameters) return;
  for (const Sum& each : sums_) {
    const Lanes seed = work.adjoint[each.target];
    for (const Row& row : rows(each)) {
      if (reach == Reach::test && row.slot != Layout::one) {
        work.adjoint[row.slot] += seed * times(row, work.value);
      } else {
        spread(row, seed * work.value[row.slot], work.adjoint);
      }
    }
  }
}

void Preintegrals::seconds(Workspace& work, Reach reach) const {
  for (const Sum& each : sums_) {
    const Lanes seed = work.adjoint[each.target], change = work.second[each.target];
    for (const Row& row : rows(each)) {
      if (reach == Reach::test && row.slot != Layout::one) {
        work.second[row.slot] += change * times(row, work.value) + seed * times(row, work.tangent);
      } else {
        spread(row, change * work.value[row.slot], work.second);
      }
    }
  }
}

template <class Visit>
void Preintegrals::for_matrix_entries(const Layout& layout, const Visit& visit) const {
  for (const Sum& each : sums_) {
    for (const Row& row : rows(each)) {
      for (int k = row.begin; k < row.end; ++k) {
        if (const auto at = layout.position(row.slot, columns_[k]))
          visit(*at, each.target, numbers_[k]);
      }
    }
  }
}

void Preintegrals::list_positions(const Layout& layout, std::vector<Position>& positions) const {
  for_matrix_entries(layout, [&](Position at, int, double) { positions.push_back(at); });
}

void Preintegrals::find_places(const Layout& layout, const Sparsity& sparsity) {
  for_matrix_entries(layout, [&](Position at, int target, double value) {
    const int place = sparsity.place(at);
    if (place != Sparsity::nowhere) shares_.push_back({place, target, value});
  });
}

void Preintegrals::assemble(Workspace& work, std::span<Lanes> matrix) const {
  for (const Share& share : shares_)
    matrix[share.place] += share.value * work.adjoint[share.target];
}

}  // namespace ritzkit::forward
