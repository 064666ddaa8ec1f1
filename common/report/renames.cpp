#include <ritzkit/common/report/renames.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace ritzkit {
namespace {

/// Returns 0, or the number of the error. It allocates nothing, as befits the child of a process
/// with threads.
int rename_or_undo(const std::vector<Rename>& renames) {
  for (std::size_t done = 0; done < renames.size(); ++done) {
    if (std::rename(renames[done].from.c_str(), renames[done].to.c_str()) == 0) continue;
    const int error = errno;
    while (done-- > 0) std::rename(renames[done].to.c_str(), renames[done].from.c_str());
    return error;
  }
  return 0;
}

int rename_in_child(const std::vector<Rename>& renames) {
  const pid_t child = fork();
  if (child < 0) return rename_or_undo(renames);  // There is no memory for a second process.
  if (child == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, nullptr);
    setsid();  // Out of reach of a kill of the whole group.
    _exit(rename_or_undo(renames));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

}  // namespace

void rename_all(const std::vector<Rename>& renames) {
  if (const int error = rename_in_child(renames)) {
    throw std::system_error(error, std::generic_category(), "cannot move the results into place");
  }
}

}  // namespace ritzkit
