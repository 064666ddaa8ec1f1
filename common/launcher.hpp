#pragma once

#include <ritzkit/common/machine.hpp>

/// Runs under `mpirun` or `srun`. Only the command forms teams, of the processes that it knows to
/// have one study; any other process works alone, and may be sure that nobody waits for it.
namespace ritzkit {

/// Whether a launcher started this process, and may have started others. The child of such a
/// process is none of them, though it inherits the launcher's variables.
[[nodiscard]] bool launched_with_others();

/// Sets what `process_rank` returns. Call it before any work begins.
void set_process_rank(Rank rank);

}  // namespace ritzkit
