#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/forward.hpp>

namespace ritzkit {

Points observe(const ForwardMap& map, const Points& theta) {
  constexpr Index lanes = ForwardMap::lanes;
  std::vector<Points> parts((theta.rows() + lanes - 1) / lanes);
  for_chunks(theta.rows(), lanes, [&](Index begin, Index end) {
    parts[begin / lanes] = map.solve(theta.middleRows(begin, end - begin))->values();
  });
  Points all(theta.rows(), parts.empty() ? 0 : parts[0].cols());
  for (Index k = 0; k < std::ssize(parts); ++k)
    all.middleRows(k * lanes, parts[k].rows()) = parts[k];
  return all;
}

}  // namespace ritzkit
