#include <ritzkit/deterministic/forward/circuit.hpp>

#include <algorithm>

namespace ritzkit::forward {

void Circuit::values(Workspace& work, Test test) const {
  std::fill(work.value.begin() + begin, work.value.begin() + end, Lanes{});
  for (const auto& stage : stages) {
    if (test == Test::with || !stage->has_test()) stage->values(work);
  }
}

void Circuit::tangents(Workspace& work, Test test) const {
  std::fill(work.tangent.begin() + begin, work.tangent.begin() + end, Lanes{});
  for (const auto& stage : stages) {
    if (test == Test::with || !stage->has_test()) stage->tangents(work);
  }
}

void Circuit::adjoints(Workspace& work, Reach reach) const {
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    if (reach != Reach::test || (*stage)->has_test()) (*stage)->adjoints(work, reach);
  }
}

void Circuit::seconds(Workspace& work, Reach reach) const {
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    if (reach != Reach::test || (*stage)->has_test()) (*stage)->seconds(work, reach);
  }
}

void Circuit::gradient(Workspace& work, std::span<const int> of, Reach reach) const {
  std::ranges::fill(work.adjoint, Lanes{});
  for (const int slot : of) work.adjoint[slot] += 1;
  adjoints(work, reach);
}

double Circuit::operations() const {
  double sum = 0;
  for (const auto& stage : stages) sum += stage->operations();
  return sum;
}

}  // namespace ritzkit::forward
