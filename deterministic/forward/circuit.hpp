#pragma once

#include <ritzkit/deterministic/forward/stage.hpp>

#include <memory>
#include <vector>

namespace ritzkit::forward {

/// Some forms as a list of stages. A backward sweep starts from the adjoints of the `outputs`.
struct Circuit {
  std::vector<std::unique_ptr<Stage>> stages;
  std::vector<int> outputs;  ///< The slot of each form.
  int begin = 0, end = 0;    ///< The slots that the stages write.

  /// What is linear in V is not needed for a residual, and can be left out.
  enum class Test { with, without };

  void values(Workspace& work, Test test = Test::with) const;
  void tangents(Workspace& work, Test test = Test::with) const;
  void adjoints(Workspace& work, Reach reach) const;
  void seconds(Workspace& work, Reach reach) const;
  [[nodiscard]] double operations() const;

  /// A backward sweep from y = the sum of these outputs alone.
  void gradient(Workspace& work, std::span<const int> of, Reach reach) const;
};

}  // namespace ritzkit::forward
