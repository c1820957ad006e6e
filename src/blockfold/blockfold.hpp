#pragma once

// The public header of the core. Names in blockfold::detail are private.

#include <blockfold/detail/support/standard.hpp>
#ifdef BLOCKFOLD_HAS_CXX20

// nvcc 12 gives an unnamed namespace hidden visibility. g++ then warns about any lambda in a member template
// that captures a functor from such a namespace (GCC PR 80947).
#ifdef __NVCC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
#endif

#include <blockfold/block/block.hpp>
#include <blockfold/block/fill_ghosts.hpp>
#include <blockfold/core/box.hpp>
#include <blockfold/core/config.hpp>
#include <blockfold/core/error.hpp>
#include <blockfold/core/for_each.hpp>
#include <blockfold/core/instruction_set.hpp>
#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/core/relaxed_float.hpp>
#include <blockfold/core/teams.hpp>
#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/mesh/grid_windows.hpp>
#include <blockfold/field/component.hpp>
#include <blockfold/field/field.hpp>
#include <blockfold/field/map.hpp>
#include <blockfold/field/skip_nan.hpp>
#include <blockfold/field/weighted.hpp>
#include <blockfold/field/where.hpp>
#include <blockfold/field/zip.hpp>
#include <blockfold/grouping/bins.hpp>
#include <blockfold/grouping/segments.hpp>
#include <blockfold/grouping/windows.hpp>
#include <blockfold/mesh/at_level.hpp>
#include <blockfold/mesh/coordinate_fields.hpp>
#include <blockfold/mesh/exchange_ghosts.hpp>
#include <blockfold/mesh/fill_ghosts.hpp>
#include <blockfold/mesh/mesh_field.hpp>
#include <blockfold/mesh/wrap.hpp>
#include <blockfold/reduce/reduce.hpp>
#include <blockfold/reduce/reduce_into.hpp>
#include <blockfold/reduce/reduce_state.hpp>
#include <blockfold/reduce/start_reduce.hpp>
#include <blockfold/reduce/team_reducer.hpp>

#ifdef __NVCC__
#pragma GCC diagnostic pop
#endif

#endif
