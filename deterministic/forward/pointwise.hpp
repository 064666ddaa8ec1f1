#pragma once

#include <ritzkit/deterministic/forward/discretised.hpp>
#include <ritzkit/deterministic/forward/pattern.hpp>
#include <ritzkit/deterministic/forward/routines.hpp>
#include <ritzkit/deterministic/forward/stage.hpp>

#include <memory>
#include <span>
#include <vector>

namespace ritzkit::forward {

/// One formula, used many times over: at the points of a rule, or once for each tile. Each *use*
/// has its own slots and data, and adds its value times a weight to a slot.
class Pointwise final : public Stage {
 public:
  Pointwise(const Pattern& pattern, Layout& layout);

  /// The uses that follow take their jets from this cell.
  void enter(const Cell& cell, int mode, const Layout& layout);

  /// `point` counts within the cell.
  void add(int target, double weight, std::span<const int> slots, std::span<const double> data,
           int point = 0);

  void values(Workspace& work) const override { run(routines_.value, work); }
  void tangents(Workspace& work) const override { run(routines_.tangent, work); }
  void adjoints(Workspace& work, Reach reach) const override {
    run(routines_.adjoint(reach), work);
  }
  void seconds(Workspace& work, Reach reach) const override { run(routines_.second(reach), work); }
  [[nodiscard]] double operations() const override;

  void list_positions(const Layout& layout, std::vector<Position>& positions) const override;
  void find_places(const Layout& layout, const Sparsity& sparsity) override;
  void assemble(Workspace& work, std::span<Lanes> matrix) const override;

 private:
  struct Use {
    int target = 0, cell = 0, point = 0;
    double weight = 1;
  };

  struct CellSlots {
    std::shared_ptr<const Shapes> shapes;
    int functions = 0;
    std::size_t trial = 0, test = 0;  ///< Where its slots begin in `coefficients_`,
    std::size_t places = 0;           ///< and its rows in `places_`.
  };

  /// One component of a jet at a point is Σ shape[a · stride] x[slots[a]].
  struct JetRow {
    const double* shape;
    Index stride;
    std::span<const int> slots;
  };
  [[nodiscard]] JetRow jet_row(const Use& use, const Input& input) const;

  /// Runs the program on blocks of uses, and calls `take(evaluator, first, count)` after each.
  template <class Take>
  void for_blocks(const Routine& routine, Workspace& work, const Take& take) const;

  void run(const Routine& routine, Workspace& work) const;
  void gather(const Port& port, const Workspace& work, int first, std::span<Lanes> to) const;
  void scatter(const Port& port, Workspace& work, int first, std::span<const Lanes> from) const;

  /// For `count` uses in one cell from `first`, which are the evaluator's from `offset`.
  void assemble_cell(const Evaluator& evaluator, int first, int offset, int count, Workspace& work,
                     std::span<Lanes> matrix) const;

  Routines routines_;
  std::size_t slots_each_, data_each_;
  bool has_jets_ = false;
  std::vector<Use> uses_;
  std::vector<int> slots_;
  std::vector<bool> shared_;  ///< For each of the pattern's slots: whether all uses have the same.
  std::vector<double> data_;
  std::vector<CellSlots> cells_;
  std::pair<const Cell*, int> entered_{};
  std::vector<int> coefficients_, places_;
};

}  // namespace ritzkit::forward
