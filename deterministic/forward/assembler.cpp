#include <ritzkit/deterministic/forward/assembler.hpp>
#include <ritzkit/deterministic/forward/builder.hpp>
#include <ritzkit/deterministic/forward/forms.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::forward {
namespace {

/// A dense matrix of this order takes about a second to factorise in the lanes, and 300 MB.
constexpr std::size_t largest_dense_block = 2000;

std::vector<int> free_support(const Form& form, int free) {
  std::vector<int> functions = support(form);
  std::erase_if(functions, [&](int i) { return i >= free; });
  return functions;
}

}  // namespace

Assembler::Assembler(const Form& weak, const Discretised& problem, Layout& layout)
    : layout_(layout), circuit_(circuit_of({&weak, 1}, problem, layout)) {
  std::vector<Form> forms;
  for (const auto& [term, slope] : couplings(weak, problem)) {
    forms.insert(forms.end(), {term, slope});
    const Block& block = blocks_.emplace_back(
        Block{free_support(slope, problem.free), free_support(term, problem.free)});
    if (block.rows.size() * block.columns.size() > largest_dense_block * largest_dense_block) {
      throw InputError(
          problem.equation.outer.location(),
          fmt::format("this problem is not linear in its integrals, so its matrix is dense. With "
                      "parameters that is solved for up to {} unknowns, and this basis has {}. Use "
                      "a smaller one.",
                      largest_dense_block, problem.free));
    }
  }
  couplings_ = circuit_of(forms, problem, layout);
}

std::vector<Position> Assembler::positions() const {
  std::vector<Position> all;
  for (const auto& stage : circuit_.stages) stage->list_positions(layout_, all);
  for (const Block& block : blocks_) {
    for (const int i : block.rows) {
      for (const int j : block.columns) all.push_back({i, j});
    }
  }
  return all;
}

void Assembler::find_places(const Sparsity& sparsity) {
  sparsity_ = &sparsity;
  for (const auto& stage : circuit_.stages) stage->find_places(layout_, sparsity);
}

std::span<Lanes> Assembler::residual(Workspace& work) const {
  circuit_.values(work, Circuit::Test::without);
  circuit_.gradient(work, circuit_.outputs, Reach::test);
  return std::span(work.adjoint).subspan(layout_.test, layout_.free);
}

void Assembler::assemble(Workspace& work, std::vector<Lanes>& matrix) const {
  matrix.assign(sparsity_->entries(), Lanes{});
  for (const auto& stage : circuit_.stages) stage->assemble(work, matrix);
  if (!blocks_.empty()) add_couplings(work, matrix);
}

void Assembler::add_couplings(Workspace& work, std::vector<Lanes>& matrix) const {
  couplings_.values(work, Circuit::Test::without);
  std::vector<Lanes> by_trial;
  for (const int* output = couplings_.outputs.data(); const Block& block : blocks_) {
    couplings_.gradient(work, {output++, 1}, Reach::unknowns);
    by_trial.assign(work.adjoint.begin() + layout_.trial,
                    work.adjoint.begin() + layout_.trial + layout_.free);
    couplings_.gradient(work, {output++, 1}, Reach::test);
    for (const int i : block.rows) {
      for (const int j : block.columns) {
        const int place = sparsity_->place({i, j});
        if (place != Sparsity::nowhere)
          matrix[place] += work.adjoint[layout_.test + i] * by_trial[j];
      }
    }
  }
}

}  // namespace ritzkit::forward
