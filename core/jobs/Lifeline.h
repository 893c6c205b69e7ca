#pragma once

#include "core/jobs/FileDescriptor.h"

#include <sys/types.h>

/// A lifeline is a pipe that is never written. The kernel kills the process that is tied to its
/// read end when the write end closes, which the front's death does too.
namespace tlsp {

/// Ties this process, and exits if the line is cut already.
void dieWithLifeline(int lifeline);

/// Has the front tie this process, and exits if it does not. The sandbox cannot tell one process id
/// from another, so a job that is confined from birth could otherwise tie, and kill, any process.
void askFrontForLifeline(int channel);
/// Lets `grantLifeline` learn from the kernel who writes to the other end of this socket.
void expectLifelineRequest(int channel);
/// The front's answer, once the channel can be read.
void grantLifeline(int channel, int lifeline);

/// A descriptor that can be read once the process has ended. Invalid unless it is an ancestor of
/// this one: from outside a container, the id would name a stranger.
FileDescriptor watchAncestor(pid_t pid);

} // namespace tlsp
