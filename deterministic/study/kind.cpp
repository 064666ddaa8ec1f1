#include <ritzkit/deterministic/study/kind.hpp>
#include <ritzkit/deterministic/study/present.hpp>
#include <ritzkit/deterministic/study/read.hpp>

namespace ritzkit::dirichlet {
namespace {

class DirichletSide : public Side {
 public:
  explicit DirichletSide(Request request) : request_(std::move(request)) {}

  void read(const Entry& table, const Scope& scope) override {
    problem_ = pose(read_problem(table, scope, meshes_));
    methods_ = read_methods(table, scope, problem_.domain);
    if (methods_.empty()) methods_ = default_methods(problem_);
    check(problem_, methods_);
  }

  Comparison solve(const Monitor& monitor) override { return compare(problem_, methods_, monitor); }

  Section present(const Comparison& comparison) override {
    Section section = dirichlet::present(problem_, comparison);
    if (request_.figures) add_figures(problem_, comparison, section);
    if (request_.fields) add_fields(problem_, comparison, section);
    return section;
  }

  void conclude(Section& section) override {
    if (request_.figures && request_.sweep) add_sweep_figure(problem_, *request_.sweep, section);
  }

 private:
  Request request_;
  MeshFiles meshes_;
  PosedProblem problem_;
  std::vector<Method> methods_;
};

}  // namespace

ProblemKind kind() {
  return {"dirichlet",
          [](const Request& request) { return std::make_unique<DirichletSide>(request); }};
}

}  // namespace ritzkit::dirichlet
