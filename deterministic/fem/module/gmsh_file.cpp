// Gmsh's library trusts its input: it runs any file that looks like a script, and one beside it,
// may crash or hang on a damaged one, changes the locale and writes under HOME. So it gets a
// checked copy in a private folder, and runs in a child process that sends back plain lists.

#include <ritzkit/common/core/files.hpp>
#include <ritzkit/deterministic/fem/module/gmsh.hpp>

#include <fmt/format.h>
#include <gmsh.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <set>
#include <sstream>

namespace ritzkit::dirichlet::fem {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 31;

struct Format {
  int version = 0;                    ///< Its whole part.
  std::vector<std::size_t> periodic;  ///< Node tags from versions 1 and 2, where Gmsh skips them.

  /// Later versions have the groups by entity.
  [[nodiscard]] bool groups_by_element() const { return version < 3; }
};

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
  transfer(stream, file.periodic);
  transfer(stream, file.fault);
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

gmsh::vectorpair entities_of(int dimension) {
  gmsh::vectorpair entities;
  gmsh::model::getEntities(entities, dimension);
  return entities;
}

/// Whether partitioning made this entity, as a cut through one of a higher dimension. It inherits
/// that one's physical numbers, which mean other groups in its own dimension.
bool is_cut(int dimension, int entity) {
  int parent_dimension = -1, parent = -1;
  gmsh::model::getParent(dimension, entity, parent_dimension, parent);
  return parent_dimension > dimension;
}

bool has_elements(int dimension, int entity) {
  std::vector<int> types;
  gmsh::model::mesh::getElementTypes(types, dimension, entity);
  return !types.empty();
}

/// Version 3 does not mark the cuts. Partitioning shows in the emptied entities, and does harm if
/// the cuts inherit a number that a group of faces has too.
bool cuts_pass_for_groups(int dimension) {
  for (const auto& [same, entity] : entities_of(dimension)) {
    if (has_elements(dimension, entity)) continue;
    std::vector<int> groups, faces;
    gmsh::model::getPhysicalGroupsForEntity(dimension, entity, groups);
    for (const int group : groups) {
      gmsh::model::getEntitiesForPhysicalGroup(dimension - 1, group, faces);
      if (std::ranges::any_of(faces, [&](int f) { return !has_elements(dimension - 1, f); }))
        return true;
    }
  }
  return false;
}

std::string partition_fault(int dimension, const Format& format) {
  if (format.version == 3 && cuts_pass_for_groups(dimension)) {
    return "is partitioned and in format 3, where the cuts cannot be told from a group of faces. "
           "Save it in format 4.1";
  }
  std::set<int> missing;
  std::vector<int> partitions;
  for (const auto& [below, entity] : entities_of(dimension - 1)) {
    gmsh::model::getPartitions(below, entity, partitions);
    missing.insert(partitions.begin(), partitions.end());
  }
  for (const auto& [same, entity] : entities_of(dimension)) {
    gmsh::model::getPartitions(same, entity, partitions);
    for (const int partition : partitions) missing.erase(partition);
  }
  if (missing.empty()) return "";
  return fmt::format(
      "lacks partition {} of its mesh. Save all in one file, with Mesh.PartitionSplitMeshFiles = 0",
      *missing.begin());
}

std::vector<std::size_t> periodic_nodes() {
  std::vector<std::size_t> all, nodes, partners;
  std::vector<double> transform;
  for (const auto& [dimension, entity] : entities_of(-1)) {
    int partner = 0;
    gmsh::model::mesh::getPeriodicNodes(dimension, entity, partner, nodes, partners, transform);
    all.insert(all.end(), nodes.begin(), nodes.end());
    all.insert(all.end(), partners.begin(), partners.end());
  }
  return all;
}

/// Version 2 may give each partition of a group a number of its own, and a name that tells the
/// group's. Returns that group; 0 for a cut, which has several partitions.
int group_before_partitioning(int dimension, int group) {
  std::string name;
  gmsh::model::getPhysicalName(dimension, group, name);
  if (!name.starts_with("_part{")) return group;
  constexpr std::string_view mark = "}_physical{";
  const std::size_t at = name.find(mark);
  if (at == std::string::npos) return group;
  return name.find(',') < at ? 0 : std::atoi(name.c_str() + at + mark.size());
}

void add_groups(GmshFile& file, int dimension, const Format& format) {
  gmsh::vectorpair groups = entities_of(dimension);
  if (!format.groups_by_element()) gmsh::model::getPhysicalGroups(groups, dimension);
  for (const auto& [same, number] : groups) {
    const int group = group_before_partitioning(dimension, number);
    if (group <= 0) continue;
    std::string name;
    gmsh::model::getPhysicalName(dimension, group, name);
    std::vector<int> entities{number};
    if (!format.groups_by_element())
      gmsh::model::getEntitiesForPhysicalGroup(dimension, number, entities);
    for (const int entity : entities) {
      if (!is_cut(dimension, entity)) add_blocks(file, dimension, entity, group, name);
    }
  }
}

GmshFile load(const fs::path& copy, const Format& format) {
  gmsh::initialize(0, nullptr, false);
  gmsh::option::setNumber("General.Terminal", 0);
  gmsh::option::setNumber("Mesh.PartitionConvertMsh2", 0);  // Converting loses the names.
  // Gmsh keeps groups by entity, and other programs put all elements in one entity. With the tags
  // switched, each group is an entity.
  gmsh::option::setNumber("Mesh.SwitchElementTags", format.groups_by_element());
  gmsh::open(copy.string());

  GmshFile file;
  std::vector<double> unused;
  gmsh::model::mesh::getNodes(file.node_tags, file.coordinates, unused, -1, -1, false, false);
  int dimension = 4;
  while (file.blocks.empty() && dimension > 0) add_blocks(file, --dimension, -1, 0, "");
  if (dimension < 2) return file;
  add_groups(file, dimension - 1, format);
  add_groups(file, dimension, format);
  file.periodic = format.groups_by_element() ? format.periodic : periodic_nodes();
  file.fault = partition_fault(dimension, format);
  return file;
}

[[noreturn]] void run_child(const fs::path& folder, const Format& format, unsigned seconds) {
  for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE})
    std::signal(signal, [](int) { _exit(1); });
  alarm(seconds);
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  setenv("HOME", folder.c_str(), 1);
  setenv("GMSH_HOME", folder.c_str(), 1);
  try {
    GmshFile file = load(folder / "mesh.msh", format);
    std::ofstream out(folder / "lists", std::ios::binary);
    transfer_all(out, file);
    _exit(out.flush() ? 0 : 1);
  } catch (...) {
    _exit(1);
  }
}

