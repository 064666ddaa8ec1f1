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

/// The child borrows this process's memory, whose copy would take longer than a small solve. So it
/// must run none of our signal handlers.
int rename_in_child(const std::vector<Rename>& renames) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const pid_t child = vfork();  // On Linux such a child may make system calls.
  if (child == 0) {
    setsid();  // Out of reach of a kill of the whole group.
    _exit(rename_or_undo(renames));
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) return rename_or_undo(renames);  // No further process is allowed.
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
