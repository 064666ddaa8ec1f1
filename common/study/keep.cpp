#include <ritzkit/common/study/keep.hpp>

namespace ritzkit {
namespace {

KeptCase kept_case(const std::string& key, double at, const Case::Arrays& arrays_of,
                   const Comparison& comparison) {
  KeptCase kept{.key = key, .at = at, .best = comparison.best};
  for (const Series& series : comparison.series) {
    KeptCase::Rows& rows = kept.series.emplace_back(KeptCase::Rows{series.label});
    for (const Row& row : series.rows) rows.arrays.push_back(arrays_of(row));
  }
  return kept;
}

}  // namespace

Side keeping(Side side, std::shared_ptr<std::vector<KeptCase>> kept) {
  side.pose = [pose = side.pose, key = side.key, kept = std::move(kept)](double at,
                                                                         const Request& request) {
    Case posed = pose(at, request);
    if (!posed.arrays) return posed;
    posed.remember = [=, remember = posed.remember, arrays = posed.arrays](
                         const Comparison& comparison, const std::string& where) {
      if (remember) remember(comparison, where);
      kept->push_back(kept_case(key, at, arrays, comparison));
    };
    return posed;
  };
  return side;
}

Side stoppable(Side side, const std::stop_token& stop) {
  side.pose = [pose = side.pose, stop](double at, const Request& request) {
    if (stop.stop_requested()) throw Cancelled();
    Case posed = pose(at, request);
    posed.solve = [solve = posed.solve, stop](Monitor monitor) {
      if (stop.stop_requested()) throw Cancelled();
      monitor.stop = stop;
      return solve(monitor);
    };
    return posed;
  };
  return side;
}

}  // namespace ritzkit
