#pragma once

// The one public header. Names in blockfold::detail are private.

#include <blockfold/block/block.hpp>
#include <blockfold/core/box.hpp>
#include <blockfold/core/config.hpp>
#include <blockfold/core/error.hpp>
#include <blockfold/core/for_each.hpp>
#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/engine/instruction_set.hpp>
#include <blockfold/engine/teams.hpp>
#include <blockfold/engine/workspace.hpp>
#include <blockfold/field/field.hpp>
#include <blockfold/field/map.hpp>
#include <blockfold/field/where.hpp>
#include <blockfold/reduce/reduce.hpp>
#include <blockfold/reduce/reduce_into.hpp>
