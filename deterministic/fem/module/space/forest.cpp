// Meshes, numbering and constraints by deal.II. It is one file because each would take long to
// compile.

#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/twins.hpp>
#include <ritzkit/deterministic/fem/module/space/grid.hpp>
#include <ritzkit/deterministic/fem/module/space/team.hpp>

#include <deal.II/base/partitioner.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_accessor.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/grid/grid_tools.h>
#include <deal.II/lac/affine_constraints.h>

namespace ritzkit::dirichlet::fem {
namespace {

using GlobalIndex = dealii::types::global_dof_index;
using dealii::Utilities::MPI::Partitioner;

template <int dim>
std::vector<dealii::CellData<dim>> cell_data(const Cells& cells) {
  const std::vector<int> corners = cells.shape.corners();
  std::vector<dealii::CellData<dim>> data(cells.size());
  for (int c = 0; c < std::ssize(data); ++c) {
    for (int v = 0; v < 1 << dim; ++v) data[c].vertices[v] = cells[c][corners[v]];
  }
  return data;
}

/// deal.II wants neighbours to run through their common edges in the same direction.
template <int dim>
void align_edges(Cells& cells) {
  const Element& shape = cells.shape;
  const auto edges = shape.edges();
  bool ascending = true;  // As on a box, which is then spared the search.
  for (int c = 0, count = cells.size(); c < count; ++c) {
    for (const auto& [from, to] : edges) ascending = ascending && cells[c][from] < cells[c][to];
  }
  if (ascending) return;
  auto data = cell_data<dim>(cells);
  try {
    dealii::GridTools::consistently_order_cells(data);
  } catch (const dealii::ExceptionBase&) {
    throw SolveError(
        "the hexahedra of this mesh form a twisted ring, which deal.II cannot "
        "orient. Refine the mesh once in Gmsh.");
  }
  std::vector<std::array<unsigned, 1 << dim>> turned;
  for (const auto& cell : data) std::ranges::copy(cell.vertices, turned.emplace_back().begin());
  turn_cubes(cells, std::span(turned[0].data(), turned.size() << dim));
}

/// Making an element of high degree takes longer than a small solve.
template <int dim>
const dealii::FE_Q<dim>& lagrange_element(int degree) {
  static std::mutex mutex;
  static std::map<int, const dealii::FE_Q<dim>> made;
  const std::scoped_lock lock(mutex);
  return made.try_emplace(degree, degree).first->second;
}

void connect_ranks(NodalSpace& space, const std::shared_ptr<const Partitioner>& partition) {
  using View = dealii::ArrayView<double>;
  using ConstView = dealii::ArrayView<const double>;
  const std::size_t owned = space.owned, copies = partition->n_ghost_indices();
  space.copy_from_owners = [=](Vector& x) {
    std::vector<double> sent(partition->n_import_indices());
    std::vector<MPI_Request> requests;
    const View tail(x.data() + owned, copies);
    partition->export_to_ghosted_array_start(0, ConstView(x.data(), owned), View(sent), tail,
                                             requests);
    partition->export_to_ghosted_array_finish(tail, requests);
  };
  space.add_to_owners = [=](Vector& x) {
    std::vector<double> received(partition->n_import_indices());
    std::vector<MPI_Request> requests;
    const View tail(x.data() + owned, copies);
    constexpr auto add = dealii::VectorOperation::add;
    partition->import_from_ghosted_array_start(add, 1, tail, View(received), requests);
    partition->import_from_ghosted_array_finish(add, ConstView(received), View(x.data(), owned),
                                                tail, requests);
  };
}

/// Renumbers the nodes from deal.II's numbers for all ranks to this rank's own.
void localise(NodalSpace& space, const dealii::IndexSet& owned) {
  std::vector<GlobalIndex> others;
  const auto for_each_node = [&](const auto& visit) {
    for (int& node : space.nodes.indices) visit(node);
    for (Constraint& constraint : space.constraints) {
      visit(constraint.hanging);
      visit(constraint.master);
    }
  };
  for_each_node([&](int node) {
    if (!owned.is_element(node)) others.push_back(node);
  });
  std::ranges::sort(others);
  dealii::IndexSet copies(owned.size());
  copies.add_indices(others.begin(), std::unique(others.begin(), others.end()));
  const auto partition = std::make_shared<const Partitioner>(owned, copies, team);
  for_each_node([&](int& node) { node = static_cast<int>(partition->global_to_local(node)); });
  space.owned = static_cast<int>(owned.n_elements());
  space.nodes.size = space.owned + static_cast<int>(copies.n_elements());
  connect_ranks(space, partition);
}

/// The pieces of this degree, in the order in which halving after halving would make them.
std::vector<int> nested_pieces(const Element& whole, int degree) {
  if (whole.degree <= 2 * degree) return whole.pieces(degree);
  const Element half = whole.of_degree(whole.degree / 2);
  return pick(whole.pieces(half.degree), half.size(), nested_pieces(half, degree));
}

template <int dim>
class Forest : public Grid {
 public:
  Forest(Cells coarse, const Ranks& ranks, int implied)
      : coarse_(std::move(coarse)), most_implied_(implied) {
    ranks_ = ranks;
    // p4est keeps neighbours at a vertex within one level of each other, so one rank does too.
    constexpr auto balanced = Triangulation::limit_level_difference_at_vertices;
    if constexpr (dim > 1) {
      align_edges<dim>(coarse_);
      using Shared = dealii::parallel::distributed::Triangulation<dim>;
      if (ranks.count > 1) triangulation_ = std::make_unique<Shared>(team, balanced);
    }
    if (!triangulation_) triangulation_ = std::make_unique<Triangulation>();

    const Cells corners = corners_only(coarse_);
    std::vector<dealii::Point<dim>> vertices(corners.vertices.rows());
    for (Index v = 0; v < corners.vertices.rows(); ++v) {
      for (int a = 0; a < dim; ++a) vertices[v][a] = corners.vertices(v, a);
    }
    triangulation_->create_triangulation(vertices, cell_data<dim>(corners), {});
  }

