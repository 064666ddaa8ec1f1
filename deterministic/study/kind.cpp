#include <ritzkit/deterministic/study/kind.hpp>
#include <ritzkit/deterministic/study/read.hpp>

namespace ritzkit::dirichlet {
namespace {

class DirichletSide : public Side {
 public:
  explicit DirichletSide(Request request) : request_(std::move(request)) {}

  void read(const Entry& table, const Scope& scope) override {
    problem_ = pose(read_problem(table, scope, meshes_));
    methods_ = read_methods(table, scope, problem_.domain);
    for (const Method& method : methods_) {
      if (const auto* fem = std::get_if<Fem>(&method)) check(problem_, *fem);
    }
  }

  Comparison solve(const Monitor& monitor) override {
    Comparison comparison{.notes = problem_.notes};
    for (const Method& method : methods_) {
      if (const auto* fem = std::get_if<Fem>(&method)) {
        for (Series& series : dirichlet::solve(problem_, *fem, monitor)) {
          comparison.series.push_back(std::move(series));
        }
      }
    }
    return comparison;
  }

  Section present(const Comparison&) override { return {.title = "Dirichlet problem"}; }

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
