// Gmsh's library trusts its input: it runs any file that looks like a script, and one beside it,
// may crash or hang on a damaged one, changes the locale and writes under HOME. So it gets a
// checked copy in a private folder, and runs in a child process that sends back plain lists.

#include <ritzkit/common/files.hpp>
#include <ritzkit/deterministic/fem/module/gmsh.hpp>

#include <fmt/core.h>
#include <gmsh.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace ritzkit::dirichlet::fem {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 31;

/// Writes or reads a list of plain values, after its length.
template <class Stream, class List>
void transfer(Stream& stream, List& list) {
  std::size_t size = list.size();
  const auto move = [&](void* data, std::size_t bytes) {
    if constexpr (std::is_same_v<Stream, std::ifstream>)
      stream.read(static_cast<char*>(data), bytes);
    if constexpr (std::is_same_v<Stream, std::ofstream>)
      stream.write(static_cast<char*>(data), bytes);
  };
  move(&size, sizeof size);
  list.resize(size);
  if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
    move(list.data(), size * sizeof list[0]);
  } else {
    for (auto& item : list) transfer(stream, item);
  }
}

void transfer_all(auto&& stream, GmshFile& file) {
  transfer(stream, file.node_tags);
  transfer(stream, file.coordinates);
  transfer(stream, file.blocks);
  transfer(stream, file.elements);
  transfer(stream, file.names);
}

void add_blocks(GmshFile& file, int dimension, int entity, int group, const std::string& name) {
  std::vector<int> types;
  std::vector<std::vector<std::size_t>> tags, nodes;
  gmsh::model::mesh::getElements(types, tags, nodes, dimension, entity);
  for (std::size_t i = 0; i < types.size(); ++i) {
    GmshFile::Block block{.group = group};
    std::string type_name;
    std::vector<double> reference;
    gmsh::model::mesh::getElementProperties(types[i], type_name, block.dimension, block.order,
                                            block.nodes, reference, block.corners);
    file.blocks.push_back(block);
    file.elements.push_back(std::move(nodes[i]));
    file.names.push_back(name);
  }
}

GmshFile load(const fs::path& copy, bool old_format) {
  gmsh::initialize(0, nullptr, false);
  gmsh::option::setNumber("General.Terminal", 0);
  // Format 2 has a group for each element, but Gmsh keeps groups by entity, and other programs put
  // all elements in one entity. With the tags switched, each group is an entity.
  gmsh::option::setNumber("Mesh.SwitchElementTags", old_format);
  gmsh::open(copy.string());

  GmshFile file;
  std::vector<double> unused;
  gmsh::model::mesh::getNodes(file.node_tags, file.coordinates, unused, -1, -1, false, false);
  int dimension = 4;
  while (file.blocks.empty() && dimension > 0) add_blocks(file, --dimension, -1, 0, "");
  if (dimension < 2) return file;
  gmsh::vectorpair groups;
  old_format ? gmsh::model::getEntities(groups, dimension - 1)
             : gmsh::model::getPhysicalGroups(groups, dimension - 1);
  for (const auto& [below, group] : groups) {
    std::string name;
    gmsh::model::getPhysicalName(below, group, name);
    std::vector<int> entities{group};
    if (!old_format) gmsh::model::getEntitiesForPhysicalGroup(below, group, entities);
    for (const int entity : entities) {
      if (group > 0) add_blocks(file, below, entity, group, name);
    }
  }
  return file;
}

[[noreturn]] void run_child(const fs::path& folder, bool old_format, unsigned seconds) {
  for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE})
    std::signal(signal, [](int) { _exit(1); });
  alarm(seconds);
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  setenv("HOME", folder.c_str(), 1);
  setenv("GMSH_HOME", folder.c_str(), 1);
  try {
    GmshFile file = load(folder / "mesh.msh", old_format);
    std::ofstream out(folder / "lists", std::ios::binary);
    transfer_all(out, file);
    _exit(out.flush() ? 0 : 1);
  } catch (...) {
    _exit(1);
  }
}

/// The version of the format. Only a file that starts with this header is read as a mesh, and one
/// that ends inside a section was cut short.
int checked_version(const fs::path& file, const auto& refuse) {
  std::ifstream in(file, std::ios::binary);
  std::string head(64, '\0'), tail(64, '\0');
  in.read(head.data(), 64).clear();
  in.seekg(-std::min<std::streamoff>(64, fs::file_size(file)), std::ios::end).read(tail.data(), 64);
  const std::size_t line = head.find('\n');
  if (!head.starts_with("$MeshFormat") || line > 12) {
    refuse(
        "is not a Gmsh mesh, which starts with $MeshFormat. If it is a geometry, mesh it first: "
        "gmsh -2 NAME.geo");
  }
  if (tail.find("$End") == std::string::npos) refuse("is cut short. Save or copy it again");
  const std::string version = head.substr(line + 1, 3);
  if (version[0] != '2' && version != "4.1")
    refuse("is not in format 2.2 or 4.1. Save it in one of them");
  return version[0] - '0';
}

}  // namespace

GmshFile read_gmsh_file(const fs::path& file, const Location& named_at) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(named_at, fmt::format("the mesh file \"{}\" {}.", file.string(), reason));
  };
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  if (!error && bytes > most_bytes)
    refuse("is larger than the limit of 2 GB. Mesh more coarsely, and use refine");
  const TemporaryFolder folder;
  const fs::path copy = folder.path() / "mesh.msh";
  if (!error) fs::copy_file(file, copy, error);
  if (error) refuse("cannot be read: " + error.message() + ". Its name is relative to the study");
  const bool old_format = checked_version(copy, refuse) < 4;

  const pid_t child = fork();
  if (child == 0) run_child(folder.path(), old_format, static_cast<unsigned>(5 + bytes / 500'000));
  if (child < 0)
    throw SolveError("Gmsh cannot be started: " + std::generic_category().message(errno));
  int status = 1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0) refuse("is damaged: Gmsh cannot read it. Save it again");

  GmshFile contents;
  transfer_all(std::ifstream(folder.path() / "lists", std::ios::binary), contents);
  return contents;
}

}  // namespace ritzkit::dirichlet::fem
