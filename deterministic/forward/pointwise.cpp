#include <ritzkit/deterministic/forward/pointwise.hpp>

#include <algorithm>
#include <array>

namespace ritzkit::forward {
namespace {

constexpr int uses_per_block = Evaluator::block / lane_count;

/// A cell's matrix is summed in blocks of this size, so that no sum waits for another.
constexpr int rows_at_once = 2, columns_at_once = 4;

int padded_columns(int functions) {
  return (functions + columns_at_once - 1) / columns_at_once * columns_at_once;
}

bool is_unused(const int* places, int columns) {
  int last = Sparsity::nowhere;
  for (int i = 0; i < rows_at_once; ++i) {
    for (int j = 0; j < columns_at_once; ++j) last = std::max(last, places[i * columns + j]);
  }
  return last == Sparsity::nowhere;
}

const Lanes* output_lanes(const Evaluator& evaluator, int i) {
  return reinterpret_cast<const Lanes*>(evaluator.output(i).data());
}

}  // namespace

Pointwise::Pointwise(const Pattern& pattern, Layout& layout)
    : Stage(pattern.has_test()),
      routines_(pattern, layout),
      slots_each_(pattern.slots),
      data_each_(pattern.data),
      has_jets_(std::ranges::any_of(routines_.value.inputs,
                                    [](const Port& port) { return port.input.is_jet(); })),
      shared_(pattern.slots, true) {}

void Pointwise::enter(const Cell& cell, int mode, const Layout& layout) {
  if (!has_jets_ || entered_ == std::pair(&cell, mode)) return;
  entered_ = {&cell, mode};
  const std::size_t first = coefficients_.size(), count = cell.functions.size();
  cells_.push_back({cell.shapes, static_cast<int>(count), first, first + count});
  for (const int i : cell.functions) coefficients_.push_back(layout.trial_slot(i, mode));
  for (const int i : cell.functions) coefficients_.push_back(layout.test_slot(i, mode));
}

void Pointwise::add(int target, double weight, std::span<const int> slots,
                    std::span<const double> data, int point) {
  uses_.push_back({target, static_cast<int>(cells_.size()) - 1, point, weight});
  slots_.insert(slots_.end(), slots.begin(), slots.end());
  data_.insert(data_.end(), data.begin(), data.end());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] != slots_[i]) shared_[i] = false;
  }
}

double Pointwise::operations() const {
  double sum = static_cast<double>(uses_.size()) * (routines_.value.program.operations() + 1);
  if (!has_jets_) return sum;
  const auto pairs = static_cast<double>(routines_.matrix_rows.size());
  for (const Use& use : uses_) {
    const double functions = cells_[use.cell].functions;
    sum += functions * (2 + pairs * functions / 4);  // A matrix is made once in several sweeps.
  }
  return sum;
}

inline Pointwise::JetRow Pointwise::jet_row(const Use& use, const Input& input) const {
  const CellSlots& cell = cells_[use.cell];
  const Matrix& table = (*cell.shapes)[input.index];
  const int* slots = coefficients_.data() + (input.is_test() ? cell.test : cell.trial);
  return {table.data() + use.point, table.rows(), {slots, slots + cell.functions}};
}

void Pointwise::gather(const Port& port, const Workspace& work, int first,
                       std::span<Lanes> to) const {
  const Workspace::Plane& x = work.*port.plane;
  const Input input = port.input;
  std::size_t use = first;
  if (input.kind == Input::datum) {
    for (Lanes& each : to) each = data_[use++ * data_each_ + input.index];
  } else if (input.kind == Input::result) {
    for (Lanes& each : to) {
      each = uses_[use].weight * x[uses_[use].target];
      ++use;
    }
  } else if (input.is_jet()) {
    for (Lanes& each : to) {
      const auto [shape, stride, slots] = jet_row(uses_[use++], input);
      Lanes sum{};
      for (std::size_t a = 0; a < slots.size(); ++a) sum += shape[a * stride] * x[slots[a]];
      each = sum;
    }
  } else {
    for (Lanes& each : to) each = x[slots_[use++ * slots_each_ + input.index]];
  }
}

void Pointwise::scatter(const Port& port, Workspace& work, int first,
                        std::span<const Lanes> from) const {
  Workspace::Plane& x = work.*port.plane;
  const Input input = port.input;
  std::size_t use = first;
  if (input.kind == Input::result) {
    for (const Lanes& each : from) {
      x[uses_[use].target] += uses_[use].weight * each;
      ++use;
    }
  } else if (input.is_jet()) {
    for (const Lanes each : from) {
      const auto [shape, stride, slots] = jet_row(uses_[use++], input);
      for (std::size_t a = 0; a < slots.size(); ++a) x[slots[a]] += shape[a * stride] * each;
    }
  } else {
    for (const Lanes& each : from) x[slots_[use++ * slots_each_ + input.index]] += each;
  }
}

