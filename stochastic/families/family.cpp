#include <ritzkit/common/core/text.hpp>
#include <ritzkit/stochastic/families/family.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {

void Limits::fail(const std::string& what) const {
  throw InputError(location, method + (" " + what));
}

void Limits::parameters(int most, const char* instead) const {
  if (model.dimension <= most) return;
  fail(fmt::format("takes at most {} parameters, and there are {}. Use {}.", most, model.dimension,
                   instead));
}

void Limits::sizes(const char* key, Sizes& sizes, int least,
                   const std::function<bool(int)>& fits) const {
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  if (sizes.front() < least)
    fail(fmt::format("needs {} of at least {}, not {}.", key, least, sizes.front()));
  int most = least;
  while (most < sizes.back() && fits(most + 1)) ++most;
  if (sizes.back() <= most) return;
  fail(fmt::format("with {} = {} is too large for {}. The largest that fits is {}.", key,
                   sizes.back(), counted(model.dimension, "parameter"), most));
}

Series empty_series(const Method& method) {
  const auto heading = [](const auto& m) {
    return Series{.method = m.family.name, .label = m.label, .title = m.family.title};
  };
  Series series = std::visit(heading, method);
  series.reference = std::holds_alternative<Exact>(method);
  series.kind = method;
  return series;
}

Series fit(const Posterior& posterior, const Method& method) {
  return std::visit([&](const auto& m) { return m.family.fit(posterior, m, empty_series(method)); },
                    method);
}

}  // namespace ritzkit::bayes
