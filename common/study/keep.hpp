#pragma once

#include <ritzkit/common/study/row_arrays.hpp>
#include <ritzkit/common/study/side.hpp>

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

/// Sides for a caller that stays alive: it may stop them, and asks for their solutions afterwards.
namespace ritzkit {

/// What one problem found at one swept value.
struct KeptCase {
  struct Rows {
    std::string label;  ///< Of the series.
    std::vector<std::shared_ptr<const RowArrays>> arrays;
  };

  std::string key;  ///< Of the side.
  double at = 0;    ///< 0 if nothing is swept.
  std::vector<Rows> series;
  std::optional<Comparison::Choice> best;
};

/// The same side, which adds each case to `kept` as it is finished. A `Run` alone lets go of the
/// trial functions, since they can be large.
[[nodiscard]] Side keeping(Side side, std::shared_ptr<std::vector<KeptCase>> kept);

/// The same side, which throws `Cancelled` soon after a request to `stop`.
[[nodiscard]] Side stoppable(Side side, const std::stop_token& stop);

}  // namespace ritzkit