template <class Take>
void Pointwise::for_blocks(const Routine& routine, Workspace& work, const Take& take) const {
  if (routine.outputs.empty()) return;
  std::optional<Evaluator>& evaluator = work.evaluators[routine.number];
  if (!evaluator) evaluator.emplace(routine.program);
  for (int first = 0; first < std::ssize(uses_); first += uses_per_block) {
    const int count = std::min(uses_per_block, static_cast<int>(uses_.size()) - first);
    for (int i = 0; const Port& port : routine.inputs) {
      const bool is_slot = port.input.kind == Input::slot || port.input.kind == Input::test_slot;
      if (!is_slot || !shared_[port.input.index]) {
        gather(port, work, first,
               std::span(reinterpret_cast<Lanes*>(evaluator->varying(i)), count));
      } else if (first == 0) {
        gather(port, work, first, std::span(reinterpret_cast<Lanes*>(evaluator->periodic(i)), 1));
      }
      ++i;
    }
    evaluator->run(count * lane_count);
    take(*evaluator, first, count);
  }
}

void Pointwise::run(const Routine& routine, Workspace& work) const {
  for_blocks(routine, work, [&](const Evaluator& evaluator, int first, int count) {
    for (int i = 0; const Port& port : routine.outputs)
      scatter(port, work, first, std::span(output_lanes(evaluator, i++), count));
  });
}

void Pointwise::list_positions(const Layout& layout, std::vector<Position>& positions) const {
  if (routines_.matrix_rows.empty()) return;
  for (const CellSlots& cell : cells_) {
    for (int a = 0; a < cell.functions; ++a) {
      for (int b = 0; b < cell.functions; ++b) {
        const auto at =
            layout.position(coefficients_[cell.test + a], coefficients_[cell.trial + b]);
        if (at) positions.push_back(*at);
      }
    }
  }
}

void Pointwise::find_places(const Layout& layout, const Sparsity& sparsity) {
  if (routines_.matrix_rows.empty()) return;
  for (CellSlots& cell : cells_) {
    cell.places = places_.size();
    for (int a = 0; a < cell.functions; ++a) {
      for (int b = 0; b < cell.functions; ++b) {
        const auto at =
            layout.position(coefficients_[cell.test + a], coefficients_[cell.trial + b]);
        places_.push_back(at ? sparsity.place(*at) : Sparsity::nowhere);
      }
      places_.insert(places_.end(), padded_columns(cell.functions) - cell.functions,
                     Sparsity::nowhere);
    }
    places_.insert(places_.end(), cell.functions % rows_at_once * padded_columns(cell.functions),
                   Sparsity::nowhere);
  }
}

void Pointwise::assemble(Workspace& work, std::span<Lanes> matrix) const {
  for_blocks(routines_.matrix, work, [&](const Evaluator& evaluator, int first, int count) {
    for (int begin = 0, end = 0; begin < count; begin = end) {
      while (end < count && uses_[first + end].cell == uses_[first + begin].cell) ++end;
      assemble_cell(evaluator, first + begin, begin, end - begin, work, matrix);
    }
  });
}

// K(a, b) += Σ v_c(a) g_c(b) over the points and the components c, with g_c(b) = Σ_d h_cd u_d(b).
void Pointwise::assemble_cell(const Evaluator& evaluator, int first, int offset, int count,
                              Workspace& work, std::span<Lanes> matrix) const {
  constexpr int most_components = 10;  // Of a jet of order two in space.
  const CellSlots& cell = cells_[uses_[first].cell];
  const std::vector<int>& rows = routines_.matrix_rows;
  const int columns = padded_columns(cell.functions);
  const Index stride = (*cell.shapes)[rows[0]].rows();

  std::array<const double*, uses_per_block * most_components> test_shapes;
  if (work.room.size() < rows.size() * count * columns)
    work.room.resize(rows.size() * count * columns);
  int summands = 0;
  for (int q = 0; q < count; ++q) {
    const Use& use = uses_[first + q];
    for (int k = 0; k < std::ssize(rows); ++k) {
      const bool starts_row = k == 0 || rows[k] != rows[k - 1];
      if (starts_row) test_shapes[summands++] = jet_row(use, {Input::test_jet, rows[k]}).shape;
      Lanes* g = work.room.data() + (summands - 1) * columns;
      const Lanes h = output_lanes(evaluator, k)[offset + q];
      const double* shape = jet_row(use, routines_.matrix.outputs[k].input).shape;
      for (int b = 0; b < cell.functions; ++b)
        g[b] = (starts_row ? Lanes{} : g[b]) + shape[b * stride] * h;
    }
  }

  for (int b = 0; b < columns; b += columns_at_once) {
    for (int a = 0; a < cell.functions; a += rows_at_once) {
      const int* places = places_.data() + cell.places + static_cast<Index>(a) * columns + b;
      if (is_unused(places, columns)) continue;
      const Index upper = a * stride, lower = std::min(a + 1, cell.functions - 1) * stride;
      Lanes sums[rows_at_once][columns_at_once] = {};
      const Lanes* g = work.room.data() + b;
      for (int r = 0; r < summands; ++r) {
#pragma GCC unroll 4
        for (int j = 0; j < columns_at_once; ++j) {
          sums[0][j] += test_shapes[r][upper] * g[r * columns + j];
          sums[1][j] += test_shapes[r][lower] * g[r * columns + j];
        }
      }
#pragma GCC unroll 8
      for (int k = 0; k < rows_at_once * columns_at_once; ++k) {
        const int i = k / columns_at_once, j = k % columns_at_once, place = places[i * columns + j];
        if (place != Sparsity::nowhere) matrix[place] += sums[i][j];
      }
    }
  }
}

}  // namespace ritzkit::forward
