#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/domain/vtu.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>

#include <functional>
#include <string>

/// Functions on a domain, sampled for the eye.
namespace ritzkit::dirichlet {

using Sampler = std::function<Array(const Points&)>;

/// The graph of a function on an interval.
[[nodiscard]] Curve curve(const Domain& domain, std::string label, const Sampler& f,
                          Curve::Style style = Curve::Style::line);

/// The plane that is drawn: in space, the one through the middle that is normal to an axis.
struct View {
  int normal = 2;
  int points = 97;  ///< Along each side.
};

/// The axes that run across and up a view.
[[nodiscard]] std::array<int, 2> axes_of(const View& view);

/// Equally spaced points over the bounding box, or over its middle plane normal to an axis. The
/// first axis runs fastest.
[[nodiscard]] Points grid(const Domain& domain, int points, int normal = -1);

[[nodiscard]] Curve outline(const Domain& domain, const View& view = {});

/// Filled contours on the true shape.
[[nodiscard]] Panel map(const Domain& domain, std::string title, std::string label,
                        const Sampler& f, const View& view = {});

/// φ and ∇φ on those cells of a fine grid that lie in the domain.
[[nodiscard]] Vtu sampled(const Domain& domain, const Potential& phi);

}  // namespace ritzkit::dirichlet
