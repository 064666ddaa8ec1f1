#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/domain/feature_tree.hpp>

#include <algorithm>
#include <cmath>
#include <queue>

namespace ritzkit::dirichlet {
namespace {

/// The search ends when the boxes left in doubt hold this share of the datum. That is four digits
/// below the accuracy promised for F, and two rules that both see the rest then judge each other.
constexpr double negligible_share = 1e-7;

/// No box is narrower than this fraction of the domain: the samples would round together.
constexpr double narrowest_box = 1e-9;

/// Where bounds say nothing, as for a C++ function, boxes down to this share of the whole are
/// sampled.
constexpr double blind_share = 1.0 / 256;

/// By dimension; about a second's work.
constexpr std::array<std::size_t, 3> most_boxes{20'000, 60'000, 30'000};

/// The domain, or one part of its boundary.
struct Support {
  Extent box;
  std::function<bool(const Extent&)> meets = [](const Extent&) { return true; };
};

Extent extent_of(const Box& box) {
  Extent extent;
  for (Index a = 0; const auto& [from, to] : box.axes) {
    extent.from[a] = from;
    extent.to[a++] = to;
  }
  return extent;
}

/// The range over a box of the squared distance from an ellipse's centre, in its semi-axes.
Interval squared_radius(const Ellipse& shape, const Extent& box) {
  Interval sum;
  for (Index a = 0; a < std::ssize(shape.semi_axes); ++a) {
    const double from = (box.from[a] - shape.center[a]) / shape.semi_axes[a];
    const double to = (box.to[a] - shape.center[a]) / shape.semi_axes[a];
    sum.low += std::pow(std::clamp(0.0, from, to), 2);
    sum.high += std::max(from * from, to * to);
  }
  return sum;
}

Ellipse circle_of(const Annulus& ring, double radius) {
  return {{radius, radius}, {ring.center[0], ring.center[1], 0}};
}

Support interior_of(const Domain& domain) {
  Support support{extent_of(bounds(domain))};
  if (const auto* shape = std::get_if<Ellipse>(&domain)) {
    support.meets = [=](const Extent& box) { return squared_radius(*shape, box).low < 1; };
  } else if (const auto* ring = std::get_if<Annulus>(&domain)) {
    support.meets = [=](const Extent& box) {
      return squared_radius(circle_of(*ring, ring->outer), box).low < 1 &&
             squared_radius(circle_of(*ring, ring->inner), box).high > 1;
    };
  } else if (std::holds_alternative<Polygon>(domain) ||
             std::holds_alternative<Perforated>(domain)) {
    support.meets = [&](const Extent& box) {
      const Points centre =
          as_points({Complex(box.from[0] + box.to[0], box.from[1] + box.to[1]) / 2.0});
      return contains(domain, centre, box.size().matrix().norm() / 2) == std::vector{true};
    };
  }
  return support;
}

Support surface_of(const Ellipse& shape) {
  return {extent_of(bounds(shape)), [=](const Extent& box) {
            const Interval radius = squared_radius(shape, box);
            return radius.low <= 1 && radius.high >= 1;
          }};
}

/// Straight edges or flat faces, each by its corners.
Support union_of(const std::vector<Points>& faces) {
  std::vector<Extent> boxes;
  for (const Points& corners : faces) boxes.push_back(Extent::of(corners));
  Support support{boxes.empty() ? Extent() : boxes[0]};
  for (const Extent& box : boxes) {
    support.box = {support.box.from.min(box.from), support.box.to.max(box.to)};
  }
  support.meets = [=](const Extent& box) {
    const Eigen::Array3d centre = (box.from + box.to) / 2;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      if ((boxes[i].from > box.to).any() || (boxes[i].to < box.from).any()) continue;
      if (faces[i].cols() > 2) return true;
      const Complex a(faces[i](0, 0), faces[i](0, 1)), b(faces[i](1, 0), faces[i](1, 1));
      if (distance({centre[0], centre[1]}, a, b) <= box.size().matrix().norm() / 2) return true;
    }
    return false;
  };
  return support;
}

Support part_of(const Domain& domain, int part) {
  if (const auto* box = std::get_if<Box>(&domain)) {
    Box face = *box;
    face.axes[part / 2].fill(box->axes[part / 2][part % 2]);
    return {extent_of(face)};
  }
  if (const auto* shape = std::get_if<Ellipse>(&domain)) return surface_of(*shape);
  std::vector<Points> faces;
  for (const Edge& edge : edges(domain)) {
    if (edge.part != part) continue;
    if (edge.curve) {
      const auto& [center, a, b] = *edge.curve;
      return surface_of(Ellipse{{a, std::abs(b)}, {center.real(), center.imag(), 0}});
    }
    faces.push_back(as_points({edge.from, edge.to}));
  }
  if (const auto* mesh = std::get_if<Mesh>(&domain)) {
    for (const Mesh::Face& face : mesh->boundary) {
      if (face.part == part) faces.emplace_back(mesh->nodes(face.nodes, Eigen::all));
    }
  }
  return union_of(faces);
}

class FeatureSearch {
 public:
  FeatureSearch(const Domain& domain, const DomainDatum& datum, const ZonePiece& piece,
                const Roughness& roughness)
      : roughness_(roughness),
        piece_(piece),
        role_(datum.role),
        dimension_(dimension(domain)),
        manifold_(datum.part < 0 ? dimension_ : dimension_ - 1),
        support_(datum.part < 0 ? interior_of(domain) : part_of(domain, datum.part)),
        whole_(extent_of(bounds(domain))),
        lines_follow_layers_(datum.part < 0 && std::holds_alternative<Box>(domain)) {}

