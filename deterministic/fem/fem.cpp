#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/fem/module.hpp>
#include <ritzkit/deterministic/fem/plan.hpp>
#include <ritzkit/deterministic/fem/team.hpp>

#include <dlfcn.h>

namespace ritzkit::dirichlet {
namespace {

/// The module lies beside this library, in the build tree and once installed.
const std::filesystem::path& module_file() {
  static const std::filesystem::path file = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&module_file), &library);
    return std::filesystem::absolute(library.dli_fname).replace_filename("libritzkit_fem.so");
  }();
  return file;
}

void require_module(const Location& location) {
  if (fem_available()) return;
  throw InputError(location,
                   "this build of Ritzkit has no finite elements, which need deal.II and Gmsh. "
                   "Install them (on Debian: apt install libdeal.ii-dev libgmsh-dev) and build "
                   "again, or use [dirichlet.ritz].");
}

const fem::Module& load_module() {
  static void* const handle = [] {
#ifdef RITZKIT_FEM_NEEDS
    // Loaded all at once, each of deal.II's two hundred libraries looks for its symbols in all the
    // others. One by one, a small solve takes a quarter less time. One that fails here is reported
    // below.
    for (const char* name : std::vector<const char*>{RITZKIT_FEM_NEEDS}) dlopen(name, RTLD_LAZY);
#endif
    void* opened = dlopen(module_file().c_str(), RTLD_LAZY);
    if (opened) return opened;
    throw SolveError(std::string("the finite element module could not be loaded: ") + dlerror());
  }();
  return *static_cast<const fem::Module*>(dlsym(handle, "ritzkit_fem_module"));
}

std::vector<Fit> run_plan(const PosedProblem& problem, const Fem& method, const fem::Plan& plan,
                          const Monitor& monitor) {
  std::vector<Fit> all{{plan.series_plans[0].series}};
  attempt(all[0].series, [&] { all = load_module().fit(problem, method, plan, monitor); });
  return all;
}

}  // namespace

bool fem_available() { return std::filesystem::exists(module_file()); }

void check(const PosedProblem& problem, const Fem& method) {
  std::ignore = fem::make_plan(problem, method);
  require_module(method.location);
}

std::vector<Fit> fit(const PosedProblem& problem, const Fem& method, const Monitor& monitor) {
  return run_plan(problem, method, fem::make_plan(problem, method), monitor);
}

Fit reference_solution(const PosedProblem& problem, const Goal& goal, const Monitor& monitor) {
  const auto [method, plan] = fem::plan_reference(problem, goal);
  return run_plan(problem, method, plan, monitor).at(0);
}

TabulatedBasis fem::tabulate(const PosedProblem& problem, const PosedProblem& rules,
                             const ElementRequest& request) {
  require_module(request.method.location);
  return load_module().tabulate(problem, rules, request);
}

Rank join_team(std::string_view job) {
  return fem_available() ? load_module().join_team(job) : Rank{};
}

Mesh read_mesh(const std::filesystem::path& file, const Location& named_at) {
  require_module(named_at);
  return load_module().read_mesh(file, named_at);
}

}  // namespace ritzkit::dirichlet
