#pragma once

namespace tlsp {

/// Some of MLIR's transforms read padding in the arenas that hold attributes and affine
/// expressions: tile_reduction_using_forall does, on an indexing map with a constant. In mlir-opt
/// that memory is usually fresh and so zero, but a job reuses the heap of the process that it was
/// forked from. From this call on new arenas are zeroed, which gives mlir-opt's result, and the
/// same one on every run.
void zeroNewArenas();

} // namespace tlsp