  FeatureTree run() {
    tree_.role = role_;
    tree_.on_boundary = manifold_ < dimension_;
    add(support_.box, Eigen::Array3d::Constant(HUGE_VAL));
    while (!queue_.empty() && tree_.nodes.size() < most_boxes[dimension_ - 1]) {
      // The sum of what is at stake is at most this, and is spared the rounding of a running one.
      const double at_stake = queue_.top().first * static_cast<double>(queue_.size());
      if (at_stake <= negligible_share * content()) break;
      const int index = queue_.top().second;
      queue_.pop();
      bisect(index);
    }
    for (; !queue_.empty(); queue_.pop()) {
      if (const double risk = queue_.top().first; std::isfinite(risk)) left_in_doubt_ += risk;
    }
    const double total = content(true);
    if (left_in_doubt_ > negligible_share * total) {
      tree_.unresolved = std::min(1.0, left_in_doubt_ / total);
    }
    if (role_ == Role::coefficient) typical_ = typical_size();
    conclude(0, false);
    // The sources may cancel, so their energies are shares of their own sum and not of their total.
    const double whole = role_ == Role::density ? tree_.nodes[0].energy : total;
    for (Node& node : tree_.nodes) node.energy = whole > 0 ? node.energy / whole : 0;
    tree_.content = total;
    tree_.size = looks_[0].size;
    return std::move(tree_);
  }

 private:
  using Node = FeatureTree::Node;

  /// The sides of a box that lie along the domain or its boundary, the longest first, as fractions
  /// of the domain's shortest.
  [[nodiscard]] Array sides(const Extent& box) const {
    Eigen::Array3d all =
        box.size() / (whole_.size() > 0).select(whole_.size(), HUGE_VAL).minCoeff();
    std::ranges::sort(all, std::greater());
    Array lengths(manifold_);
    for (Index a = 0; a < manifold_; ++a) lengths[a] = std::max(all[a], narrowest_box);
    return lengths;
  }

  /// What a change of the datum by this amount all over a box adds to its total.
  [[nodiscard]] double weight(double amount, const Look& look, const Extent& box) const {
    const Array lengths = sides(box);
    if (role_ == Role::value) return amount * amount * lengths.prod() / lengths.minCoeff();
    if (role_ == Role::coefficient && look.size > 0) return amount / look.size * lengths.prod();
    return amount * lengths.prod();
  }

  [[nodiscard]] double content_of(int index) const {
    const Look& look = looks_[index];
    return weight(role_ == Role::value ? look.spread : look.size, look, tree_.nodes[index].box);
  }

  /// The total of the leaves. It is summed anew from time to time, since a box that straddles the
  /// boundary can hold huge values that its halves drop.
  double content(bool now = false) {
    if (now || tree_.nodes.size() > summed_at_ + summed_at_ / 16) {
      summed_at_ = tree_.nodes.size();
      content_ = 0;
      for (int i = 0; i < std::ssize(tree_.nodes); ++i) {
        if (tree_.nodes[i].children == 0) content_ += content_of(i);
      }
    }
    return content_;
  }