  void halve(int times) override {
    halvings_ += times;
    if (conforming_ && ranks_.count == 1) nested_halvings_ = halvings_;
    // Few cells cost little, and the ranks need enough of them to share.
    const auto leaves = [&](int depth) { return std::ldexp(coarse_.size(), dim * depth); };
    int depth = std::max<int>(halvings_ - most_implied_, triangulation_->n_global_levels() - 1);
    while (depth < halvings_ && leaves(depth) < 64 * ranks_.count) ++depth;
    triangulation_->refine_global(depth + 1 - triangulation_->n_global_levels());
    per_leaf_ = 1 << (halvings_ - depth);
    collect_leaves();
    if (per_leaf_ == 1) return;
    const Element& shape = coarse_.shape;
    const Element whole = shape.of_degree(shape.degree * per_leaf_);
    cells_ = std::make_shared<Cells>(split(*cells_, whole.even_nodes(), number(whole.degree).nodes,
                                           shape, nested_pieces(whole, shape.degree)));
  }

  void refine(const std::vector<int>& marked) override {
    // The limits of p4est's integer coordinates, and of a double's.
    constexpr int deepest_shared = dim == 2 ? 29 : 18, deepest_alone = 44;
    int deepest = ranks_.count == 1 ? deepest_alone : deepest_shared;
    if (!coarse_.periodic_axes.empty()) deepest = most_periodic_halvings;
    for (const int c : marked) {
      if (leaves_[c]->level() >= deepest) refuse_halving(deepest);
      leaves_[c]->set_refine_flag();
    }
    triangulation_->set_mesh_smoothing(Triangulation::limit_level_difference_at_vertices);
    triangulation_->execute_coarsening_and_refinement();
    collect_leaves();
    conforming_ = false;
    nested_halvings_.reset();
    if (const std::vector<int> behind = larger_than_twins(*cells_); !behind.empty()) refine(behind);
  }

