#pragma once

#include "fuzzers/generators/swarm.h"

namespace ravel::fuzzers {

// A skeleton is a function whose blocks have terminator kinds and edge targets, and nothing else.

/// Gives a block the terminator that its number of targets calls for: `return`, `br`, `cond_br` or `switch`.
void set_targets(ir::Function& skeleton, ir::BlockId block, std::span<const ir::BlockId> targets);
ir::BlockId add_block(ir::Function& skeleton, std::initializer_list<ir::BlockId> targets = {});
/// Adds an edge, at a drawn position, to a block that has one already.
void add_edge(ir::Function& skeleton, ir::BlockId from, ir::BlockId to, Choices& choices);

/// A graph of `blocks` blocks from a grammar of statements. Every block is reachable and can reach a return.
ir::Function structured_skeleton(uint32_t blocks, const Swarm& swarm, Choices& choices);
/// A graph of one of the other families, which start from a random acyclic graph.
ir::Function random_skeleton(uint32_t blocks, const Swarm& swarm, Choices& choices);
/// A graph of at most `blocks` blocks, as a front end would emit it, with declarations that are valid once the blocks
/// are put in order. Each block that an edge leads to from the first can reach a return.
ir::Function statement_skeleton(uint32_t blocks, bool switches, bool loops, Choices& choices);

/// Adds `count` motifs: small patterns of blocks and edges that compilers tend to get wrong. It uses only those that
/// fit the graph's family.
void add_motifs(ir::Function& skeleton, uint32_t count, const Swarm& swarm, Choices& choices);
/// Puts a choice between three arms on a back edge, or in a new loop: a `switch`, or `if`, `else if` and `else`. That
/// gives a state machine its place, and takes up to `dispatch_blocks` blocks.
void add_dispatch(ir::Function& skeleton, const Swarm& swarm, Choices& choices);
constexpr uint32_t dispatch_blocks = 5;
void add_early_return(ir::Function& skeleton, const Swarm& swarm, Choices& choices);

/// One function's graph: about `blocks` blocks of the swarm's family, with motifs, and with yields if `may_yield`.
ir::Function draw_skeleton(uint32_t blocks, bool is_callee, bool may_yield, const Swarm& swarm, Choices& choices);

} // namespace ravel::fuzzers