/// The first line that is no comment and not blank.
std::string first_section(std::istream& in) {
  bool in_comment = false;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("\uFEFF")) line.erase(0, 3);
    if (line.starts_with("$Comments")) in_comment = true;
    if (!in_comment && line.find_first_not_of(" \t\r") != std::string::npos) return line;
    if (line.starts_with("$EndComments")) in_comment = false;
  }
  return "";
}

/// In a periodic section, a line of just two numbers pairs two nodes.
void add_pair(const std::string& line, std::vector<std::size_t>& nodes) {
  std::istringstream words(line);
  std::size_t node = 0, partner = 0;
  if (std::string more; words >> node >> partner && !(words >> more))
    nodes.insert(nodes.end(), {node, partner});
}

/// The copy starts with one of the headers that make Gmsh read a file as a mesh and never as a
/// script. A file that ends inside a section was cut short.
Format copy_mesh(std::istream& in, const fs::path& copy, const auto& refuse) {
  const std::string header = first_section(in);
  const bool first_version = header.starts_with("$NOD") || header.starts_with("$NOE");
  if (!first_version && !header.starts_with("$MeshFormat")) {
    refuse(
        "is not a Gmsh mesh, which starts with $MeshFormat. If it is a geometry, mesh it first: "
        "gmsh -2 NAME.geo");
  }
  in >> std::ws;
  Format format{.version = first_version ? 1 : in.peek() - '0'};
  std::ofstream out(copy, std::ios::binary);
  out << header << '\n';
  std::string section = header;
  for (std::string line; std::getline(in, line);) {
    out << line << '\n';
    if (line.starts_with('$')) section = line;
    if (section.starts_with("$Periodic")) add_pair(line, format.periodic);
  }
  if (!out.flush())
    throw std::system_error(errno, std::generic_category(), "cannot write " + copy.string());
  if (!section.starts_with("$End") && !section.starts_with("$END"))
    refuse("is cut short. Save or copy it again");
  return format;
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
  std::ifstream in;
  if (!error) in.open(file, std::ios::binary);
  if (!error && !in) error = {errno, std::generic_category()};
  if (error) refuse("cannot be read: " + error.message() + ". Its name is relative to the study");
  const Format format = copy_mesh(in, copy, refuse);

  // Gmsh reads many times faster than this, so a child that takes longer hangs.
  constexpr std::uintmax_t least_seconds = 5, bytes_per_second = 500'000;
  const auto seconds = static_cast<unsigned>(least_seconds + bytes / bytes_per_second);
  const pid_t child = fork();
  if (child == 0) run_child(folder.path(), format, seconds);
  if (child < 0)
    throw SolveError("Gmsh cannot be started: " + std::generic_category().message(errno));
  int status = 1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0) refuse("is damaged: Gmsh cannot read it. Save it again");

  GmshFile contents;
  transfer_all(std::ifstream(folder.path() / "lists", std::ios::binary), contents);
  if (!contents.fault.empty()) refuse(contents.fault);
  return contents;
}

}  // namespace ritzkit::dirichlet::fem