  [[nodiscard]] NodalSpace continuous_space(int degree) const override {
    const Element element = coarse_.shape.of_degree(degree);
    if (degree == 1 && coarse_.shape.degree == 1 && conforming_ && ranks_.count == 1) {
      const int vertices = static_cast<int>(cells_->vertices.rows());
      return {cells_, element, {cells_->indices, vertices}, vertices};
    }
    NodalSpace space = number(degree * per_leaf_);
    if (per_leaf_ > 1) {
      const Element whole = element.of_degree(degree * per_leaf_);
      space.nodes.indices = pick(space.nodes.indices, whole.size(), nested_pieces(whole, degree));
    }
    space.cells = cells_;
    space.element = element;
    return space;
  }

 private:
  using Triangulation = dealii::Triangulation<dim>;
  using Cell = typename Triangulation::cell_iterator;
  using Parts = std::array<int, 2 * dim>;  ///< The part that each side lies on, or −1.

  /// The nodes of this degree on the leaves.
  [[nodiscard]] NodalSpace number(int degree) const {
    NodalSpace space{.ranks = ranks_};
    const dealii::FE_Q<dim>& element = lagrange_element<dim>(degree);
    dealii::DoFHandler<dim> handler(*triangulation_);
    handler.distribute_dofs(element);
    const std::vector<unsigned> order = element.get_poly_space_numbering_inverse();
    space.nodes.indices.resize(leaves_.size() * order.size());
    constexpr Index leaves_at_once = 2048;
    for_chunks(std::ssize(leaves_), leaves_at_once, [&](Index begin, Index end) {
      std::vector<GlobalIndex> numbers(order.size());
      int* next = &space.nodes.indices[begin * order.size()];
      for (const Cell& leaf : std::span(leaves_).subspan(begin, end - begin)) {
        const typename dealii::DoFHandler<dim>::active_cell_iterator cell(
            triangulation_.get(), leaf->level(), leaf->index(), &handler);
        cell->get_dof_indices(numbers);
        for (const unsigned i : order) *next++ = static_cast<int>(numbers[i]);
      }
    });
    space.owned = space.nodes.size = static_cast<int>(handler.n_dofs());
    if (!conforming_) space.constraints = constraints(handler, space.nodes.indices);
    if (ranks_.count > 1) localise(space, handler.locally_owned_dofs());
    return space;
  }

  /// Those of the hanging nodes among `nodes`.
  std::vector<Constraint> constraints(const dealii::DoFHandler<dim>& handler,
                                      const std::vector<int>& nodes) const {
    dealii::AffineConstraints<double> hanging;
    dealii::DoFTools::make_hanging_node_constraints(handler, hanging);
    hanging.close();
    std::vector<bool> here(handler.n_dofs());
    for (const int node : nodes) here[node] = true;
    std::vector<Constraint> found;
    for (const auto& line : hanging.get_lines()) {
      if (!here[line.index]) continue;
      for (const auto& [master, weight] : line.entries) {
        found.push_back({static_cast<int>(line.index), static_cast<int>(master), weight});
      }
    }
    return found;
  }