  void add(const Extent& box, const Eigen::Array3d& widths) {
    const int index = static_cast<int>(tree_.nodes.size());
    tree_.nodes.push_back({.box = box, .widths = widths});
    const bool large = sides(box).prod() > blind_share * sides(support_.box).prod();
    const bool inside = index == 0 || (support_.meets(box) && piece_.may_meet(box));
    const Look& look = looks_.emplace_back(inside ? roughness_(box, support_.box, large) : Look());
    if (look.axis < 0) return;
    const double risk = weight(look.doubt, look, box);
    if (box.size()[look.axis] > narrowest_box * whole_.size().maxCoeff()) {
      queue_.emplace(risk, index);
    }
  }

  void bisect(int index) {
    const int axis = looks_[index].axis;
    const Node parent = tree_.nodes[index];
    tree_.nodes[index].children = static_cast<int>(tree_.nodes.size());
    Extent lower = parent.box, upper = parent.box;
    lower.to[axis] = upper.from[axis] = (parent.box.from[axis] + parent.box.to[axis]) / 2;
    Eigen::Array3d widths = parent.widths;
    widths[axis] = lower.size()[axis];
    add(lower, widths);
    add(upper, widths);
  }

  /// The energy that the variation of the datum in a box can cause, up to a common factor.
  [[nodiscard]] double energy_of(int index) const {
    const Look& look = looks_[index];
    const Extent& box = tree_.nodes[index].box;
    const double variation = weight(look.spread, look, box);
    if (role_ == Role::value || variation == 0) return variation;
    if (role_ == Role::coefficient) {  // A thin layer counts by its resistance or its conductance.
      const double contrast =
          std::max((look.least + look.spread) / typical_, typical_ / look.least);
      return variation * std::clamp(contrast, 1.0, 1 / variation + 1);
    }
    // A source that varies by f in a layer of thickness t raises φ by f t², and a flux by f t.
    const double thickness = sides(box).minCoeff();
    return variation * look.spread * (manifold_ < dimension_ ? thickness : thickness * thickness);
  }

  /// The geometric mean of a conductivity.
  [[nodiscard]] double typical_size() const {
    double sum = 0, volume = 0;
    for (std::size_t i = 0; i < looks_.size(); ++i) {
      if (tree_.nodes[i].children > 0 || looks_[i].size == 0) continue;
      const double weight = sides(tree_.nodes[i].box).prod();
      sum += weight * std::log(looks_[i].size);
      volume += weight;
    }
    return std::exp(sum / volume);
  }

  /// Joins the boxes that were halved on a suspicion which came to nothing, and sums the others.
  /// Returns whether there is a feature in this one.
  bool conclude(int index, bool in_followed_layer) {
    Node& node = tree_.nodes[index];
    const Look& look = looks_[index];
    const bool followed =
        look.rough ? lines_follow_layers_ && look.layer_along_axes : in_followed_layer;
    node.rough_piece = look.rough_piece;
    if (node.children > 0) {
      const bool in_lower = conclude(node.children, followed);
      const bool in_upper = conclude(node.children + 1, followed);
      if (look.rough || in_lower || in_upper) {
        const Node &lower = tree_.nodes[node.children], &upper = tree_.nodes[node.children + 1];
        node.finest = lower.finest.min(upper.finest);
        node.rough_piece = node.rough_piece || lower.rough_piece || upper.rough_piece;
        node.energy = lower.energy + upper.energy;
        return true;
      }
      node.children = 0;
    }
    node.energy = followed ? 0 : energy_of(index);
    return look.rough;
  }

  const Roughness& roughness_;
  const ZonePiece& piece_;
  Role role_;
  int dimension_, manifold_;
  Support support_;
  Extent whole_;
  bool lines_follow_layers_;  ///< On a box, the mesh has lines along such a layer already.

  FeatureTree tree_;
  std::vector<Look> looks_;                            ///< For each node.
  std::priority_queue<std::pair<double, int>> queue_;  ///< The leaves in doubt, by their risk.
  double content_ = 0, left_in_doubt_ = 0, typical_ = 1;
  std::size_t summed_at_ = 0;
};

}  // namespace

FeatureTree find_features(const Domain& domain, const DomainDatum& datum, const ZonePiece& piece,
                          const Roughness& roughness) {
  return FeatureSearch(domain, datum, piece, roughness).run();
}

}  // namespace ritzkit::dirichlet
