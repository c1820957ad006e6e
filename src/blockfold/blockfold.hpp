#pragma once

// The public header of the core. Names in blockfold::detail are private.

#include <blockfold/block/block.hpp>
#include <blockfold/block/fill_ghosts.hpp>
#include <blockfold/core/box.hpp>
#include <blockfold/core/config.hpp>
#include <blockfold/core/error.hpp>
#include <blockfold/core/for_each.hpp>
#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/core/relaxed_float.hpp>
#include <blockfold/engine/instruction_set.hpp>
#include <blockfold/engine/teams.hpp>
#include <blockfold/engine/workspace.hpp>
#include <blockfold/field/component.hpp>
#include <blockfold/field/field.hpp>
#include <blockfold/field/map.hpp>
#include <blockfold/field/weighted.hpp>
#include <blockfold/field/where.hpp>
#include <blockfold/mesh/coordinate_fields.hpp>
#include <blockfold/mesh/exchange_ghosts.hpp>
#include <blockfold/mesh/fill_ghosts.hpp>
#include <blockfold/mesh/grid_windows.hpp>
#include <blockfold/mesh/mesh_field.hpp>
#include <blockfold/mesh/wrap.hpp>
#include <blockfold/reduce/grouping/bins.hpp>
#include <blockfold/reduce/grouping/segments.hpp>
#include <blockfold/reduce/grouping/windows.hpp>
#include <blockfold/reduce/reduce.hpp>
#include <blockfold/reduce/reduce_into.hpp>
#include <blockfold/reduce/reduce_state.hpp>
#include <blockfold/reduce/team_reducer.hpp>
#include <blockfold/field/skip_nan.hpp>