  /// Depth first, so that the leaves follow a space-filling curve. `curved` holds the vertices of
  /// a second-order cell, which deal.II's straight-sided mesh does not know.
  void descend(const Cell& cell, const Parts& parts, const Matrix& curved, Cells& cells,
               std::vector<Matrix>& shapes) {
    if (cell->has_children()) {
      for (int child = 0; child < 1 << dim; ++child) {
        Parts inherited = parts;
        for (int a = 0; a < dim; ++a) inherited[2 * a + 1 - (child >> a & 1)] = -1;
        descend(cell->child(child), inherited,
                curved.size() > 0 ? product(to_child_[child], curved) : Matrix(), cells, shapes);
      }
    } else if (cell->is_locally_owned()) {
      for (int side = 0; side < 2 * dim; ++side) {
        if (parts[side] >= 0)
          cells.boundary.push_back({static_cast<int>(leaves_.size()), side, parts[side]});
      }
      leaves_.push_back(cell);
      if (curved.size() > 0) return shapes.push_back(curved);
      for (int v = 0; v < 1 << dim; ++v) cells.indices.push_back(cell->vertex_index(v));
    }
  }

  void collect_leaves() {
    Parts inside;
    inside.fill(-1);
    std::vector<Parts> parts(coarse_.size(), inside);
    for (const Face& face : coarse_.boundary) parts[face.cell][face.side] = face.part;
    Cells cells{.shape = coarse_.shape,
                .warp = coarse_.warp,
                .affine = coarse_.affine,
                .periodic_axes = coarse_.periodic_axes};
    std::vector<Matrix> shapes;
    leaves_.clear();
    for (int c = 0; c < std::ssize(parts); ++c) {
      const Matrix curved = cells.shape.degree > 1 ? coarse_.vertices_of(c) : Matrix();
      descend(Cell(triangulation_.get(), 0, c), parts[c], curved, cells, shapes);
    }
    if (cells.shape.degree > 1) {
      const Index count = cells.shape.size();
      cells.vertices.resize(count * std::ssize(shapes), dim);
      for (Index v = 0; v < cells.vertices.rows(); ++v) {
        cells.vertices.row(v) = shapes[v / count].row(v % count);
        cells.indices.push_back(static_cast<int>(v));
      }
    } else {
      const auto& vertices = triangulation_->get_vertices();
      cells.vertices.resize(std::ssize(vertices), dim);
      for (Index v = 0; v < cells.vertices.rows(); ++v) {
        for (int a = 0; a < dim; ++a) cells.vertices(v, a) = vertices[v][a];
      }
      drop_unused_vertices(cells);
    }
    cells_ = std::make_shared<Cells>(std::move(cells));
  }

  Cells coarse_;
  std::vector<Matrix> to_child_ = child_interpolations(coarse_.shape);
  std::unique_ptr<Triangulation> triangulation_;
  std::vector<Cell> leaves_;  ///< This rank's.
  int most_implied_, halvings_ = 0;
  int per_leaf_ = 1;  ///< Cells along each side of a leaf.
  bool conforming_ = true;
};

template <int dim>
Rule as_rule(const dealii::Quadrature<dim>& quadrature) {
  Rule rule{Points(quadrature.size(), dim), Array(quadrature.size())};
  for (unsigned q = 0; q < quadrature.size(); ++q) {
    for (int a = 0; a < dim; ++a) rule.points(q, a) = quadrature.point(q)[a];
    rule.weights(q) = quadrature.weight(q);
  }
  return rule;
}

}  // namespace

std::unique_ptr<Grid> make_forest(Cells coarse, const Ranks& ranks, int implied) {
  if (coarse.dimension() == 1)
    return std::make_unique<Forest<1>>(std::move(coarse), ranks, implied);
  if (coarse.dimension() == 2)
    return std::make_unique<Forest<2>>(std::move(coarse), ranks, implied);
  return std::make_unique<Forest<3>>(std::move(coarse), ranks, implied);
}

Rule symmetric_simplex_rule(int dimension, int n) {
  return dimension == 2 ? as_rule(dealii::QWitherdenVincentSimplex<2>(n))
                        : as_rule(dealii::QWitherdenVincentSimplex<3>(n));
}

void start_mpi() {
  static int count = 0;
  static char** arguments = nullptr;
  static const dealii::Utilities::MPI::MPI_InitFinalize mpi(count, arguments, thread_count());
}

}  // namespace ritzkit::dirichlet::fem
